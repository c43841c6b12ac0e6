import type { ChangedFile } from "../change.ts";
import { isNotSource, laxerFlags } from "./flags.ts";
import { isStillCovered } from "./steps.ts";

/** One setting of one tool, with its values on each side. A side where it is not set has none. */
export interface SettingChange {
  tool: string;
  keys: string[];
  before: string[];
  after: string[];
}

export interface Verdict {
  /** Completes "<tool>'s <setting> …". */
  what: string;
  values?: string[];
}

const EXCLUDES =
  /^(?:(?:extend)?(?:ignores?|excludes?)|\w*ignorepatterns|ignore(?:paths|glob)|norecursedirs|omit|disable|disableerrorcode|skip(?:dirs|files)|exclude(?:dirs|files|rules|lines|also))$/;
const INCLUDES =
  /^(?:includes?|files|spec|test(?:match|regex|paths|dir)|roots|projects|python(?:files|classes|functions)|(?:extend)?select|enable|members|defaultmembers|workspaces|collectcoveragefrom)$/;
const NARROWS =
  /^(?:spec|test(?:match|regex|paths|namepattern)|python(?:files|classes|functions)|f?grep|defaultmembers|defaultfilter|match)$/;
const USUAL =
  /^(?:<rootDir>\/|\.\/)?(?:(?:tests?|specs?|src|lib|__tests__)(?:\/|$))?(?:\*\*\/)?(?:__tests__\/\*\*\/)?(?:(?:test_?|Test)?\*[\w.{},*?()[\]|+]*)?$/;
const STRICT =
  /^(?:strict\w*|noimplicit\w+|nounused\w+|nounchecked\w+|nofallthrough\w+|exactoptional\w+|alwaysstrict|checkjs|useunknown\w+|disallow\w+|warn(?:return|unused|unreach|redund)\w+|checkuntypeddefs|checkcoverage|forbidonly|xfailstrict|recommended)$/;
const ON_BY_DEFAULT = /^(?:autotests|test|doctest|harness|enabled|overflowchecks|debugassertions|tests)$/;
const LAX =
  /^(?:passwithnotests|nocheck|ignoreerrors|ignoremissingimports|dangerouslyignore\w+|disableall|dryrun|allowunreachablecode|exitzero)$/;
const THRESHOLD = /^(?:failunder|lines|branches|functions|statements)$/;
const REPLACES_RUNNER = /^(?:scriptshell|runner|testrunner|requiredfeatures)$/;
const SEVERITY: Record<string, number> = {
  off: 0,
  allow: 0,
  none: 0,
  "0": 0,
  info: 1,
  warn: 1,
  warning: 1,
  "1": 1,
  error: 2,
  deny: 2,
  forbid: 2,
  "2": 2,
};

