import { isWithin, languageOf, resolvePath } from "../paths.ts";
import type { Step } from "./follow.ts";

const PYTHON_RUNNER = /\b(?:pytest|unittest|nose2?)\b/;

/** Whether the steps start this file as a program, and no test runner collects from it besides. */
export function runsDirectly(steps: readonly Step[], path: string): boolean {
  const isPython = languageOf(path) === "python";
  const module = path.replace(/\.py$/, "").replaceAll("/", ".");
  const isRunner = ({ tool }: Step): boolean => PYTHON_RUNNER.test(tool);
  const collects = ({ args, folder }: Step): boolean => {
    const targets = args.filter((arg) => /\/|\.py$/.test(arg) && !arg.startsWith("-"));
    return targets.length === 0 || targets.some((arg) => isWithin(path, resolvePath(folder, arg)));
  };
  if (isPython && steps.filter(isRunner).some(collects)) return false;
  return steps.some((step) => {
    if (step.program === path || (isPython && [step.tool, ...step.args].includes(module))) return !isRunner(step);
    // `python3 "$file"` in a loop may be any file, and `node --test` starts each file as a program.
    if (!(isPython ? /^python/ : /^(?:node|tsx)\b/).test(step.tool)) return false;
    return step.tool.endsWith("--test") || step.args.some((arg) => arg.includes("$"));
  });
}
