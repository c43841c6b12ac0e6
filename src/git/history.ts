import { createHash } from "node:crypto";
import type { Changes } from "../core/task.ts";
import { hashOf } from "../system/hash.ts";
import { type Git, GitError, splitRecords } from "./git.ts";
import { signsCommits } from "./readiness.ts";

const LISTED_FILES = 100;
const PLAIN_DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color"];

export async function changesBetween(git: Git, parent: string, head: string): Promise<Changes> {
  const records = await git.records(["diff-tree", "-r", "-z", "--name-status", "--no-renames", parent, head]);
  const total = records.length / 2;
  const files = Array.from(
    { length: Math.min(total, LISTED_FILES) },
    (_, at) => `${records[2 * at]} ${records[2 * at + 1]}`,
  );
  return { files, total };
}

export async function diffHash(git: Git, parent: string, head: string): Promise<string> {
  const hash = createHash("sha256");
  await git.text([...PLAIN_DIFF, "--binary", parent, head], { consume: (bytes) => hash.update(bytes) });
  return hash.digest("hex");
}

/** The first `limit` bytes of the patch, or of its summary. */
export async function readDiff(
  git: Git,
  parent: string,
  head: string,
  { stat, limit }: { stat: boolean; limit: number },
): Promise<{ text: string; cut: boolean }> {
  const kept: Buffer[] = [];
  let size = 0;
  const consume = (bytes: Buffer): void => {
    if (size < limit) kept.push(bytes);
    size += bytes.length;
  };
  await git.text(["-c", "core.quotePath=false", ...PLAIN_DIFF, ...(stat ? ["--stat"] : []), parent, head], { consume });
  return { text: Buffer.concat(kept).subarray(0, limit).toString(), cut: size > limit };
}

/** Follows a link within the commit, as from `CLAUDE.md` to `AGENTS.md`. */
export async function fileAt(git: Git, commit: string, path: string): Promise<string | undefined> {
  const { stdout } = await git.run(["cat-file", "--batch", "--follow-symlinks"], { input: `${commit}:${path}\n` });
  return /^\w+ blob \d+\n/.test(stdout) ? stdout.slice(stdout.indexOf("\n") + 1, -1) : undefined;
}

/** The lines of these files that are still conflict markers. */
export async function conflictMarkers(git: Git, commit: string, files: readonly string[]): Promise<string | undefined> {
  const found = await git.ask([
    "--literal-pathspecs",
    "grep",
    "-n",
    "-I",
    "-E",
    "^(<{7}|>{7}) ",
    commit,
    "--",
    ...files,
  ]);
  return found?.replaceAll(`${commit}:`, "");
}

async function mergeTree(git: Git, ours: string, theirs: string): Promise<{ tree: string; conflicts: string[] }> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const result = await git.run(args);
  const [tree, ...conflicts] = splitRecords(result.stdout);
  // Exit code 1 means a conflict, or a bad commit when no tree is printed.
  if (!tree || result.code > 1) throw new GitError(args, result);
  return { tree, conflicts };
}

/** Whether `base` holds the work of `head`, merged or squashed. */
export async function holdsWork(git: Git, base: string, head: string): Promise<boolean> {
  if (await git.isAncestor(head, base)) return true;
  const { tree, conflicts } = await mergeTree(git, base, head);
  return conflicts.length === 0 && tree === (await git.text(["rev-parse", `${base}^{tree}`]));
}

/**
 * One commit that holds all the heads. Tasks with the same needs share it. With `conflicts`, its tree has markers.
 *
 *     a ──┐
 *     b ──┼── join
 *     c ──┘
 */
export async function joinHeads(
  git: Git,
  heads: readonly string[],
  message: string,
): Promise<{ commit: string; conflicts: string[] }> {
  const independent = await git.lines(["merge-base", "--independent", ...heads]);
  const [first = "", ...others] = [...new Set(heads)].filter((head) => independent.includes(head));
  if (others.length === 0) return { commit: first, conflicts: [] };
  const ref = `refs/towline/joins/${hashOf(independent.toSorted())}`;
  const kept = await git.commitOf(ref);
  if (kept) return { commit: kept, conflicts: [] };

  const signing = (await signsCommits(git)) ? ["-S"] : [];
  const conflicts = new Set<string>();
  let commit = first;
  for (const [index, head] of others.entries()) {
    const merged = await mergeTree(git, commit, head);
    for (const file of merged.conflicts) conflicts.add(file);
    const parents = [first, ...others.slice(0, index + 1)].flatMap((parent) => ["-p", parent]);
    commit = await git.text([
      "commit-tree",
      ...(index === others.length - 1 ? signing : []),
      ...parents,
      "-m",
      message,
      merged.tree,
    ]);
  }
  await git.text(["update-ref", conflicts.size > 0 ? `refs/towline/conflicted-joins/${commit}` : ref, commit]);
  return { commit, conflicts: [...conflicts] };
}
