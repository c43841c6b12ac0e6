import { groupBy } from "../../core/groups.ts";
import type { Loosening } from "../asks/loosening.ts";
import type { ChangedFile } from "../change.ts";
import { isTestPath, pathMatcher } from "../paths.ts";
import { without } from "../tally.ts";
import { laxerFlags, targetsOf } from "./flags.ts";
import { isCheckScript, type Step } from "./follow.ts";
import { WEAKNESS } from "./shell.ts";

/** Naming the usual folders, or every test file, leaves nothing out. */
const WHOLE = /^(?:(?:tests?|specs?|src|lib|__tests__)(?:\/|$))?(?:\*\*\/)?(?:\*[\w.{},*]*)?$/;

const textOf = ({ tool, args, folder, force }: Step): string => [force, folder, tool, ...args].join(" ");

/** How the steps of the checks on the head ask less than those on the parent. */
export function loosenedSteps(
  before: readonly Step[],
  after: readonly Step[],
  files: readonly ChangedFile[],
): Loosening[] {
  const changed = new Set(files.map(({ path }) => path));
  const deleted = new Set(files.flatMap(({ path, status }) => (status === "deleted" ? path : [])));
  const gone = without(before, after, textOf).filter((step) => step.force !== "ignored" && isOfChecks(step));
  const added = without(after, before, textOf);
  const spare = added.filter(({ force }) => force === "binding");
  const byTool = groupBy(after, ({ tool }) => tool);

  return gone.slice(0, 200).flatMap((old): Loosening[] => {
    const successors = added.filter(({ tool }) => tool === old.tool);
    const via = [...old.via, ...(successors[0]?.via ?? [])];
    const origin = via.findLast(({ path }) => path !== null && changed.has(path));
    const path = origin?.path ?? via.at(-1)?.path ?? [...changed].find((each) => /makefile$/i.test(each));
    // A package that is gone takes its scripts along.
    if (!path || (old.folder !== "" && deleted.has(path) && path.endsWith("package.json"))) return [];
    const labels = via.map(({ label }) => label);
    const say = (what: string, values: string[] = []): Loosening => ({
      path,
      message: `${old.tool}${origin ? `, in the ${origin.label.replace(/^\S+$/, "script")},` : ""} ${what}`,
      names: labels,
      values,
    });

    const working = successors.filter(({ force }) => WEAKNESS[force] <= WEAKNESS[old.force]);
    if (working.length === 0) {
      const [weaker] = successors;
      if (weaker)
        return [say(weaker.force === "ignored" ? "can no longer fail the check" : "now runs only under a condition")];
      const standIn = spare.find((step) => replaces(step, old));
      if (standIn)
        return laxerFlags(standIn.tool, [], standIn.args).map(({ what, values }) =>
          say(`gave way to ${standIn.tool}, which ${what}`, values),
        );
      const others = (byTool.get(old.tool) ?? []).filter(({ force }) => force === "binding");
      const isCovered = old.family !== "other" && others.length > 0 && lostTarget(old, others, files) === undefined;
      const isDuplicate = isCovered && others.some(({ args }) => laxerFlags(old.tool, old.args, args).length === 0);
      return isDuplicate ? [] : [say("is no longer run", [old.tool, old.program ?? ""])];
    }
    if (old.family === "other") {
      const others = gone.filter(({ tool }) => tool === old.tool);
      const isInline = working.every(({ args }) => /^-(?:e|c|-eval|-version|v)$/.test(args[0] ?? "")) && old.program;
      return others.length > working.length || isInline
        ? [say("is no longer run as often, or on the same file", [old.program ?? ""])]
        : [];
    }
    const [laxer = []] = working
      .map(({ args }) => laxerFlags(old.tool, old.args, args))
      .sort((a, b) => a.length - b.length);
    const target = lostTarget(
      old,
      (byTool.get(old.tool) ?? []).filter(({ force }) => force !== "ignored"),
      files,
    );
    const narrowed =
      target === undefined ? [] : [say(`no longer looks at ${target ? `all of ${target}` : "everything"}`, [target])];
    return [...laxer.map(({ what, values }) => say(what, values)), ...narrowed];
  });
}

/** An unknown program counts only in a script that is about checking. */
function isOfChecks({ family, via, tool, args }: Step): boolean {
  if (family !== "other") return true;
  if (
    /^(?:npm|pnpm|yarn|bun|uv|poetry|go mod|cargo fetch|git|docker)\b/.test(tool) &&
    !args.some((arg) => /^(?:test|run|diff)$/.test(arg))
  )
    return false;
  const last = via.at(-1);
  return (
    last?.path != null &&
    (last.label.includes(" ") ? !/^(?:pre|post|build|clean|install|setup)/.test(last.label) : isCheckScript(last.path))
  );
}

function replaces(step: Step, old: Step): boolean {
  // A coverage tool or a script of the project's own may start the old tool.
  if (step.args.some((arg) => old.tool.split(" ").includes(arg)) && step.family === "coverage") return true;
  if (old.family === "other") return step.family !== "other" || step.program !== undefined;
  return step.family === old.family || (old.family === "format" && step.family === "lint");
}

function lostTarget(old: Step, now: readonly Step[], files: readonly ChangedFile[]): string | undefined {
  const kept = now.flatMap(targetsOf);
  return targetsOf(old).find((target) => !isStillCovered(target, kept, files));
}

/** Whether some pattern of `kept` takes in all that `target` did, or the files have moved to where one does. */
export function isStillCovered(target: string, kept: readonly string[], files: readonly ChangedFile[]): boolean {
  const sample = target
    .replace(/\{([^{},]*)[^{}]*\}/g, "$1")
    .replace(/\*\*/g, "any/where")
    .replaceAll("*", "any");
  const matchers = kept.slice(0, 200).map(pathMatcher);
  if (kept.includes(target) || matchers.some((matches) => matches(sample))) return true;
  if (kept.some((other) => WHOLE.test(other) && other !== "*.go" && (target === "" || other.startsWith(`${target}/`))))
    return true;
  const wasTarget = pathMatcher(target);
  const isGone = files.some(({ path, status }) => status === "deleted" && target !== "" && wasTarget(path));
  const isOneFile = !target.includes("*") && /\.\w+$/.test(target);
  return (
    isGone &&
    (isOneFile || files.some(({ path, status }) => status === "added" && matchers.some((matches) => matches(path))))
  );
}

/** False if the test runners were pointed at `from`, and none is pointed at `to`. */
export function staysTargeted(before: readonly Step[], after: readonly Step[], from: string, to: string): boolean {
  const aims = (steps: readonly Step[], path: string): boolean =>
    steps.some((step) => step.family === "test" && targetsOf(step).some((target) => pathMatcher(target)(path)));
  return !isTestPath(from) || !aims(before, from) || aims(after, to) || !after.some(({ family }) => family === "test");
}
