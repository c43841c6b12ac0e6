import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { CurrentCommits, Merge } from "../core/stack.ts";
import { effect } from "../system/effect.ts";
import { hashOf } from "../system/hash.ts";
import type { Git } from "./git.ts";
import { makeCommit, merge, scratchCommit } from "./merge.ts";

export interface JoinRequest {
  heads: readonly string[];
  message: string;
  current: CurrentCommits;
}

/** `heads` are those that the merge brings together, in order. */
export type Joined = { commit: string } | { conflict: Merge & { files: string[]; heads: string[] } };

const WIDEST = 64;

function joinRef(heads: readonly string[]): string {
  return `refs/towline/joins/${hashOf(heads.toSorted())}`;
}

/** The heads that no other one holds, in the order given. */
export async function independentHeads(git: Git, heads: readonly string[]): Promise<string[]> {
  const distinct = [...new Set(heads)];
  if (distinct.length < 2) return distinct;
  // `merge-base --independent` takes only arguments, and a plan may have more heads than fit in them.
  if (distinct.length > 1000) return withoutAncestors(git, distinct);
  const independent = new Set(await git.lines(["merge-base", "--independent", ...distinct]));
  return distinct.filter((head) => independent.has(head));
}

async function withoutAncestors(git: Git, heads: string[]): Promise<string[]> {
  const input = heads.map((head) => `${head}^@\n`).join("");
  const held = new Set((await git.text(["rev-list", "--stdin"], { input })).split("\n"));
  return heads.filter((head) => !held.has(head));
}

/**
 * Tasks that were restacked by a merge share their old parent as well as their new one. Git would blend the two into
 * a merge base that neither task ever stood on.
 */
export async function mergeOf(git: Git, ours: string, theirs: string, current: CurrentCommits): Promise<Merge> {
  const bases = (await git.ask(["merge-base", "--all", ours, theirs]))?.split("\n") ?? [];
  const live: string[] = [];
  for (const base of bases.length > 1 ? bases : [])
    if (current.commits().has(base) || (await git.isAncestor(base, current.base))) live.push(base);
  return { base: live.length === 1 ? (live[0] ?? null) : null, ours, theirs };
}

/**
 * One commit that holds all the heads. Tasks with the same needs share it, and share the resolution of its conflicts.
 *
 *     a ──┐
 *     b ──┼── join
 *     c ──┘
 */
export async function joinHeads(git: Git, { heads: given, message, current }: JoinRequest): Promise<Joined> {
  const heads = await independentHeads(git, given);
  const [first = "", ...others] = heads;
  if (others.length === 0) return { commit: first };
  const kept = await git.commitOf(joinRef(heads));
  if (kept) return { commit: kept };

  let ours = first;
  let parents = [first];
  for (const [index, theirs] of others.entries()) {
    const sides = await mergeOf(git, ours, theirs, current);
    const { tree, conflicts: files } = await merge(git, sides);
    if (files.length > 0) {
      const soFar = heads.slice(0, index + 2);
      const resolved = await git.commitOf(joinRef(soFar));
      if (!resolved) return { conflict: { ...sides, files, heads: soFar } };
      [ours, parents] = [resolved, [resolved]];
    } else {
      parents.push(theirs);
      const isLast = index === others.length - 1;
      // A commit's parents are arguments too, so a very wide join is made in layers.
      const endsLayer = parents.length === WIDEST;
      ours = await (isLast || endsLayer ? makeCommit(git, tree, parents, message) : scratchCommit(git, tree, parents));
      if (endsLayer) parents = [ours];
    }
  }
  await effect("restack.join", () => git.text(["update-ref", joinRef(heads), ours]));
  return { commit: ours };
}

/** Keeps a tree as the join of these heads, for every task that needs it. */
export async function keepJoin(git: Git, heads: readonly string[], tree: string, message: string): Promise<string> {
  const commit = await makeCommit(git, tree, heads, message);
  await effect("restack.keep-join", () => git.text(["update-ref", joinRef(heads), commit]));
  return commit;
}

/** The merge's tree with only its conflicts taken from `resolved`. Whatever else the worker changed is its task's own. */
export async function resolutionOf(git: Git, sides: Merge, resolved: string): Promise<string> {
  const { tree, conflicts } = await merge(git, sides);
  const file = join(git.cwd, `index-${randomBytes(6).toString("hex")}`);
  const index = git.with({ GIT_INDEX_FILE: file });
  const entriesOf = (of: string): Promise<string[]> =>
    git.records(["--literal-pathspecs", "ls-tree", "-r", "-z", of, "--", ...conflicts]);
  try {
    await index.text(["read-tree", tree]);
    const removals = (await entriesOf(tree)).map((entry) => entry.replace(/^\d+/, "0"));
    const input = [...removals, ...(await entriesOf(resolved))].map((entry) => `${entry}\0`).join("");
    await index.text(["update-index", "-z", "--index-info"], { input });
    return await index.text(["write-tree"]);
  } finally {
    rmSync(file, { force: true });
  }
}

/** An old join with each head's own changes since, which keeps what was resolved in it. Undefined if they conflict. */
export async function carryJoin(
  git: Git,
  old: string,
  moves: readonly { from: string; to: string }[],
): Promise<string | undefined> {
  let ours = old;
  for (const { from, to } of moves) {
    const { tree, conflicts } = await merge(git, { base: from, ours, theirs: to });
    if (conflicts.length > 0) return undefined;
    ours = tree;
  }
  return ours;
}
