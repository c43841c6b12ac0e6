import type { Merge } from "../core/stack.ts";
import type { Git } from "./git.ts";
import { treeOf } from "./history.ts";
import { keep, makeCommit, merge } from "./merge.ts";

export interface Restack {
  head: string;
  /** The recorded fork point. Git's own merge base is wrong once the parent has been squashed or rewritten. */
  from: string;
  onto: string;
  mode: "merge" | "rebase";
  /** For the merge commit. */
  message: string;
  /** For the one commit that takes the place of those that cannot be replayed. */
  title: string;
}

export type Restacked = { head: string } | { conflict: Merge & { files: string[] } };

/**
 * Moves a task's own changes onto a new parent, with no checkout.
 *
 *     merge:  from ── head ──┬── new         rebase:  onto ── head'
 *                     onto ──┘
 */
export async function restack(git: Git, request: Restack): Promise<Restacked> {
  const { head, from, onto } = request;
  if (head === from) return { head: onto };
  if (from === onto) return { head };
  const sides = { base: from, ours: head, theirs: onto };
  const { tree, conflicts: files } = await merge(git, sides);
  if (files.length > 0) return { conflict: { ...sides, files } };
  // A person may have merged it already.
  if (tree === (await treeOf(git, head)) && (await git.isAncestor(onto, head))) return { head };
  if (request.mode === "merge")
    return { head: await keep(git, await makeCommit(git, tree, [head, onto], request.message)) };
  const replayed = await replay(git, request);
  const isRight = replayed !== undefined && (await treeOf(git, replayed)) === tree;
  return { head: await keep(git, isRight ? replayed : await makeCommit(git, tree, [onto], request.title)) };
}

/** Each commit anew, with its author and message. Undefined when one is a merge, or conflicts by itself. */
async function replay(git: Git, { head, from, onto }: Restack): Promise<string | undefined> {
  const format = "--format=%H%x00%P%x00%an%x00%ae%x00%aI%x00%B";
  const fields = (
    await git.text(["log", "-z", "--reverse", "--no-show-signature", format, `${from}..${head}`, "--"])
  ).split("\0");
  let ours = onto;
  for (let at = 0; at + 6 <= fields.length; at += 6) {
    const [theirs = "", base = "", name = "", email = "", date = "", message = ""] = fields.slice(at, at + 6);
    if (base === "" || base.includes(" ")) return undefined;
    const { tree, conflicts } = await merge(git, { base, ours, theirs });
    if (conflicts.length > 0) return undefined;
    if (tree === (await treeOf(git, ours))) continue;
    const author = git.with({ GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date });
    ours = await makeCommit(author, tree, [ours], message);
  }
  return ours;
}
