import type { JobRun } from "../core/evidence.ts";
import { discardOutput, keepOutput, restoreOutput } from "../git/pool.ts";
import type { Host } from "./host.ts";
import { runJob } from "./job.ts";
import { dueSetup, include } from "./workplace.ts";

/** Leaves the commit and what `setup` makes of it, and nothing else. Says whether `setup` passed. */
export async function setUpAt(host: Host, commit: string, isNew: boolean, trial?: JobRun["trial"]): Promise<boolean> {
  const { worktree } = host;
  await worktree.checkOut(commit);
  if (!isNew && (await reuseSetup(host))) return true;
  if (!isNew) await discardOutput(worktree);

  await include(host);
  const setup = await dueSetup(host);
  if (!setup) return true;
  if ((await runJob(host, { kind: "setup", command: setup.command, trial })).problem) return false;
  if (await keepOutput(worktree)) worktree.note({ setupKey: setup.key });
  return true;
}

/** Brings a check worktree back to how its last `setup` left it, if that still holds and can be done. */
async function reuseSetup(host: Host): Promise<boolean> {
  if (host.spec.settings.setup === null || (await dueSetup(host))) return false;
  return (await restoreOutput(host.worktree)) && !(await include(host));
}
