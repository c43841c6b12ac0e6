import type { SettingFlags } from "../../core/definition.ts";
import type { ForgeLink, PullRequests } from "../../core/delivery.ts";
import { messageOf, TowlineError } from "../../core/errors.ts";
import { ForgeError, isUnavailable } from "../../core/forge-error.ts";
import { listOf, oneLine, shellWord, shortCommit } from "../../core/text.ts";
import { Git } from "../../git/git.ts";
import { holdsCommit } from "../../git/history.ts";
import { fetchedRef } from "../../git/remote.ts";
import type { Repository } from "../../git/repository.ts";
import { parseBoard } from "../../intake/tracker/selection.ts";
import { hasPushed } from "../../store/deliveries.ts";
import { basesOf } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { tasksOfPlan } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import type { OpenedForge } from "../forge.ts";
import { openLink, requireTokenFor, withCommits } from "../forge.ts";
import type { Pin } from "./bases.ts";
import { pinBase } from "./bases.ts";

/** How a plan's flags and settings have a base's work published. */
export function withPublishing(link: ForgeLink, flags: SettingFlags, pullRequests: PullRequests): ForgeLink {
  const { pr, board, boardStatus: status } = flags;
  return {
    ...link,
    pullRequests: pr ? pullRequests : null,
    board: pr && board && status ? { ...parseBoard(board), status } : null,
  };
}

function isOutage(error: unknown): boolean {
  return error instanceof ForgeError && (error.kind === "outage" || error.kind === "rate-limit");
}

/** The base as the forge has it now. While that cannot be reached, as it was last fetched, so that local work can begin. */
export async function pinRemoteBase(
  repository: Repository,
  opened: OpenedForge,
  wanted: string | null,
  { dryRun = false } = {},
): Promise<Pin> {
  const { link, forge } = opened;
  const { git } = repository;
  if (!dryRun) requireTokenFor(opened, "Opening pull requests");
  const about = await forge.repository().catch((error: unknown) => {
    if (!isOutage(error)) throw error;
  });
  const name =
    wanted?.replace(`${link.remote}/`, "") ?? (about?.defaultBranch || (await pinBase(repository, null)).name);
  try {
    const commit = await (await opened.remote()).tip(git, name);
    if (commit) return { name, commit, repository, forge: link };
    const message = `${link.repo} has no branch "${oneLine(name, 120)}", and a pull request needs one as its base.`;
    throw new TowlineError(
      "bad_base",
      message,
      `git -C ${shellWord(repository.checkout)} push ${shellWord(link.remote)} ${shellWord(name)}`,
    );
  } catch (error) {
    if (!dryRun && !isOutage(error)) throw error;
    const refs = [
      fetchedRef(link, name),
      `refs/remotes/${link.remote}/${name}`,
      ...(dryRun ? [`refs/heads/${name}`] : []),
    ];
    const commit = (await Promise.all(refs.map((ref) => git.commitOf(ref)))).find(Boolean);
    if (!commit) throw error;
    return { name, commit, repository, forge: link, stale: messageOf(error) };
  }
}

/** Whether the base has the commit in its history. */
export async function holdsInBase(context: Context, opened: OpenedForge, pin: Pin, commit: string): Promise<boolean> {
  const git = Git.atGitDir(pin.repository.gitDir, context.environment());
  if (await git.commitOf(pin.commit)) return holdsCommit(git, pin.commit, commit);
  return withCommits([git, git], await opened.remote(), [pin.commit], (scratch) =>
    holdsCommit(scratch, pin.commit, commit),
  );
}

/** Throws where publishing a plan that has begun would send more than its tasks, or change how it is published. */
export async function refuseUnpublishable(context: Context, plan: string, pins: readonly Pin[]): Promise<void> {
  const { store } = context;
  for (const base of basesOf(store, plan)) {
    const { gitDir, root } = projects.get(store, base.project);
    const pin = pins.find(({ name, repository }) => name === base.name && repository.gitDir === gitDir);
    const [was, is] = [base.forge, pin?.forge];
    if (
      was &&
      hasPushed(store, base.id) &&
      pin &&
      (was.pullRequests !== is?.pullRequests || was.repo !== is.repo || was.push.repo !== is.push.repo)
    ) {
      const message = `${plan} has pull requests on ${was.repo} (pullRequests: ${was.pullRequests}), and that cannot change. Put the settings back, or resume it as it is stored.`;
      throw new TowlineError("task_started", message, `towline plan start ${plan}`);
    }
    if (!pin || !is?.pullRequests || was?.pullRequests || !tasksOfPlan(store, plan).some(({ parent }) => parent))
      continue;
    if (await holdsInBase(context, await openLink(context, { root, gitDir }, is), pin, base.commit)) continue;
    const message = `The tasks are built on ${shortCommit(base.commit)}, which ${base.name} on ${is.repo} does not have, so their pull requests would show your other commits too. Push those first.`;
    throw new TowlineError(
      "refused",
      message,
      `git -C ${shellWord(root)} push ${shellWord(is.remote)} ${shellWord(base.name)}`,
    );
  }
}

/** A wrong status would otherwise be found only after the first task has been paid for. */
export async function checkBoard({ link: { board }, forge }: OpenedForge): Promise<void> {
  if (!board) return;
  const statuses = await forge.boardStatuses(board);
  if (isUnavailable(statuses))
    throw new TowlineError("not_found", `Cannot read the board: ${statuses.unavailable}`, "towline doctor");
  if (statuses.includes(board.status)) return;
  const known =
    listOf(
      statuses.map((status) => `"${oneLine(status, 60)}"`),
      20,
    ) || "none";
  throw new TowlineError(
    "usage",
    `The board has no status "${oneLine(board.status, 60)}". It has ${known}.`,
    "towline run --help",
  );
}
