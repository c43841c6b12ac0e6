import type { Proof } from "../core/landing.ts";
import type { Git } from "./git.ts";
import { changesBetween, mergeBase, treeOf } from "./history.ts";
import { merge } from "./merge.ts";

export interface Claim {
  /** Where the base is now. */
  tip: string;
  parent: string;
  head: string;
  /** Where its parents landed. Null while one has not, and the work of the whole stack must then be found. */
  after: readonly string[] | null;
  /** Where it was found before. */
  known: string | null;
}

interface Change {
  from: string;
  to: string;
  paths: string[];
}

/** How many of the base's commits are tried. A landing beyond them is still found if the tip shows it. */
const MOST_COMMITS = 40;

/** How a commit stands to a change: it holds all of it, lacks some, or has other changes to the same lines. */
export async function compareWith(
  git: Git,
  commit: string,
  { from, to }: Change,
): Promise<"holds" | "lacks" | "differs"> {
  const [{ tree, conflicts }, own] = await Promise.all([
    merge(git, { base: from, ours: commit, theirs: to }),
    treeOf(git, commit),
  ]);
  return conflicts.length > 0 ? "differs" : tree === own ? "holds" : "lacks";
}

export async function holdsNoneOf(git: Git, commit: string, change: Change): Promise<boolean> {
  return (await compareWith(git, commit, { ...change, from: change.to, to: change.from })) === "holds";
}

/** Git takes another's new file for the task's, renamed, when the two are alike. That is no sign of the task. */
async function showsNoSignOf(git: Git, commit: string, { from, to, paths }: Change): Promise<boolean> {
  const { tree, conflicts } = await merge(git, { base: to, ours: commit, theirs: from });
  return !conflicts.some((path) => paths.includes(path)) && tree === (await treeOf(git, commit));
}

/** The commits in the range that change one of the files, oldest first. */
async function touching(git: Git, range: readonly string[], { paths }: Change, walk: string): Promise<string[]> {
  const named = paths.some((path) => path.includes("\n")) ? [] : paths;
  const input = `${[...range, "--", ...named].join("\n")}\n`;
  const found = await git.text(["--literal-pathspecs", "rev-list", "--reverse", "--topo-order", walk, "--stdin"], {
    input,
  });
  return found.split("\n").filter(Boolean);
}

/**
 * Whether the base holds a task's work, however it was merged. After a squash or a rebase its head is no ancestor, and
 * after a revert it still is, so the content decides. It is looked for in the base's history, since later commits may
 * have changed the same lines.
 */
export async function proveLanding(git: Git, claim: Claim): Promise<Proof> {
  const { tip, parent, head, after, known } = claim;
  const fork = await mergeBase(git, tip, head);
  if (!fork) return { state: "absent" };
  const stands = known !== null && (await git.isAncestor(known, tip));
  const from = after || fork === head || stands ? parent : fork;
  const change = { from, to: head, paths: (await changesBetween(git, from, head)).paths };
  const arrival = stands ? known : fork === head ? head : undefined;
  if (change.paths.length === 0)
    return arrival || after ? { state: "landed", commit: arrival ?? tip } : { state: "absent" };
  if (arrival) return sinceArrival(git, tip, change, arrival, stands);

  // Before its parents had landed, a task that undoes some of their work would seem to have landed too.
  const candidates = await touching(
    git,
    [tip, `^${fork}`, ...(after ?? []).map((commit) => `^${commit}^@`)],
    change,
    "--first-parent",
  );
  if (candidates.length === 0) return { state: "absent" };
  for (const commit of new Set([...candidates.slice(0, MOST_COMMITS), tip]))
    if ((await compareWith(git, commit, change)) === "holds") return sinceArrival(git, tip, change, commit, false);
  // A part of the stack in the base casts no doubt on a task whose own files are untouched.
  const own =
    from === parent ? change : { from: parent, to: head, paths: (await changesBetween(git, parent, head)).paths };
  const isTouched = own === change || (await touching(git, [tip, `^${fork}`], own, "--first-parent")).length > 0;
  return { state: isTouched && !(await showsNoSignOf(git, tip, own)) ? "unknown" : "absent" };
}

async function sinceArrival(git: Git, tip: string, change: Change, commit: string, wasProved: boolean): Promise<Proof> {
  const later = await touching(git, [tip, `^${commit}`], change, "--ancestry-path");
  const now = later.length === 0 && wasProved ? "holds" : await compareWith(git, tip, change);
  if (now === "holds") return { state: "landed", commit: wasProved ? commit : await firstHolding(git, tip, commit) };
  for (const each of new Set([tip, ...later.slice(-MOST_COMMITS).reverse()])) {
    if (await holdsNoneOf(git, each, change)) return { state: "reverted" };
    if ((await compareWith(git, each, change)) === "holds") break;
  }
  // Later work on its lines is no doubt about it. A part that was taken out again may be half a revert.
  if (now === "lacks" && !wasProved) return { state: "unknown" };
  return { state: "landed", commit: wasProved ? commit : await firstHolding(git, tip, commit) };
}

/** The first of the base's own commits that has `commit` in its history: itself, or the merge that brought it in. */
async function firstHolding(git: Git, tip: string, commit: string): Promise<string> {
  const lines = await git.lines(["rev-list", "--parents", "--ancestry-path", `${commit}..${tip}`]);
  const firstParents = new Map(lines.map((line) => line.split(" ")).map(([own, first]) => [own, first]));
  let found = tip;
  for (
    let first = firstParents.get(found);
    first === commit || firstParents.has(first);
    first = firstParents.get(found)
  )
    found = first ?? found;
  return found;
}
