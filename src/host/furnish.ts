import { GitError } from "../git/git.ts";
import { copyHooks } from "../git/hooks.ts";
import { noteWorkBeforeSetup, setOutputAside, workIn } from "../git/setup-output.ts";
import { readStatus } from "../git/status.ts";
import { effect } from "../system/effect.ts";
import type { Host } from "./host.ts";
import { runJob } from "./job.ts";
import type { PrepareWork, ViewWork } from "./protocol.ts";
import { becomeWriter, dueSetup, include, learnSecrets, Obstacle } from "./workplace.ts";

/** Does for a first attempt all that need not wait for its parent. */
export async function prepareAhead(host: Host, { commit }: PrepareWork): Promise<void> {
  const { worktree } = host;
  if ((await becomeWriter(host)) === "missing") await worktree.create();
  worktree.note({ ahead: null });
  await worktree.checkOut(commit);
  if (host.spec.settings.setup !== null) {
    worktree.note({ setUpAhead: true });
    await include(host);
    await copyHooks(worktree);
    // If it fails, the attempt runs it again and reports that.
    await setUpForWorker(host);
  }
  worktree.note({ ahead: commit });
}

/** Gives a worktree that no worker has been in its files. */
export async function populate(host: Host, commit: string, branch: string): Promise<void> {
  const { worktree } = host;
  const { ahead, altered } = worktree.notes;
  if (ahead && Object.keys(altered).length === 0 && (await worktree.movesCleanly(ahead, commit))) {
    // A checkout that is cut short leaves half of each commit.
    worktree.note({ ahead: null });
    await worktree.checkOut(commit, branch, { keep: true }).catch((error: unknown) => {
      if (error instanceof GitError && /would be overwritten/.test(error.result.stderr)) worktree.note({ ahead });
      throw error;
    });
  } else {
    if (ahead !== undefined) await makeAnew(host);
    await worktree.checkOut(commit, branch);
  }
  worktree.note({ populated: true });
}

async function makeAnew(host: Host): Promise<void> {
  const { worktree } = host;
  const { ahead, setUpAhead } = worktree.notes;
  const [found] = ahead ? await workIn(worktree, await readStatus(worktree.git)) : [];
  if (found) {
    const message = `${worktree.spec.path} must be made anew, and someone has changed ${found} in it; move that away or undo it`;
    throw new Obstacle({ kind: "error", message });
  }
  if (setUpAhead) await tearDown(host);
  await effect("worktree.discard", () => worktree.remove());
  await worktree.create();
}

export async function tearDown(host: Host): Promise<void> {
  const { teardown } = host.spec.settings;
  learnSecrets(host);
  if (teardown !== null) await runJob(host, { kind: "teardown", command: teardown });
}

/** A worktree for a person to look at. Like a worker's, it is saved before it is removed. */
export async function view(host: Host, { commit }: ViewWork): Promise<void> {
  const { worktree } = host;
  if ((await becomeWriter(host)) === "missing") await worktree.create();
  await worktree.checkOut(commit);
  worktree.note({ populated: true });
  await include(host);
  await setUpForWorker(host);
}

/** Says whether `setup` passed, or was not due. */
export async function setUpForWorker(host: Host): Promise<boolean> {
  const setup = await dueSetup(host);
  if (!setup) return true;
  await noteWorkBeforeSetup(host.worktree);
  const { problem } = await runJob(host, { kind: "setup", command: setup.command });
  await setOutputAside(host.worktree);
  if (problem === null) host.worktree.note({ setupKey: setup.key });
  return problem === null;
}
