import { setTimeout as sleep } from "node:timers/promises";
import type { Stray } from "../core/cause.ts";
import { isInside } from "./home.ts";
import { type ProcessRow, processTable } from "./process-table.ts";

/** In the environment of all that a host starts, as `<launch>.<step>`. */
export const LAUNCH_MARKER = "TOWLINE_LAUNCH";
/** Likewise, with the worktree's name. */
export const WORKTREE_MARKER = "TOWLINE_WORKTREE";

export interface ProcessId {
  pid: number;
  start: string;
}

/** The processes of a launch, or of one of its steps. */
export interface Tree {
  marker: string;
  /** The leaders of its process groups. */
  leaders: readonly ProcessId[];
}

const GRACE = 2000;
const KILL_WAIT = 5000;

export function identify(pid: number): ProcessId {
  return { pid, start: processTable.row(pid)?.start ?? "" };
}

export function isAlive({ pid, start }: ProcessId): boolean {
  return processTable.row(pid)?.start === start;
}

/** Those in the tree's groups or with its marker, those already known, and the descendants of all these. */
function membersOf({ marker, leaders }: Tree, known: readonly ProcessId[]): ProcessRow[] {
  const rows = processTable.rows().filter((row) => row.pid !== process.pid);
  // When another process has the leader's pid, the group has emptied and its number was used again.
  const groups = leaders.filter(({ pid, start }) => !rows.some((row) => row.pid === pid && row.start !== start));
  const members = new Set(
    rows.filter(
      (row) =>
        groups.some((leader) => leader.pid === row.group) ||
        known.some(({ pid, start }) => pid === row.pid && start === row.start) ||
        `${processTable.variable(row.pid, LAUNCH_MARKER)}.`.startsWith(`${marker}.`),
    ),
  );
  for (const member of members) for (const row of rows) if (row.parent === member.pid) members.add(row);
  return [...members];
}

/** Asks every process of the tree to end, then makes it. One that even then stays is found later, as a stray. */
export async function endTree(tree: Tree): Promise<void> {
  const asked = new Set<number>();
  let members: ProcessRow[] = [];
  // Another process's exit cannot be waited for, so it is looked for, soon at first.
  for (let waited = 0, pause = 2; waited < GRACE + KILL_WAIT; waited += pause, pause = Math.min(pause * 2, 100)) {
    members = membersOf(tree, members);
    if (members.length === 0) return;
    for (const { pid } of members) {
      if (waited >= GRACE) signal(pid, "SIGKILL");
      else if (!asked.has(pid)) signal(pid, "SIGTERM");
      asked.add(pid);
    }
    await sleep(pause);
  }
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has gone, or is not ours to end.
  }
}

/**
 * Processes that may be an earlier writer of a worktree. Hosts have no terminal, so one that has a terminal and no
 * marker is a person looking around.
 */
export function straysIn(worktree: { path: string; name: string }): Stray[] {
  const rows = processTable.rows();
  const directories = processTable.directories(rows.map((row) => row.pid));
  return rows
    .filter(
      (row) =>
        processTable.variable(row.pid, WORKTREE_MARKER) === worktree.name ||
        (!row.hasTerminal && isInside(worktree.path, directories.get(row.pid) ?? "")),
    )
    .map(({ pid, command }) => ({ pid, command }));
}
