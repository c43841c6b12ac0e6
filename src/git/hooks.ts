import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Environment } from "../core/plan.ts";
import { readIfPresent, stampOf } from "../system/files.ts";
import { isInside, realPath } from "../system/home.ts";
import { Git } from "./git.ts";
import type { Source } from "./mirror.ts";
import type { WorktreeFolder } from "./worktree.ts";

/** In a mirror: the `HooksPath` of the user's checkout, or null. */
export const CARRIED_HOOKS = "carried.hooks";

export interface HooksPath {
  /** The folder to copy, if it is in the user's repository. */
  from: string | null;
  /** The value of `core.hooksPath` in a worktree. */
  to: string;
}

/** A worktree never points into the user's repository, since `setup` may install hooks where it points. */
export function placeHooks({ checkout, gitDir }: Source, setting: string, env: Environment): HooksPath {
  const expanded = setting.replace(/^~(?=\/)/, () => env.HOME ?? "~").replace(/^\.git(?=\/)/, () => gitDir);
  if (expanded === "" || expanded.startsWith("~")) return { from: null, to: setting };
  const from = realPath(resolve(checkout, expanded));
  if (from.startsWith(`${gitDir}/`)) return { from, to: join(".git", relative(gitDir, from)) };
  const checkouts = basename(gitDir) === ".git" ? [checkout, dirname(gitDir)] : [checkout];
  const root = checkouts.find((folder) => isInside(folder, from));
  if (!root) return { from: null, to: from };
  return from === root ? { from: null, to: "." } : { from, to: relative(root, from) };
}

/** Brings the copies of the user's hooks up to date. Those that are committed come with the commit. */
export async function copyHooks(folder: WorktreeFolder): Promise<void> {
  // A repository that has moved has not lost its hooks, so the copies stay.
  if (!existsSync(folder.spec.source.gitDir)) return;
  const originals = await listHooks(folder);
  const known = folder.notes.hooks;
  const hooks: Record<string, string> = {};
  for (const path of Object.keys(known)) if (!originals.has(path)) rmSync(folder.file(path), { force: true });
  for (const [path, original] of originals) {
    const copy = folder.file(path);
    const isKnown = Object.hasOwn(known, path);
    // The commit may have a file of that name, or a link on the way to it that leads out of the worktree.
    const isTaken = !isKnown && !path.startsWith(".git/") && folder.stamp(path) !== "";
    if (isTaken || realPath(dirname(copy)) !== dirname(copy)) continue;
    hooks[path] = `${stampOf(realPath(original))}:${statSync(original).mode}`;
    if (hooks[path] === known[path] && existsSync(copy)) continue;
    if (!isKnown) folder.exclude([path]);
    mkdirSync(dirname(copy), { recursive: true });
    rmSync(copy, { force: true });
    copyFileSync(original, copy);
  }
  if (originals.size + Object.keys(known).length > 0) folder.note({ hooks });
}

/** By their paths in a worktree. `.git/hooks` always comes along, since hooks elsewhere often call on it. */
async function listHooks({ spec, git }: WorktreeFolder): Promise<Map<string, string>> {
  const configured: HooksPath | null = JSON.parse(readIfPresent(join(spec.mirror, CARRIED_HOOKS)) ?? "null");
  const places = [{ from: join(spec.source.gitDir, "hooks"), to: ".git/hooks" }, ...(configured ? [configured] : [])];
  const originals = new Map<string, string>();
  for (const { from, to } of places) {
    if (from === null || !existsSync(from)) continue;
    const names = to.startsWith(".git/")
      ? readdirSync(from, { recursive: true, encoding: "utf8" })
      : await new Git(from, git.env).records(["ls-files", "-z", "--others"]);
    for (const name of names) {
      const isFile = statSync(join(from, name), { throwIfNoEntry: false })?.isFile();
      if (isFile && !name.endsWith(".sample")) originals.set(join(to, name), join(from, name));
    }
  }
  return originals;
}
