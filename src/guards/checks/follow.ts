import { folderOf, languageOf, nameOf, resolvePath } from "../paths.ts";
import { type Recipe, rulesOf, toxCommands } from "./recipes.ts";
import { type Command, commandsOf, WEAKNESS } from "./shell.ts";
import { flagsIn, type Invocation, invocationOf, isInert } from "./tools.ts";

/** Where a command is written. The contract's own commands have no path. */
export interface Origin {
  path: string | null;
  /** Such as "test script" or "lint target". */
  label: string;
}

/** A program that a check comes to run. */
export interface Step extends Invocation {
  folder: string;
  force: Command["force"];
  /** The scripts that lead to it, the outermost first. */
  via: Origin[];
  /** The repository's own program that it runs, if any. */
  program?: string;
}

type Place = Pick<Step, "folder" | "force" | "via">;
type Read = (path: string) => string | null;

const MOST_STEPS = 2000;
const FOLDER_FLAG = /^(?:--prefix|--cwd|--dir|-C)$/;
const EVERY_PACKAGE = /^(?:-r|--recursive|--workspaces?|-ws?|--filter|-F|workspaces)(?:=|$)/;
const RUNNER_FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
};

/** A script of this name or place is taken for part of the checks. Any other may be the product under test. */
export const isCheckScript = (path: string): boolean =>
  /(?:^|\/)\.?(?:ci|tests?)\//.test(path) ||
  /(?:\b|_)(?:check|test|verify|lint|smoke|validate|ci|e2e)s?(?:\b|_)/i.test(nameOf(path));

