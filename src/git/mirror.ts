import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { copyFile, link, mkdir, readdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { hasCode } from "../core/errors.ts";
import type { Environment } from "../core/plan.ts";
import { readIfPresent, replaceFile } from "../system/files.ts";
import { carriedConfig, renderConfig } from "./carried-config.ts";
import { Git } from "./git.ts";
import { CARRIED_HOOKS, placeHooks } from "./hooks.ts";

/** Files in a mirror that its worktrees are made from. */
export const CARRIED_CONFIG = "carried.config";
export const CARRIED_TAGS = "carried.tags";

export interface Source {
  checkout: string;
  gitDir: string;
}

/** It is never packed, so its file shows that the mirror has the commit. */
export function baseRef(commit: string): string {
  return `refs/towline/bases/${commit}`;
}

/** Makes an empty repository that keeps its refs in files, whatever the user's default. */
export async function initRepository(
  path: string,
  commit: string,
  env: Environment,
  flags: string[] = [],
): Promise<void> {
  mkdirSync(path, { recursive: true });
  const format = `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`;
  await new Git(path, { ...env, GIT_DEFAULT_REF_FORMAT: "files" }).text([
    "init",
    "--quiet",
    "--template=",
    format,
    ...flags,
  ]);
}

/** Creates the mirror if need be, and gives it `commit`, the tags and the settings. One call at a time for each mirror. */
export async function syncMirror(path: string, source: Source, commit: string, env: Environment): Promise<void> {
  const { entries: config, hooksPath } = await carriedConfig(new Git(source.checkout, env), source.gitDir);
  const hooks = hooksPath === undefined ? null : placeHooks(source, hooksPath, env);
  if (hooks) config.push(["core.hooksPath", hooks.to]);
  const shallow = readIfPresent(join(source.gitDir, "shallow"));
  if (!existsSync(path)) {
    const draft = `${path}.new`;
    rmSync(draft, { recursive: true, force: true });
    await initRepository(draft, commit, env, ["--bare"]);
    appendFileSync(join(draft, "config"), renderConfig([["include.path", CARRIED_CONFIG]]));
    await linkObjects(source.gitDir, draft);
    renameSync(draft, path);
  } else if (shallow || existsSync(join(path, "shallow")) || config.some(([key]) => key.endsWith(".promisor"))) {
    // A repository with gaps cannot serve a fetch of all that its commits refer to.
    await linkObjects(source.gitDir, path);
  }
  // A shallow repository that pruned the base would forget where its history is cut, and refuse work built on it.
  if (shallow) await Git.atGitDir(source.gitDir, env).text(["update-ref", baseRef(commit), commit]);
  writeShallow(path, shallow);
  replaceFile(join(path, CARRIED_HOOKS), JSON.stringify(hooks));
  replaceFile(join(path, CARRIED_CONFIG), renderConfig(config));

  const mirror = Git.atGitDir(path, env);
  await mirror.fetch(source.gitDir, [`+${commit}:${baseRef(commit)}`, "+refs/tags/*:refs/tags/*"]);
  const tags = await mirror.lines(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]);
  replaceFile(join(path, CARRIED_TAGS), tags.map((tag) => `${tag}\n`).join(""));
}

/** Sets the commits at which a repository's history is cut. */
export function writeShallow(gitDir: string, commits: string | undefined): void {
  if (commits) replaceFile(join(gitDir, "shallow"), commits);
  else rmSync(join(gitDir, "shallow"), { force: true });
}

/** Objects never change, so a hard link is as good as a copy, and survives the user's `git gc`. */
async function linkObjects(from: string, to: string): Promise<void> {
  for (const folder of await readdir(join(from, "objects"))) {
    if (!/^([0-9a-f]{2}|pack)$/.test(folder)) continue;
    await mkdir(join(to, "objects", folder), { recursive: true });
    const names = await readdir(join(from, "objects", folder)).catch(ignoreMissing);
    // Git finds a pack by its index, so that goes last.
    const files = (names ?? []).filter((name) => /^[0-9a-f]+$|^\w+-[0-9a-f]+\.(pack|promisor|idx)$/.test(name));
    for (const name of files.sort((a, b) => Number(a.endsWith(".idx")) - Number(b.endsWith(".idx")))) {
      await linkFile(join(from, "objects", folder, name), join(to, "objects", folder, name)).catch(ignoreMissing);
    }
  }
  const alternates = readIfPresent(join(from, "objects/info/alternates"))?.split("\n").filter(Boolean) ?? [];
  const lines = alternates.map((path) => `${resolve(from, "objects", path)}\n`);
  if (lines.length > 0) replaceFile(join(to, "objects/info/alternates"), lines.join(""));
}

async function linkFile(from: string, to: string): Promise<void> {
  try {
    await link(from, to);
  } catch (error) {
    if (hasCode(error, "EEXIST") || existsSync(to)) return;
    const draft = join(dirname(to), "tmp_obj_towline");
    rmSync(draft, { force: true });
    await copyFile(from, draft);
    renameSync(draft, to);
  }
}

/** The user's `git gc` may take a file away at any time. The fetch that follows brings whatever was missed. */
function ignoreMissing(error: unknown): undefined {
  if (!hasCode(error, "ENOENT")) throw error;
  return undefined;
}
