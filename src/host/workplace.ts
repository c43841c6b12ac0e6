import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { clearPlaceholders } from "../agents/claude/placeholders.ts";
import type { Cause } from "../core/cause.ts";
import { secretsInFile } from "../core/secrets.ts";
import { copyIncluded } from "../git/included.ts";
import { setupKey } from "../git/setup-output.ts";
import { readIfPresent } from "../system/files.ts";
import { straysIn } from "../system/process-tree.ts";
import type { Host } from "./host.ts";

/** Ends a launch with something that only a person can clear. */
export class Obstacle extends Error {
  constructor(readonly obstacle: Cause) {
    super(obstacle.kind);
  }
}

/** An editor's `git status` is gone again within these pauses, and a writer is not. */
const SECOND_LOOKS = [50, 150, 400];
const LARGEST_SECRETS_FILE = 256 * 1024;

/** Removes what a git or an agent leaves when it is killed. Every earlier writer must be gone. */
export function tidyAfterWriter({ worktree }: Host): void {
  clearPlaceholders(worktree.spec.path);
  worktree.clearLocks();
}

export async function requireNoStrays(worktree: { path: string; name: string }): Promise<void> {
  let processes = straysIn(worktree);
  for (const pause of SECOND_LOOKS) {
    if (processes.length === 0) break;
    await sleep(pause);
    processes = straysIn(worktree);
  }
  if (processes.length > 0) throw new Obstacle({ kind: "stray", path: worktree.path, processes });
}

/** Returns once the worktree is proved to be this home's and to have no other writer, or to be missing. */
export async function becomeWriter(host: Host): Promise<"ours" | "missing"> {
  const { state } = host.worktree;
  const { path } = host.spec.worktree;
  if (state === "foreign") throw new Obstacle({ kind: "folder-taken", path });
  if (state === "missing") return state;
  await requireNoStrays(host.spec.worktree);
  tidyAfterWriter(host);
  return state;
}

/** Becomes the writer of a pooled worktree, which is made if it is missing. Says whether it is new. */
export async function enterPooled(host: Host): Promise<boolean> {
  const isNew = (await becomeWriter(host)) === "missing";
  if (isNew) await host.worktree.create();
  return isNew;
}

/** Copies the included files, and says whether any was new or renewed. */
export async function include(host: Host): Promise<boolean> {
  const copied = await copyIncluded(host.worktree);
  learnSecrets(host);
  return copied;
}

/** Has the host redact the secrets in the included files. */
export function learnSecrets(host: Host): void {
  for (const name of Object.keys(host.worktree.notes.included)) {
    const path = host.worktree.file(name);
    const stat = statSync(path, { throwIfNoEntry: false });
    if (stat?.isFile() && stat.size <= LARGEST_SECRETS_FILE)
      host.secrets.push(...secretsInFile(readIfPresent(path) ?? ""));
  }
}

/** The `setup` that is due in this worktree, if any. Note its key once it has passed. */
export async function dueSetup(host: Host): Promise<{ command: string; key: string } | undefined> {
  const command = host.spec.settings.setup;
  if (command === null) return undefined;
  const key = await setupKey(host.worktree, command);
  if (key === host.worktree.notes.setupKey) return undefined;
  // One that fails half way has undone the last.
  host.worktree.note({ setupKey: null });
  return { command, key };
}
