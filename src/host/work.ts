import { failureOf } from "../core/attempt.ts";
import { listOf } from "../core/text.ts";
import { commitWork } from "../git/commit-work.ts";
import { copyHooks } from "../git/hooks.ts";
import { discardOutput, keepOutput, restoreOutput } from "../git/pool.ts";
import { noteWorkBeforeSetup, setOutputAside } from "../git/setup-output.ts";
import { takeSnapshot } from "../git/snapshot.ts";
import type { Host } from "./host.ts";
import { runJob } from "./job.ts";
import type { AttemptWork, ReleaseWork, VerifyWork } from "./protocol.ts";
import { readBack, takeTurn } from "./turn.ts";
import { becomeWriter, dueSetup, include, learnSecrets, Obstacle, tidyAfterWriter } from "./workplace.ts";

export function doWork(host: Host): Promise<void> {
  const { work } = host.spec;
  switch (work.kind) {
    case "attempt":
      return attempt(host, work);
    case "read-back":
      return readBack(host, work);
    case "verify":
      return verify(host, work);
    case "release":
      return release(host, work);
  }
}

async function attempt(host: Host, work: AttemptWork): Promise<void> {
  const { worktree } = host;
  const { branch, parent, head, turn } = work;
  const gone = new Obstacle({
    kind: "disagreement",
    message: `the worktree ${worktree.spec.path} is gone, with whatever its last turn left uncommitted; a retry goes on without that`,
  });
  host.activity("preparing the worktree");
  if ((await becomeWriter(host, branch)) === "missing") {
    if (work.holdsWork) throw gone;
    await worktree.create();
  }
  if (!worktree.notes.populated) {
    await worktree.checkOut(head ?? parent, branch);
    worktree.note({ populated: true });
  }
  await include(host);
  await copyHooks(worktree);

  if (turn) {
    // Once a worker has been here, a failing setup may be its doing, and is its to repair.
    if (!(await setUpForWorker(host)) && head === null && !work.holdsWork) return;
    if (host.inbox.interrupted || !(await takeTurn(host, turn))) return;
    if (worktree.state !== "ours") throw gone;
    tidyAfterWriter(host, branch);
    // A `git clean` may have taken some.
    await copyHooks(worktree);
  }
  const committed = await commitWork(worktree, {
    branch,
    parent,
    start: head ?? parent,
    message: work.commitMessage,
    runJob: async (args, stdin) =>
      failureOf(await runJob(host, { kind: "commit", command: `git ${args[0]}`, argv: ["git", ...args], stdin })),
  });
  host.record({ type: "committed", ...committed });
}

async function setUpForWorker(host: Host): Promise<boolean> {
  const setup = await dueSetup(host);
  if (!setup) return true;
  await noteWorkBeforeSetup(host.worktree);
  const { problem } = await runJob(host, { kind: "setup", command: setup.command });
  await setOutputAside(host.worktree);
  if (problem === null) host.worktree.note({ setupKey: setup.key });
  return problem === null;
}

async function verify(host: Host, { commit, jobs }: VerifyWork): Promise<void> {
  const { worktree } = host;
  host.activity("preparing the checks");
  const isNew = (await becomeWriter(host)) === "missing";
  if (isNew) await worktree.create();
  await worktree.checkOut(commit);
  if (isNew || !(await reuseSetup(host))) {
    if (!isNew) await discardOutput(worktree);
    if (!(await setUpForChecks(host))) return;
  }
  for (const job of jobs) if ((await runJob(host, job)).problem) return;
}

/** Brings a check worktree back to how its last `setup` left it, if that still holds and can be done. */
async function reuseSetup(host: Host): Promise<boolean> {
  if (host.spec.settings.setup === null || (await dueSetup(host))) return false;
  return (await restoreOutput(host.worktree)) && !(await include(host));
}

async function setUpForChecks(host: Host): Promise<boolean> {
  await include(host);
  const setup = await dueSetup(host);
  if (!setup) return true;
  if ((await runJob(host, { kind: "setup", command: setup.command })).problem) return false;
  if (await keepOutput(host.worktree)) host.worktree.note({ setupKey: setup.key });
  return true;
}

/** Removes nothing until a snapshot shows that all the work in it is saved. */
async function release(host: Host, { saved, remove }: ReleaseWork): Promise<void> {
  const { worktree } = host;
  if ((await becomeWriter(host)) === "ours" && (saved === null || worktree.notes.populated)) {
    if (saved !== null) {
      const { commit, leftOut } = await takeSnapshot(worktree);
      if (commit !== saved) return host.record({ type: "unsaved", commit });
      if (leftOut.length > 0) {
        const wayOut = remove ? `; move it away, then run \`towline plan start ${host.spec.plan}\`` : "";
        throw new Obstacle({
          kind: "error",
          message: `work in the nested ${listOf(leftOut)} cannot be saved${wayOut}`,
        });
      }
    }
    learnSecrets(host);
    const { teardown } = host.spec.settings;
    if (remove && teardown !== null) await runJob(host, { kind: "teardown", command: teardown });
  }
  if (!remove) return;
  host.throwIfStopped();
  await worktree.remove();
  host.record({ type: "removed" });
}
