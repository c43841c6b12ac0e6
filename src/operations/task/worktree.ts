import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../../core/task.ts";
import { Git } from "../../git/git.ts";
import { worktreeHere } from "../../store/worktrees.ts";
import { processTable } from "../../system/process-table.ts";
import { isAlive } from "../../system/process-tree.ts";
import type { Context } from "../context.ts";

/** Whether the user still has the task's worktree through `task open`. */
export function isOpened({ block }: Task): boolean {
  return (
    block?.cause.kind === "opened" && block.cause.boot === processTable.bootId() && block.cause.processes.some(isAlive)
  );
}

/** The commit that the task's worktree is at, if it is not the one that was collected. Unknown on a joined machine. */
export async function commitByHand(context: Context, task: Task): Promise<string | undefined> {
  const { path, at } = worktreeHere(context.store, task) ?? {};
  if (!path || !existsSync(join(path, ".git"))) return undefined;
  const head = await Git.atWorktree(path, context.environment()).commitOf("HEAD");
  return head === task.head || head === at ? undefined : head;
}
