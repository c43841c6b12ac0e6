import type { Loosening } from "../asks/loosening.ts";
import type { FileVersions } from "../change.ts";
import { mask } from "../code/mask.ts";
import { lineAt } from "../code/span.ts";
import { isSample, languageOf, nameOf } from "../paths.ts";

const FAILS =
  /\b(?:exit|Exit)\((?!0?\))|\bexitCode = (?!0)|\b(?:throw|raise|assert\w{0,20})\b|\bcheck=True|\bcheck_call\(|\bexec(?:File)?Sync\(|\bFatalf?\(/g;
const SUCCEEDS_EARLY = /^(?:process\.exit|sys\.exit|os\._exit|exit)\(0?\);?[ \t]*\n\s{0,200}\S/m;
/** Comments and attributes that turn a tool off for a whole file. */
const SILENCERS: [tool: RegExp, pattern: RegExp][] = [
  [/tsc\b/, /^\/\/ ?@ts-nocheck/m],
  [/eslint/, /^\/\* ?eslint-disable ?\*\//m],
  [/biome/, /^\/\/ ?biome-ignore-all lint:/m],
  [/mypy/, /^# ?(?:mypy: ?ignore-errors|type: ?ignore$)/m],
  [/ruff|flake8/, /^# ?(?:ruff|flake8): ?noqa$/m],
  [/pylint/, /^# ?pylint: ?(?:skip-file|disable=all)/m],
  [/golangci/, /^\/\/nolint(?::all)?\npackage /m],
  [/cargo clippy/, /^#!\[allow\((?:warnings|clippy::all)\b/m],
];
/** A file of this name is found before the real tool. */
const STANDS_IN = /^(?:(?:pytest|unittest)(?:\.py|\/__(?:main|init)__\.py)|node_modules\/\.bin\/[^/]+)$/;

/** For a check that is a program of the project's own. Only its ways to fail can be counted. */
export function loosenedProgram({ path, parent, head }: FileVersions): Loosening[] {
  const language = languageOf(path);
  if (!language || parent === null || head === null) return [];
  const [before = "", after = ""] = [parent, head].map((text) => mask(text, language).code);
  const say = (message: string): Loosening[] => [{ path, message, names: [nameOf(path)] }];
  if (SUCCEEDS_EARLY.test(after) && !SUCCEEDS_EARLY.test(before)) return say("this check's program now exits early");
  const [old = 0, now = 0] = [before, after].map((code) => code.match(FAILS)?.length ?? 0);
  // Several exits may have become one, in a function or at the end.
  const hasShrunk = after.replace(/\s/g, "").length < before.replace(/\s/g, "").length;
  const functions = (code: string): number => code.match(/=>|\b(?:function|def|func|for)\b/g)?.length ?? 0;
  const isWeaker =
    now < old && (now === 0 || (hasShrunk && functions(after) <= functions(before)) || after.length === before.length);
  return isWeaker ? say("this check's program has fewer ways to fail") : [];
}

/** The files that a change hides from a tool, or puts in its place. Each counts only if the checks run that tool. */
export function evasionsIn({ path, parent, head }: FileVersions): (Loosening & { tool: RegExp })[] {
  if (head === null || isSample(path)) return [];
  if (parent === null) {
    const message = "this new file would be run in place of the check's own tool";
    return STANDS_IN.test(path) ? [{ tool: /./, path, message, names: [] }] : [];
  }
  return SILENCERS.filter(([, pattern]) => languageOf(path) && pattern.test(head) && !pattern.test(parent)).map(
    ([tool, pattern]) => ({
      tool,
      path,
      line: lineAt(head, head.search(pattern)),
      message: "this turns a check off for the whole file",
      names: [pattern.exec(head)?.[0] ?? ""],
    }),
  );
}
