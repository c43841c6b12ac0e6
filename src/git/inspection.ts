import { listOf, shortCommit } from "../core/text.ts";
import { workIn } from "./setup-output.ts";
import { passiveStatus, readStatus } from "./status.ts";
import type { WorktreeFolder } from "./worktree.ts";

export interface Inspection {
  head: string | undefined;
  branch: string | undefined;
  /** The files with uncommitted work. */
  dirt: string[];
}

/** Writes nothing. With `passive`, it also runs none of the user's filters. */
export async function inspectWorktree(folder: WorktreeFolder, { passive = false } = {}): Promise<Inspection> {
  const status = await (passive ? passiveStatus(folder.git) : readStatus(folder.git));
  return { head: status.head, branch: status.branch, dirt: await workIn(folder, status) };
}

/** Each way in which a worktree is not as expected, reading on from its name. Without a `head`, any will do. */
export function surprisesIn(
  found: Inspection,
  expected: { branch: string; head: string | null },
): { kind: "branch" | "head" | "dirt"; text: string }[] {
  const { head = "no commit", branch = "no branch", dirt } = found;
  return [
    ...(branch === expected.branch
      ? []
      : [{ kind: "branch" as const, text: `is on ${branch}, not on ${expected.branch}` }]),
    ...(branch !== expected.branch || head === (expected.head ?? head)
      ? []
      : [{ kind: "head" as const, text: `has moved to ${shortCommit(head)}` }]),
    ...(dirt.length === 0 ? [] : [{ kind: "dirt" as const, text: `has uncommitted work in ${listOf(dirt)}` }]),
  ];
}
