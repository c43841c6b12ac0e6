import type { JobResult, JobRun } from "./evidence.ts";
import type { Task } from "./task.ts";

/** A command that names these checks something else for each task. */
export const TASK_VARIABLES = /TOWLINE_(TASK|ATTEMPT|REPLICA)/;

/** Such a command that tells of no tests may have been made to stop early, so the parent's count is wanted anyway. */
export function isTestCommand(command: string): boolean {
  return /\b(npm|pnpm|yarn|bun|deno|go|cargo|make) (run )?test\b|--test\b|\b(pytest|unittest|jest|vitest|mocha|nextest)\b/.test(
    command,
  );
}

/** Fewer complaints are still the same failure. One that the parent does not have is the task's own. */
function failsAlike(onHead: JobRun, onParent: JobRun): boolean {
  const known = new Set(onParent.complaints);
  const own = onHead.complaints ?? [];
  return (
    onHead.exitCode === onParent.exitCode && (own.length > 0 ? own.every((line) => known.has(line)) : known.size === 0)
  );
}

/** One result for each job that ran on the commit, with what its other runs showed. */
export function resultsOf(runs: readonly JobRun[]): JobResult[] {
  return runs.flatMap((first, index): JobResult[] => {
    if (first.trial) return [];
    const isIt = (run: JobRun, trial: JobRun["trial"]): boolean =>
      run.trial === trial && run.kind === first.kind && run.command === first.command;
    const again = first.problem === null ? undefined : runs.slice(index).find((run) => isIt(run, "again"));
    const { trial: _trial, complaints: _complaints, ...job } = again?.problem === null ? again : first;
    const parent = job.kind === "setup" && job.problem === null ? undefined : runs.find((run) => isIt(run, "parent"));
    const same = parent !== undefined && job.problem !== null && failsAlike(first, parent);
    return [
      {
        ...job,
        ...(again?.problem === null && { flaky: first.log }),
        ...(parent && { onParent: { problem: parent.problem, same, tests: parent.tests } }),
      },
    ];
  });
}

/** The checks that hold for the task's parent too, so that a failure may have been inherited. */
export function sharedChecks({ spec, takenOn }: Task): string[] {
  return spec.settings.checks.filter((command) => !TASK_VARIABLES.test(command) && !takenOn.includes(command));
}

/** In a plan of one task, a check that only looks for a file or a text is that task's goal, and no broken build. */
export function isInherited(task: Task, job: JobResult, tasksInPlan: number): boolean {
  const isGoal = tasksInPlan === 1 && job.excerpt === "" && /^(test|\[|grep) (?!!)/.test(job.command);
  const isShared =
    job.kind === "setup" ? !task.takenOn.includes(job.command) : sharedChecks(task).includes(job.command);
  return job.onParent?.same === true && isShared && !isGoal;
}
