import { rmSync } from "node:fs";
import { listOf } from "../core/text.ts";
import { inspectWorktree, surprisesIn } from "../git/inspection.ts";
import { takeSnapshot } from "../git/snapshot.ts";
import { REBASE_FOLDERS } from "../git/status.ts";
import { effect } from "../system/effect.ts";
import { tearDown } from "./furnish.ts";
import type { Host } from "./host.ts";
import type { ReleaseWork } from "./protocol.ts";
import { becomeWriter, Obstacle } from "./workplace.ts";

/** Resets and removes nothing until a snapshot shows that all the work in it is saved. */
export async function release(host: Host, work: ReleaseWork): Promise<void> {
  const { worktree } = host;
  const { saved, remove, update } = work;
  if ((await becomeWriter(host)) === "ours") {
    const { populated, ahead, setUpAhead } = worktree.notes;
    if (saved !== null && (populated || ahead) && !(await isSaved(host, work))) return;
    if (remove && (saved === null || populated || setUpAhead)) await tearDown(host);
    if (update && populated) await effect("release.update", () => reset(host, update));
  }
  if (update) host.record({ type: "updated", commit: update.commit });
  if (!remove) return;
  host.throwIfStopped();
  await effect("archive.remove", () => worktree.remove());
  host.record({ type: "removed" });
}

async function isSaved(host: Host, { saved, collected, remove, only, update }: ReleaseWork): Promise<boolean> {
  const { worktree } = host;
  const surprises = only ? surprisesIn(await inspectWorktree(worktree), only) : [];
  if (surprises.length > 0)
    throw new Obstacle({ kind: "error", message: `it ${listOf(surprises.map(({ text }) => text))}` });
  const { commit, leftOut } = await effect("release.snapshot", () => takeSnapshot(worktree));
  if (![saved, collected, update?.commit].includes(commit)) {
    host.record({ type: "unsaved", commit });
    return false;
  }
  if (leftOut.length === 0) return true;
  const wayOut = remove && !only ? `; move it away, then run \`towline plan start ${host.spec.plan}\`` : "";
  throw new Obstacle({ kind: "error", message: `work in the nested ${listOf(leftOut)} cannot be saved${wayOut}` });
}

async function reset({ worktree }: Host, { branch, commit }: NonNullable<ReleaseWork["update"]>): Promise<void> {
  for (const name of REBASE_FOLDERS) rmSync(worktree.file(`.git/${name}`), { recursive: true, force: true });
  await worktree.checkOut(commit, branch);
  await worktree.git.text(["clean", "--quiet", "--force", "-d"]);
}
