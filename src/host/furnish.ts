import { copyHooks } from "../git/hooks.ts";
import { noteWorkBeforeSetup, setOutputAside } from "../git/setup-output.ts";
import { effect } from "../system/effect.ts";
import type { Host } from "./host.ts";
import { runJob } from "./job.ts";
import type { PrepareWork, ViewWork } from "./protocol.ts";
import { becomeWriter, dueSetup, include } from "./workplace.ts";

/** Does for a first attempt all that need not wait for its parent. */
export async function prepareAhead(host: Host, { commit }: PrepareWork): Promise<void> {
  const { worktree } = host;
  if ((await becomeWriter(host)) === "missing") await worktree.create();
  worktree.note({ ahead: null });
  await worktree.checkOut(commit);
  if (host.spec.settings.setup !== null) {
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
  const { ahead } = worktree.notes;
  if (ahead === null || (ahead !== undefined && !(await worktree.movesCleanly(ahead, commit)))) {
    await effect("worktree.discard", () => worktree.remove());
    await worktree.create();
  }
  await worktree.checkOut(commit, branch);
  worktree.note({ populated: true });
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
