import { createHash } from "node:crypto";
import { perSeed } from "../world.ts";

/** A file's text by its name. There are no folders. */
export type Tree = Map<string, string>;

interface Commit {
  tree: string;
  parents: string[];
  /** With the commit itself. */
  ancestors: Set<string>;
}

/** All repositories share these, and differ by their refs. */
export const objects = perSeed(() => ({
  blobs: new Map<string, string>(),
  trees: new Map<string, Tree>(),
  commits: new Map<string, Commit>(),
}));

const idOf = (value: unknown) => createHash("sha1").update(JSON.stringify(value)).digest("hex");

export function storeBlob(text: string) {
  const id = idOf(text);
  objects.blobs.set(id, text);
  return id;
}

export function storeTree(tree: Tree) {
  const sorted = [...tree].sort(([one], [other]) => (one < other ? -1 : 1));
  const id = idOf(sorted);
  objects.trees.set(id, new Map(sorted));
  return id;
}

export function storeCommit(tree: string, parents: string[], message: string, date: unknown) {
  const id = idOf([tree, parents, message, date]);
  const ancestors = new Set([id, ...parents.flatMap((parent) => [...ancestorsOf(parent)])]);
  objects.commits.set(id, { tree, parents, ancestors });
  return id;
}

export const ancestorsOf = (commit: string) => objects.commits.get(commit).ancestors;
export const treeIdOf = (id: string) => objects.commits.get(id)?.tree ?? id;
export const treeOf = (id: string | undefined): Tree => (id ? objects.trees.get(treeIdOf(id)) : new Map());

export function independent(commits: string[]) {
  const all = [...new Set(commits)];
  return all.filter((commit) => !all.some((other) => other !== commit && ancestorsOf(other).has(commit)));
}

export const mergeBases = (one: string, other: string) =>
  independent([...ancestorsOf(one)].filter((commit) => ancestorsOf(other).has(commit)));

export const differences = (from: Tree, to: Tree) =>
  [...new Set([...from.keys(), ...to.keys()])].filter((name) => from.get(name) !== to.get(name)).sort();

/** No file ever has two texts, so nothing conflicts. Several bases are merged into one first, as git does. */
export function mergedTree(ours: string, theirs: string): Tree {
  const [first, second] = mergeBases(ours, theirs);
  const base = second ? mergedTree(first, second) : treeOf(first);
  const [merged, other] = [new Map(treeOf(ours)), treeOf(theirs)];
  for (const name of differences(base, other)) {
    if (other.has(name)) merged.set(name, other.get(name));
    else merged.delete(name);
  }
  return merged;
}
