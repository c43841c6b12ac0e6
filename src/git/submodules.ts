import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { stampOf } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { isInside } from "../system/home.ts";
import { Git, splitRecords } from "./git.ts";
import { readStatus } from "./status.ts";
import type { WorktreeFolder } from "./worktree.ts";

/** An entry of the index that names a commit. It is a submodule only if `.gitmodules` gives it a name. */
interface Link {
  path: string;
  name: string | undefined;
}

/** `git submodule foreach` would do, but it gives up at a link that has no name. */
async function linksOf(git: Git): Promise<Link[]> {
  const entries = await git.records(["ls-files", "-z", "--stage"]);
  const paths = entries.flatMap((entry) => (entry.startsWith("160000 ") ? entry.slice(entry.indexOf("\t") + 1) : []));
  if (paths.length === 0) return [];
  const listed = await git.run(["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"]);
  const names = new Map(
    splitRecords(listed.stdout).map((entry) => {
      const [key = "", path = ""] = entry.split("\n");
      return [path, key.slice("submodule.".length, -".path".length)];
    }),
  );
  return [...new Set(paths)].map((path) => ({ path, name: names.get(path) }));
}

export function hasSubmodules(git: Git): boolean {
  return existsSync(join(git.cwd, ".gitmodules"));
}

function checkedOut(git: Git, path: string): Git | undefined {
  return existsSync(join(git.cwd, path, ".git")) ? Git.atWorktree(join(git.cwd, path), git.env) : undefined;
}

export async function checkedOutSubmodules(git: Git): Promise<Git[]> {
  return hasSubmodules(git) ? (await linksOf(git)).flatMap(({ path }) => checkedOut(git, path) ?? []) : [];
}

/**
 * Checks out the submodules, from the user's own copies where it can, which needs no network. One that the user never
 * fetched is left empty if it cannot be had.
 */
export async function updateSubmodules(git: Git, sourceGitDir: string): Promise<void> {
  if (!hasSubmodules(git)) return;
  for (const { path, name } of await linksOf(git)) {
    if (name === undefined) continue;
    const copy = join(sourceGitDir, "modules", name);
    const update = ["submodule", "--quiet", "update", "--init", "--force", "--checkout", "--", path];
    if (isInside(join(sourceGitDir, "modules"), copy) && existsSync(copy)) {
      const fromCopy = ["-c", `submodule.${name}.url=${copy}`, "-c", "protocol.file.allow=always"];
      const local = await git.run([...fromCopy, ...update]);
      await git.run(["submodule", "--quiet", "init", "--", path]);
      await git.run(["submodule", "--quiet", "sync", "--", path]);
      if (local.code !== 0) await git.text(update);
    } else await git.run(update);

    const submodule = checkedOut(git, path);
    if (!submodule) continue;
    // Marks the commit as one that came from outside, which `stateOf` then does not count.
    await submodule.text(["update-ref", "refs/remotes/towline/pinned", "HEAD"]);
    await updateSubmodules(submodule, copy);
  }
}

/** A hash of the files, commits and stashes that exist only behind this link, if there are any. */
async function stateOf(git: Git, { path, name }: Link): Promise<string | undefined> {
  const submodule = name === undefined ? undefined : checkedOut(git, path);
  if (!submodule) {
    // Git does not look into the folder of a submodule that is not checked out.
    const files = existsSync(join(git.cwd, path, "/")) ? readdirSync(join(git.cwd, path)) : [];
    return files.length > 0 ? hashOf(files) : undefined;
  }
  const [{ changed, unmerged, untracked }, commits, deeper] = await Promise.all([
    readStatus(submodule),
    submodule.lines(["rev-list", "--all", "--not", "--remotes", "--tags"]),
    submoduleStates(submodule),
  ]);
  const edits = [...changed, ...unmerged].map((file) => `${file} ${stampOf(join(submodule.cwd, file))}`);
  const facts = [...edits, ...untracked, ...commits, ...Object.values(deeper)];
  return facts.length > 0 ? hashOf(facts) : undefined;
}

/** By path, for the links that hold something of their own. */
export async function submoduleStates(git: Git): Promise<Record<string, string>> {
  const states: Record<string, string> = {};
  for (const link of await linksOf(git)) {
    const state = await stateOf(git, link);
    if (state) states[link.path] = state;
  }
  return states;
}

/** The links that hold work which no commit of the worktree can. `nested` are those that are not submodules. */
export async function workBehindLinks({
  git,
  notes,
}: WorktreeFolder): Promise<{ submodules: string[]; nested: string[] }> {
  const work = { submodules: [] as string[], nested: [] as string[] };
  for (const link of await linksOf(git)) {
    const state = await stateOf(git, link);
    if (state && state !== notes.submodules[link.path])
      work[link.name === undefined ? "nested" : "submodules"].push(link.path);
  }
  return work;
}
