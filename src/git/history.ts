import { createHash } from "node:crypto";
import type { Changes } from "../core/task.ts";
import type { Git } from "./git.ts";

const LISTED_FILES = 100;
const PLAIN_DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color"];

export async function changesBetween(
  git: Git,
  parent: string,
  head: string,
): Promise<{ changes: Changes; paths: string[] }> {
  const records = await git.records(["diff-tree", "-r", "-z", "--raw", "--numstat", "--no-renames", parent, head]);
  // Each file has two records, its status and its path, and after all those a third with its counts.
  const total = records.length / 3;
  const paths = records.slice(0, 2 * total).filter((_, index) => index % 2 === 1);
  const files = paths.slice(0, LISTED_FILES).map((path, at) => `${records[2 * at]?.at(-1)} ${path}`);
  const sum = (column: number): number =>
    records.slice(2 * total).reduce((lines, counts) => lines + (Number(counts.split("\t")[column]) || 0), 0);
  return { changes: { files, total, lines: { added: sum(0), removed: sum(1) } }, paths };
}

export async function countFiles(git: Git, commit: string): Promise<number> {
  return (await git.records(["ls-tree", "-r", "-z", "--name-only", commit])).length;
}

export function treesOf(git: Git, ...commits: string[]): Promise<string[]> {
  return git.lines(["rev-parse", ...commits.map((commit) => `${commit}^{tree}`)]);
}

export function treeOf(git: Git, commit: string): Promise<string> {
  return git.text(["rev-parse", `${commit}^{tree}`]);
}

/** Undefined for histories that have nothing in common. */
export function mergeBase(git: Git, one: string, other: string): Promise<string | undefined> {
  return git.ask(["merge-base", one, other]);
}

export async function mentions(git: Git, commit: string, pattern: RegExp): Promise<boolean> {
  return (await git.ask(["grep", "--quiet", "-I", "-E", pattern.source, commit, "--"])) !== undefined;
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
  // The prefixes are named, since the user's config may change them.
  const form = stat ? ["--stat"] : ["--src-prefix=a/", "--dst-prefix=b/"];
  await git.text(["-c", "core.quotePath=false", ...PLAIN_DIFF, ...form, parent, head], { consume });
  return { text: Buffer.concat(kept).subarray(0, limit).toString(), cut: size > limit };
}

/** Follows a link within the commit, as from `CLAUDE.md` to `AGENTS.md`. */
export async function fileAt(git: Git, commit: string, path: string): Promise<string | undefined> {
  const reply = await git.text(["cat-file", "--batch", "--follow-symlinks"], { input: `${commit}:${path}\n` });
  return /^\w+ blob \d+\n/.test(reply) ? reply.slice(reply.indexOf("\n") + 1) : undefined;
}

export async function holdsAll(git: Git, commit: string, ancestors: readonly string[]): Promise<boolean> {
  for (const ancestor of ancestors) if (!(await git.isAncestor(ancestor, commit))) return false;
  return true;
}

const TEMPLATE = /^((\.github|\.gitea|docs)\/)?pull_request_template(\.md|\.txt)?$/i;

/** The repository's own text for a new pull request, from where the forges look for one. */
export async function pullRequestTemplate(git: Git, commit: string): Promise<string> {
  const paths = await git.records(["ls-tree", "-z", "--name-only", commit, "--", ".", ".github/", ".gitea/", "docs/"]);
  const [path] = paths
    .filter((each) => TEMPLATE.test(each))
    .sort((a, b) => Number(b[0] === ".") - Number(a[0] === "."));
  return (path && (await fileAt(git, commit, path))) || "";
}

export async function hasWorkflows(git: Git, commit: string): Promise<boolean> {
  return (await git.text(["ls-tree", "--name-only", commit, "--", ".github/workflows", ".gitea/workflows"])) !== "";
}

/** For a commit that the repository may never have seen. */
export async function holdsCommit(git: Git, tip: string, commit: string): Promise<boolean> {
  return (await git.commitOf(commit)) !== undefined && git.isAncestor(commit, tip);
}
