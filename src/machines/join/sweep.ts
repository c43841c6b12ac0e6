import { existsSync, readdirSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Home } from "../../system/home.ts";
import type { LocalMachine } from "../local.ts";

const KEPT = 7 * 86_400_000;

const within = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** Removes old journals, logs, transfers and included files. Worktrees go only when their controller has saved them. */
export async function sweep(home: Home, local: LocalMachine): Promise<void> {
  const hosted = local.hosts().map((id) => home.launch(id));
  const checkouts = within(home.root).flatMap((folder) => within(join(folder, "checkouts")));
  for (const path of [...within(join(home.root, "launches")), ...within(home.transfers), ...checkouts]) {
    const changedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (!hosted.includes(path) && changedAt < Date.now() - KEPT) await rm(path, { recursive: true, force: true });
  }
}