/** Follows a command through package scripts, task runners and shell scripts. `packages` are the changed ones. */
export function stepsOf(command: string, read: Read, packages: readonly string[]): Step[] {
  const steps: Step[] = [];
  const rules = new Map<string, Map<string, Recipe>>();
  let budget = MOST_STEPS;

  const run = (script: string, place: Place, extra: string[] = [], stopsOnError = false): void => {
    if (place.via.length > 12 || budget <= 0) return;
    let { folder } = place;
    const exported: string[] = [];
    const commands = commandsOf(script, stopsOnError);
    for (const [index, { words, force }] of commands.entries()) {
      const call = invocationOf(index === commands.length - 1 ? [...words, ...extra] : words);
      if (call.tool === "cd" && !/[$`]/.test(call.args[0] ?? "$")) folder = resolvePath(folder, call.args[0] ?? "");
      if (call.tool === "export") exported.push(...call.args.flatMap(flagsIn));
      if (isInert(call.tool) || budget-- <= 0) continue;
      const weakest = WEAKNESS[force] > WEAKNESS[place.force] ? force : place.force;
      const here = { folder, force: weakest, via: place.via };
      if (!enter(call, here))
        steps.push({ ...call, ...here, args: [...exported, ...call.args], ...programOf(call, folder) });
    }
  };
  const within = (place: Place, path: string, label: string): Place => ({
    ...place,
    via: [...place.via, { path, label }],
  });

  /** False if the command is no script that can be read. */
  const enter = ({ tool, args }: Invocation, outer: Place): boolean => {
    const flag = args.findIndex((arg) => FOLDER_FLAG.test(arg));
    const place = { ...outer, folder: resolvePath(outer.folder, flag < 0 ? "" : (args[flag + 1] ?? "")) };
    const names = args.filter(
      (arg, at) =>
        !/^-|=/.test(arg) && !/^(?:-[CfFjw]|--(?:prefix|cwd|dir|filter|workspace))$/.test(args[at - 1] ?? ""),
    );
    if (/^(?:npm|pnpm|yarn|bun|turbo|lerna)$/.test(tool) || (tool === "node" && args[0] === "--run")) {
      const [name = "", ...rest] = names.filter((word) => !/^(?:run|run-script|workspaces|foreach)$/.test(word));
      const extra = args.includes("--") ? args.slice(args.indexOf("--") + 1) : rest;
      if (!/^(?:turbo|lerna)$/.test(tool) && !args.some((arg) => EVERY_PACKAGE.test(arg))) {
        return packageScript(name === "t" ? "test" : name, place, extra) || binary(tool, args, place);
      }
      for (const folder of packages) if (folder !== place.folder) packageScript(name, { ...place, folder }, []);
      return false;
    }
    if (/^(?:run-[sp]|npm-run-all)$/.test(tool)) {
      const all = Object.keys(scriptsOf(read(resolvePath(place.folder, "package.json"))));
      const isNamed = (script: string): boolean =>
        names.some((name) => (name.includes("*") ? script.startsWith(name.split("*")[0] ?? "") : script === name));
      return all.filter(isNamed).map((script) => packageScript(script, place, [])).length > 0;
    }
    if (Object.hasOwn(RUNNER_FILES, tool)) {
      const candidates = args.includes("-f") ? [args[args.indexOf("-f") + 1] ?? ""] : (RUNNER_FILES[tool] ?? []);
      const [path] = candidates.map((name) => resolvePath(place.folder, name)).filter((each) => read(each) !== null);
      const force = args.some((arg) => /^(?:-[in]|--ignore-errors|--dry-run)$/.test(arg)) ? "ignored" : place.force;
      if (path) for (const name of names.length > 0 ? names : [""]) rule(path, name, { ...place, force }, new Set());
      return path !== undefined;
    }
    if (tool === "tox") {
      const path = resolvePath(place.folder, "tox.ini");
      const lines = toxCommands(
        read(path) ?? "",
        args.includes("-e") ? (args[args.indexOf("-e") + 1] ?? "").split(",") : [],
      );
      for (const line of lines) run(line, within(place, path, "tox commands"));
      return lines.some(Boolean);
    }
    return shellScript(tool, args, outer);
  };

  /** `pnpm vitest` and `yarn jest` run a package's program. */
  const binary = (tool: string, args: string[], place: Place): boolean => {
    const call = invocationOf(args);
    return tool !== "npm" && call.family !== "other" && steps.push({ ...call, ...place }) > 0;
  };

  const packageScript = (name: string, place: Place, extra: string[]): boolean => {
    const path = resolvePath(place.folder, "package.json");
    const scripts = scriptsOf(read(path));
    if (!Object.hasOwn(scripts, name)) return false;
    for (const each of [`pre${name}`, name, `post${name}`].filter((key) => Object.hasOwn(scripts, key))) {
      run(String(scripts[each]), within(place, path, `${each} script`), each === name ? extra : []);
    }
    return true;
  };

  const rule = (path: string, name: string, place: Place, done: Set<string>): void => {
    const known = rules.get(path) ?? rulesOf(read(path) ?? "");
    rules.set(path, known);
    const recipe = known.get(name);
    if (!recipe || done.has(name) || done.add(name).size > 200) return;
    const inner = within(place, path, `${name || "default"} target`);
    for (const need of recipe.needs) rule(path, need, inner, done);
    for (const line of recipe.lines) run(line, inner);
  };

  const shellScript = (tool: string, args: string[], place: Place): boolean => {
    const isShell = /^(?:(?:ba|da|z)?sh|source|\.)$/.test(tool);
    const operand = isShell ? args.find((arg) => !arg.startsWith("-")) : tool.includes("/") ? tool : undefined;
    if (operand === undefined) return false;
    const stopsOnError = isShell && args.some((arg) => /^-\w*e/.test(arg));
    if (isShell && args.some((arg) => /^-\w*c$/.test(arg))) {
      run(operand, { ...place, via: [...place.via, place.via.at(-1) ?? { path: null, label: "" }] }, [], stopsOnError);
      return true;
    }
    const path = pathOf(operand, place);
    const text = languageOf(path) ? null : read(path);
    if (text === null || /^#!.*(?:node|python)/.test(text.slice(0, 100))) return false;
    run(text, within(place, path, nameOf(path)), [], stopsOnError);
    return true;
  };

  run(command, { folder: "", force: "binding", via: [] });
  return steps;
}

/** `$(dirname "$0")/lint.sh` lies beside the script that names it. */
function pathOf(word: string, { folder, via }: Place): string {
  const beside = /^\$(?:\(dirname [^)]*\)|\{?\w*DIR\}?)\/(.*)/.exec(word)?.[1];
  return beside ? resolvePath(folderOf(via.at(-1)?.path ?? ""), beside) : resolvePath(folder, word);
}

function programOf({ tool, args }: Invocation, folder: string): { program?: string } {
  const isInterpreter = /^(?:node|tsx|bun|python[\d.]*|go run)$/.test(tool);
  const file = (isInterpreter ? args : [tool]).find((word) => languageOf(word));
  return file ? { program: resolvePath(folder, file) } : {};
}

function scriptsOf(manifest: string | null): Record<string, unknown> {
  try {
    return { ...JSON.parse(manifest ?? "").scripts };
  } catch {
    return {};
  }
}
