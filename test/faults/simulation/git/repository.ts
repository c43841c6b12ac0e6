import { disk, entryAt, File, type Folder, put, remove, textAt } from "../machine/disk.ts";
import { wallClock } from "../world.ts";
import { ancestorsOf, objects, storeCommit, storeTree, type Tree, treeIdOf, treeOf } from "./objects.ts";

/** Refs, the index and checked-out files are on the simulated disk, where the product's own code reads and moves them. */
export class Repository {
  constructor(
    readonly gitDir: string,
    readonly checkout = "",
    private readonly indexFile = `${gitDir}/index`,
  ) {}

  static at(checkout: string, indexFile?: string) {
    return new Repository(`${checkout}/.git`, checkout, indexFile);
  }

  get exists() {
    return entryAt(`${this.gitDir}/HEAD`) !== undefined;
  }

  /** The ref that HEAD names, unless it is detached. */
  get branch() {
    return /^ref: (.*)/.exec(textAt(`${this.gitDir}/HEAD`) ?? "")?.[1];
  }

  ref(name: string) {
    return textAt(`${this.gitDir}/${(name === "HEAD" && this.branch) || name}`);
  }

  setRef(name: string, value: string) {
    if (entryAt(`${this.gitDir}/${name}`)) disk.removals++;
    put(`${this.gitDir}/${name}`, value);
  }

  refs(prefix = "refs"): [string, string][] {
    return [...((entryAt(`${this.gitDir}/${prefix}`) as Folder) ?? [])].flatMap(([name, entry]) =>
      entry instanceof File ? [[`${prefix}/${name}`, entry.bytes.toString()]] : this.refs(`${prefix}/${name}`),
    );
  }

  reachable() {
    return new Set(this.refs().flatMap(([, commit]) => [...ancestorsOf(commit)]));
  }

  resolve(revision: string) {
    const [, name, suffix] = /^(.*?)(\^.*)?$/.exec(revision);
    const isObject = objects.commits.has(name) || objects.trees.has(name);
    const id = isObject ? name : (this.ref(name) ?? this.ref(`refs/heads/${name}`) ?? this.ref(`refs/remotes/${name}`));
    if (!id || !suffix || suffix === "^{commit}") return id;
    return suffix === "^{tree}" ? treeIdOf(id) : objects.commits.get(id).parents[0];
  }

  get files(): Tree {
    const entries = [...((entryAt(this.checkout) as Folder) ?? [])];
    return new Map(entries.flatMap(([name, entry]) => (entry instanceof File ? [[name, entry.bytes.toString()]] : [])));
  }

  get index() {
    return treeOf(textAt(this.indexFile));
  }

  set index(tree: Tree) {
    put(this.indexFile, storeTree(tree));
  }

  checkOut(commit: string, branch?: string) {
    const tree = treeOf(commit);
    for (const name of this.index.keys()) if (!tree.has(name)) remove(`${this.checkout}/${name}`);
    for (const [name, text] of tree) put(`${this.checkout}/${name}`, text);
    this.index = tree;
    if (branch) this.setRef(`refs/heads/${branch}`, commit);
    put(`${this.gitDir}/HEAD`, branch ? `ref: refs/heads/${branch}` : commit);
  }

  commit(message: string) {
    const parents = [this.ref("HEAD") ?? []].flat();
    const commit = storeCommit(storeTree(this.index), parents, message, Math.floor(wallClock() / 1000));
    this.setRef(this.branch ?? "HEAD", commit);
    return commit;
  }
}
