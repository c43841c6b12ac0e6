import { isTestCommand } from "../core/diagnosis.ts";
import type { JobRun } from "../core/evidence.ts";
import { setUpAt } from "./check-worktree.ts";
import type { Host } from "./host.ts";
import { runJob } from "./job.ts";
import type { CheckJob, VerifyWork } from "./protocol.ts";
import { enterPooled, Obstacle } from "./workplace.ts";

type Trial = JobRun["trial"];

/** Runs the jobs, and then whatever else it takes to tell whose a failure is, and whether tests have gone missing. */
export async function verify(host: Host, { commit, jobs, parent }: VerifyWork): Promise<void> {
  host.activity("preparing the checks");
  const isNew = await enterPooled(host);
  if (!(await setUpAt(host, commit, isNew)) && !(await setUpAt(host, commit, false, "again"))) {
    if (parent) await setUpAt(host, parent.commit, false, "parent");
    return;
  }

  // A job may need what those before it have built, so the parent gets all up to the last that matters.
  let forParent = 0;
  for (const [index, job] of jobs.entries()) {
    const first = await run(host, job);
    const last =
      (first.problem && !job.once && (await rerun(host, commit, jobs.slice(0, index + 1), "again"))) || first;
    if (last.problem) {
      forParent = parent?.shared.includes(job.command) ? index + 1 : 0;
      break;
    }
    const ranTests = last.tests !== undefined || isTestCommand(job.command);
    if (ranTests && !parent?.counted.includes(job.command)) forParent = index + 1;
  }
  if (parent && forParent > 0) await rerun(host, parent.commit, jobs.slice(0, forParent), "parent");
}

/**
 * Gives the last job's run. It starts from the commit, or a check that mends files as it fails would
 * pass the second time.
 */
async function rerun(host: Host, commit: string, jobs: readonly CheckJob[], trial: Trial): Promise<JobRun | undefined> {
  let last: JobRun | undefined;
  if (await setUpAt(host, commit, false, trial)) for (const job of jobs) last = await run(host, job, trial);
  return last;
}

async function run(host: Host, { kind, command, env }: CheckJob, trial?: Trial): Promise<JobRun> {
  const job = await runJob(host, { kind, command, trial, env });
  // Whether it passed or failed, that says nothing of the commit.
  if (host.worktree.state === "missing")
    throw new Obstacle({ kind: "disagreement", message: `${host.spec.worktree.path} was deleted under a check` });
  return job;
}
