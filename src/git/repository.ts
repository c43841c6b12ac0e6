import { basename, dirname } from "node:path";
import type { Environment } from "../core/plan.ts";
import { realPath } from "../system/home.ts";
import { Git, GitError } from "./git.ts";
import { passiveStatus } from "./status.ts";

/** The user's repository, as seen from one of its checkouts. Everything here only reads. */
export interface Repository {
  git: Git;
  checkout: string;
  /** The main checkout. */
  root: string;
  gitDir: string;
  name: string;
}

export interface Revision {
  name: string;
  commit: string;
}

const USUAL_BRANCHES = ["main", "master", "trunk", "develop"];

export async function findRepository(folder: string, env: Environment): Promise<Repository | undefined> {
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  const result = await new Git(folder, env).run(args);
  if (/not a git repository|must be run in a work tree/.test(result.stderr)) return undefined;
  if (result.code !== 0) throw new GitError(args, result);
  const [checkout = "", gitDir = ""] = result.stdout.trimEnd().split("\n").map(realPath);
  const root = basename(gitDir) === ".git" ? dirname(gitDir) : checkout;
  const name = basename(root)
    .replace(/[^\p{L}\p{N}_.-]+/gu, "-")
    .replace(/^[.-]+|[.-]+$/g, "")
    .slice(0, 40);
  return { git: new Git(checkout, env), checkout, root, gitDir, name: name || "project" };
}

export async function currentBranch({ git }: Repository): Promise<string | undefined> {
  return (await git.ask(["symbolic-ref", "--quiet", "HEAD"]))?.replace("refs/heads/", "");
}

/** A local branch first, so that a tag of the same name does not win; then a remote's, then any revision. */
export async function resolveBase({ git }: Repository, name: string): Promise<Revision | undefined> {
  for (const revision of [`refs/heads/${name}`, `refs/remotes/origin/${name}`, name]) {
    const commit = await git.commitOf(revision);
    if (commit) return { name, commit };
  }
  return undefined;
}

/** The branch that the remote names; with none, one of a usual name, else the one that is checked out. */
export async function defaultBase(repository: Repository): Promise<Revision | undefined> {
  const { git } = repository;
  const [remoteHeads, branches, configured, current] = await Promise.all([
    git.lines(["for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD"]),
    git.lines(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]),
    git.ask(["config", "init.defaultBranch"]),
    currentBranch(repository),
  ]);
  const remoteHead = remoteHeads.find((ref) => ref.startsWith("refs/remotes/origin/")) ?? remoteHeads[0];
  const own = branches.filter((branch) => !branch.startsWith("towline/"));
  const name =
    remoteHead?.replace(/^refs\/remotes\/[^/]+\//, "") ||
    [configured, ...USUAL_BRANCHES, current].find((branch) => branch !== undefined && own.includes(branch));
  return resolveBase(repository, name ?? (own.length === 1 ? own.join() : "HEAD"));
}

export async function uncommittedFiles({ git }: Repository): Promise<string[]> {
  const { changed, untracked } = await passiveStatus(git, { folders: true });
  return [...changed, ...untracked];
}

/** How far a branch is behind its remote, as of the last fetch. */
export async function lagBehindRemote(
  { git }: Repository,
  base: Revision,
): Promise<{ remote: string; commits: number } | undefined> {
  const upstream = await git.text(["for-each-ref", "--format=%(upstream:short)", `refs/heads/${base.name}`]);
  const remote = upstream || `origin/${base.name}`;
  const tip = await git.commitOf(remote);
  const commits = tip ? Number(await git.text(["rev-list", "--count", `${base.commit}..${tip}`])) : 0;
  return commits > 0 ? { remote, commits } : undefined;
}
