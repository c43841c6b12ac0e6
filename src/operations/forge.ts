import type { ForgeLink } from "../core/delivery.ts";
import { tokenAdvice } from "../core/delivery.ts";
import { TowlineError } from "../core/errors.ts";
import type { ForgeAddress } from "../core/forge.ts";
import type { Project } from "../core/plan.ts";
import { shellWord } from "../core/text.ts";
import { detectForge, parseRemote } from "../forges/detect.ts";
import type { Forge } from "../forges/forge.ts";
import { findToken } from "../forges/token.ts";
import { Git } from "../git/git.ts";
import { Remote, remotesOf } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";
import { withScratch } from "../git/scratch.ts";
import type { Context } from "./context.ts";

/** A forge, for a command to read. */
export interface OpenedForge {
  link: ForgeLink;
  forge: Forge;
  hasToken: boolean;
  /** The repository that has the base. With `pushes`, the one that gets the branches. */
  remote(options?: { pushes: boolean }): Promise<Remote>;
}

type Place = Pick<Project, "root" | "gitDir">;

export async function openLink(
  context: Context,
  { root, gitDir }: Place,
  link: ForgeLink,
  signal?: AbortSignal,
): Promise<OpenedForge> {
  const token = await findToken(link, context.variables);
  const repository = Git.atGitDir(gitDir, context.environment());
  return {
    link,
    forge: (await import("../forges/open.ts")).openForge(link, token, undefined, signal),
    hasToken: token !== null,
    remote: ({ pushes } = { pushes: false }) =>
      Remote.of(repository, root, { name: pushes ? link.push.remote : link.remote, pushes, api: link.url, token }),
  };
}

/** In a fork's clone the issues and the base are `upstream`'s, and branches go to `origin`. */
export async function detectLink({ git }: Repository, setting: Partial<ForgeAddress>): Promise<ForgeLink | undefined> {
  const [remotes, pushDefault] = await Promise.all([remotesOf(git), git.ask(["config", "remote.pushDefault"])]);
  const names = [...new Set(["upstream", "origin", ...remotes.keys()])].filter((name) => remotes.has(name));
  const urlOf = (name: string | undefined): string | null => remotes.get(name ?? "")?.url ?? null;
  const repoOf = (url: string | null | undefined): string | undefined =>
    url ? parseRemote(url)?.repo.toLowerCase() : undefined;
  const wanted = setting.repo?.toLowerCase();
  const own = [pushDefault, "origin", ...names].find((name) => remotes.has(name ?? ""));
  const named = names.find((name) => (wanted ? repoOf(urlOf(name)) === wanted : detectForge(urlOf(name), setting)));
  const address = detectForge(urlOf(named ?? own), setting);
  if (!address) return undefined;
  const pushRepo = repoOf(remotes.get(own ?? "")?.pushUrl) ?? address.repo;
  const remote = named ?? (own && pushRepo === address.repo ? own : cloneUrlOf(address));
  return { ...address, remote, push: { remote: own ?? remote, repo: pushRepo }, pullRequests: null, board: null };
}

function cloneUrlOf({ url, repo }: ForgeAddress): string {
  return `${url.replace(/\/api\/v\d$/, "").replace(/^https:\/\/api\./, "https://")}/${repo}.git`;
}

export async function requireLink(repository: Repository, setting: Partial<ForgeAddress>): Promise<ForgeLink> {
  const link = await detectLink(repository, setting);
  if (link) return link;
  throw new TowlineError(
    "no_forge",
    `No remote of ${repository.root} is on github.com. For another server, write this in towline.yaml:\n` +
      "  forge: { kind: github or gitea, url: <the API's root>, repo: owner/name }",
    `git -C ${shellWord(repository.root)} remote -v`,
  );
}

export function requireTokenFor({ link, hasToken }: OpenedForge, what: string): void {
  if (!hasToken)
    throw new TowlineError(
      "no_forge",
      `${what} needs a token for ${link.repo}: ${tokenAdvice(link)}.`,
      "towline doctor",
    );
}

/** Lends a git that has these commits of the forge's, and leaves nothing in the user's repository. */
export function withCommits<Result>(
  repositories: readonly [Git, Git],
  remote: Remote,
  commits: readonly string[],
  use: (git: Git) => Promise<Result>,
): Promise<Result> {
  return withScratch(...repositories, async (git) => {
    for (const commit of commits) await remote.fetch(git, commit);
    return use(git);
  });
}
