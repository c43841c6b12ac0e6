import { describeFailure } from "../core/cause.ts";
import { failureOf } from "../core/evidence.ts";
import { type CommitRequest, commitWork } from "../git/commit-work.ts";
import { copyHooks } from "../git/hooks.ts";
import { beginMerge, commitMerge, markersLeft, mergeState } from "../git/resolution.ts";
import { effect } from "../system/effect.ts";
import { watchDrafts } from "./drafts.ts";
import { populate, setUpForWorker } from "./furnish.ts";
import type { Host } from "./host.ts";
import { runJob } from "./job.ts";
import type { AttemptWork } from "./protocol.ts";
import { takeTurn } from "./turn.ts";
import { becomeWriter, include, Obstacle, tidyAfterWriter } from "./workplace.ts";

function gone({ worktree }: Host): Obstacle {
  if (worktree.state === "foreign") return new Obstacle({ kind: "folder-taken", path: worktree.spec.path });
  const message = `the worktree ${worktree.spec.path} is gone, with whatever its last turn left uncommitted; a retry goes on without that`;
  return new Obstacle({ kind: "disagreement", message });
}

export async function attempt(host: Host, work: AttemptWork): Promise<void> {
  const { worktree } = host;
  const { branch, parent, head, merge } = work;
  host.activity("preparing the worktree");
  if ((await becomeWriter(host)) === "missing") {
    if (work.holdsWork) throw gone(host);
    await worktree.create();
  }
  if (!worktree.notes.populated) await populate(host, head ?? parent, branch);
  await include(host);
  await copyHooks(worktree);

  const request: CommitRequest = {
    branch,
    parent,
    start: head ?? parent,
    message: work.commitMessage,
    runJob: async (args, stdin) =>
      failureOf(await runJob(host, { kind: "commit", command: `git ${args[0]}`, argv: ["git", ...args], stdin })),
  };
  if (merge) return resolve(host, work, merge, request);
  if (!(await giveTurn(host, work))) return;
  host.record({ type: "committed", ...(await effect("commit.work", () => commitWork(worktree, request))) });
}

async function resolve(
  host: Host,
  work: AttemptWork,
  merge: NonNullable<AttemptWork["merge"]>,
  request: CommitRequest,
): Promise<void> {
  const { worktree } = host;
  const state = await mergeState(worktree, merge);
  const failure =
    state === "due" && work.turn
      ? await effect("restack.begin-merge", () => beginMerge(worktree, merge, request))
      : null;
  if (failure)
    throw new Obstacle({ kind: "error", message: `the merge could not be started: ${describeFailure(failure)}` });
  if (work.turn && state === "committed" && merge.mayBeDone && (await markersLeft(worktree, merge)).length === 0) {
    host.record({
      type: "turn-ended",
      turn: { outcome: "finished", summary: "The merge had been committed already." },
    });
  } else if (!(await giveTurn(host, work))) return;
  host.record({
    type: "committed",
    ...(await effect("restack.commit-merge", () => commitMerge(worktree, merge, request))),
  });
}

/** Says whether what is in the worktree is now to be committed. */
async function giveTurn(host: Host, { turn, head, holdsWork, branch, drafts }: AttemptWork): Promise<boolean> {
  if (!turn) return true;
  // Once a worker has been here, a failing setup may be its doing, and is its to repair.
  if (!(await setUpForWorker(host)) && head === null && !holdsWork) return false;
  if (host.inbox.interrupted) return false;
  const watch = drafts ? watchDrafts(host, branch) : undefined;
  if (!(await takeTurn(host, turn).finally(() => watch?.close()))) return false;
  if (host.worktree.state !== "ours") throw gone(host);
  tidyAfterWriter(host);
  // A `git clean` may have taken some.
  await copyHooks(host.worktree);
  return true;
}
