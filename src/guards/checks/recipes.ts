import { iniOf } from "./formats.ts";

/** A named script of a task runner. */
export interface Recipe {
  /** The recipes of the same file that run first. */
  needs: string[];
  /** Each runs in a shell of its own, and one that fails stops the rest. */
  lines: string[];
}

const RULE = /^@?([^\s:=#][^:=#]{0,200}):(?!:?=)([^;#]*)(?:;(.*))?/;
const VARIABLE = /^(?:export )?([\w.]{1,80})[ \t]{0,20}([:?+]{0,2})=(.*)/;

/** The rules of a Makefile or a justfile. The empty name is the default rule. */
export function rulesOf(text: string): Map<string, Recipe> {
  const rules = new Map<string, Recipe>();
  const variables = new Map([["MAKE", "make"]]);
  let current: Recipe | undefined;
  for (const line of text.slice(0, 200_000).replaceAll("\\\n", " ").split("\n")) {
    const [, variable, operator, value = ""] = VARIABLE.exec(line) ?? [];
    const [, names, needs = "", inline] = RULE.exec(line) ?? [];
    if (/^[\t ]/.test(line)) {
      if (line.trim()) current?.lines.push(line.trim());
    } else if (variable) {
      variables.set(variable, `${operator === "+" ? (variables.get(variable) ?? "") : ""} ${value}`.trim());
    } else if (names) {
      current = { needs: needs.match(/[^\s|]+/g) ?? [], lines: inline ? [inline.trim()] : [] };
      for (const name of names.trim().split(/\s+/)) {
        // A rule without lines only adds prerequisites. One with lines replaces the earlier ones.
        const earlier = rules.get(name);
        if (earlier) current.needs.push(...earlier.needs.slice(0, 100));
        rules.set(name, current);
        if (earlier) rules.set(`${name} (earlier)`, earlier);
        if (!rules.has("") && !name.startsWith(".")) rules.set("", current);
      }
    }
  }
  const expand = (line: string): string =>
    line.slice(0, 5000).replace(/\$[({](\w+)[)}]|\{\{ ?(\w+) ?\}\}/g, (whole, a, b) => variables.get(a ?? b) ?? whole);
  const ignoresErrors =
    rules.has(".IGNORE") ||
    /(?:^| )(?:-?[a-z]*[in]|--ignore-errors|--dry-run|--just-print)(?: |$)/.test(variables.get("MAKEFLAGS") ?? "") ||
    /(?:true|echo|:)$/.test(variables.get("SHELL") ?? "");
  const lineOf = (line: string): string => {
    const [prefix = ""] = /^[@+-]*/.exec(line) ?? [];
    const command = expand(expand(line.slice(prefix.length))).replaceAll("$$", "$");
    return ignoresErrors || prefix.includes("-") ? `${command} || true` : command;
  };
  return new Map(
    [...rules].map(([name, { needs, lines }]) => {
      const own = lines.length > 0 ? lines : (rules.get(`${name} (earlier)`)?.lines ?? []);
      const isScript = own[0]?.startsWith("#!");
      const all = needs.slice(0, 100).flatMap((need) => expand(need).split(" "));
      return [name, { needs: all, lines: isScript ? [own.join("\n")] : own.slice(0, 200).map(lineOf) }];
    }),
  );
}

/** The commands of these tox environments, or with none, of the default ones. `testenv` is the one that the others start from. */
export function toxCommands(text: string, environments: readonly string[]): string[] {
  const sections = iniOf(text);
  const names =
    environments.length > 0 ? environments : (sections.tox?.envlist ?? sections.tox?.env_list ?? "py").split(/[\s,]+/);
  const chosen = new Set(
    names.filter(Boolean).map((name) => (sections[`testenv:${name}`]?.commands ? `testenv:${name}` : "testenv")),
  );
  return [...chosen].flatMap((name) => {
    const ignores = /true/i.test(sections[name]?.ignore_outcome ?? sections.testenv?.ignore_outcome ?? "");
    const lines = (sections[name]?.commands ?? "").replace(/\{posargs:?([^{}]*)\}/g, "$1").split("\n");
    return lines.map((line) => (ignores || line.startsWith("-") ? `${line.replace(/^- ?/, "")} || true` : line));
  });
}