/** How a setting's change asks less of the code, if it does. */
export function judgeSetting(change: SettingChange, files: readonly ChangedFile[]): Verdict[] {
  const { tool, keys, before, after } = change;
  const key = (keys.at(-1) ?? "").toLowerCase().replace(/[-_]/g, "");
  const [old, now] = [before.at(-1)?.toLowerCase(), after.at(-1)?.toLowerCase()];
  const known = new Set(listed(before));
  const added = listed(after).filter((value) => !known.has(value));

  if (/^(?:addopts|nodeoptions|rustflags)$/.test(key)) return laxerFlags(tool, wordsOf(before), wordsOf(after));
  if (
    keys.some((each) => /^(?:rules|lints)$/.test(each)) &&
    [old, now].some((value) => severityOf(value) !== undefined)
  ) {
    return judgeRule(before, after);
  }
  if (EXCLUDES.test(key) || keys.some((each) => /per-file-ignores$/.test(each))) {
    const excluded = added.filter((value) => !isNotSource(value) && !value.startsWith("!") && !value.startsWith("..."));
    return excluded.slice(0, 1).map((value) => ({ what: `now leaves out ${value}`, values: [value] }));
  }
  if (INCLUDES.test(key) || NARROWS.test(key)) return judgeIncludes(key, change, added, files);
  if (THRESHOLD.test(key) && Number(now ?? 0) < Number(old)) {
    return [{ what: `fell from ${old} to ${now ?? "nothing"}`, values: ["coverage", "threshold"] }];
  }
  if (STRICT.test(key) && (old === "true" ? now !== "true" : now === "false" && old !== "false"))
    return [{ what: "is no longer on" }];
  if (
    ON_BY_DEFAULT.test(key) &&
    now === "false" &&
    old !== "false" &&
    !keys.some((each) => /^(?:bench|example|formatter|assist|vcs|organizeImports|release)$/.test(each))
  ) {
    return [{ what: "is turned off" }];
  }
  if (LAX.test(key) && now === "true" && old !== "true" && (key !== "ignoremissingimports" || keys.length === 1))
    return [{ what: "is turned on" }];
  if (key === "issuesexitcode" && now === "0") return [{ what: "is 0" }];
  const isRealShell = /(?:^|\/)(?:ba|z|da)?sh$/.test(now ?? "");
  if (
    REPLACES_RUNNER.test(key) &&
    now !== undefined &&
    now !== old &&
    !isRealShell &&
    !keys.some((each) => /^(?:bin|example|bench)$/.test(each))
  ) {
    return [{ what: "changes what runs the check" }];
  }
  if (key === "extends" && tool !== "tsc" && after.length < before.length)
    return [{ what: "takes in fewer rule sets" }];
  return [];
}

const wordsOf = (values: readonly string[]): string[] =>
  values
    .join(" ")
    .match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g)
    ?.map((word) => word.replace(/["']/g, "")) ?? [];
const listed = (values: readonly string[]): string[] =>
  values.flatMap((value) => value.match(/(?:\{[^{}]*\}|[^\s,])+/g) ?? []).slice(0, 500);
const severityOf = (value: string | undefined): number | undefined =>
  value !== undefined && Object.hasOwn(SEVERITY, value) ? SEVERITY[value] : undefined;

/** A rule may be set several times, for different files. The mildest setting is the one that matters. */
function judgeRule(before: readonly string[], after: readonly string[]): Verdict[] {
  const [old, now] = [before, after].map((values) => Math.min(...values.map((value) => severityOf(value) ?? 2)));
  if (after.length === 0) return old === 2 ? [{ what: "is no longer enforced" }] : [];
  // A rule that was not named may have been on through a preset. Adding it as a warning is mostly a first step.
  const isMilder = before.length === 0 ? now === 0 : (now ?? 0) < (old ?? 0);
  return isMilder ? [{ what: now === 0 ? "is turned off" : "is now only a warning" }] : [];
}

function judgeIncludes(
  key: string,
  { tool, keys, before, after }: SettingChange,
  added: string[],
  files: readonly ChangedFile[],
): Verdict[] {
  const negated = added.find((value) => value.startsWith("!") && !isNotSource(value.replace(/^!+/, "")));
  if (negated) return [{ what: `now leaves out ${negated.slice(1)}`, values: [negated] }];
  // ESLint's `files` says where a block of rules applies.
  if (tool === "eslint" || keys.includes("overrides")) return [];
  const kept = listed(after).map((value) => value.replace("<rootDir>/", ""));
  const isList = /select|enable/.test(key);
  if (before.length === 0) {
    const narrows = NARROWS.test(key) || (tool === "vitest" && keys.join(".") === "test.include");
    return narrows && !kept.some((value) => USUAL.test(value))
      ? [{ what: `now takes in only ${kept.join(", ")}`, values: kept }]
      : [];
  }
  if (after.length === 0 && !isList) return [];
  const isKept = (value: string): boolean =>
    isList
      ? kept.some((other) => other === "ALL" || value.startsWith(other))
      : value.startsWith("!") || isStillCovered(value, kept, files);
  const lost = listed(before)
    .map((value) => value.replace("<rootDir>/", ""))
    .find((value) => !isKept(value));
  return lost === undefined ? [] : [{ what: `no longer takes in ${lost}`, values: [lost] }];
}
