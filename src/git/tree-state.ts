import type { Stats } from "node:fs";
import { lstat, readFile, readlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hashOf } from "../system/hash.ts";
import { Git } from "./git.ts";
import { treeOf } from "./history.ts";
import { passiveStatus } from "./status.ts";

/** Beyond these, a file's size and time stand for its content. */
const LARGEST_READ = 256 * 1024;
const MOST_READ = 100;

export interface TreeState {
  /** Changes with the content, and when some of it is committed. Ignored files are no part of it. */
  hash: string;
  /** When anything was last written, as far as the files tell. */
  writtenAt: number;
}

function statOf(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(() => undefined);
}

async function fileState(git: Git, name: string, mayRead: boolean): Promise<TreeState> {
  const path = join(git.cwd, name);
  const stat = await statOf(path);
  if (!stat) return { hash: "gone", writtenAt: (await statOf(dirname(path)))?.ctimeMs ?? 0 };
  if (stat.isDirectory() && (await statOf(join(path, ".git")))) return readTreeState(Git.atWorktree(path, git.env));
  const content = stat.isSymbolicLink()
    ? await readlink(path)
    : mayRead && stat.isFile() && stat.size <= LARGEST_READ
      ? await readFile(path, "latin1")
      : [stat.size, stat.mtimeMs];
  return { hash: hashOf([stat.mode, content]), writtenAt: stat.ctimeMs };
}

/** Writes nothing and runs no hook or filter, so it is safe beside a worker. Only files that differ from HEAD are read. */
export async function readTreeState(git: Git): Promise<TreeState> {
  const { head, changed, unmerged, untracked } = await passiveStatus(git);
  const parts: unknown[] = [head && (await treeOf(git, head))];
  // A commit or a checkout leaves no changed file to tell its time.
  let writtenAt = (await statOf(join(git.cwd, ".git/index")))?.ctimeMs ?? 0;
  for (const [index, name] of [...new Set([...changed, ...unmerged, ...untracked])].sort().entries()) {
    const file = await fileState(git, name, index < MOST_READ);
    parts.push(name, file.hash);
    writtenAt = Math.max(writtenAt, file.writtenAt);
  }
  return { hash: hashOf(parts), writtenAt };
}
