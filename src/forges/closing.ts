import { asUnavailable, isUnavailable } from "../core/forge-error.ts";
import type { IssueRef } from "../core/issue.ts";
import { type Rest, repoPath } from "./rest.ts";
import { pullRequest } from "./shapes.ts";

const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:([\w.-]+\/[\w.-]+)?#|https?:\/\/\S+?\/([\w.-]+\/[\w.-]+)\/issues\/)(\d+)\b/gi;

/** Whether a text that was written in `repo` says that it closes the issue. */
export function saysCloses(text: string, repo: string, issue: IssueRef): boolean {
  return [...text.matchAll(CLOSES)].some(
    ([, short, linked, number]) =>
      (short ?? linked ?? repo).toLowerCase() === issue.repo && Number(number) === issue.number,
  );
}

export async function mergedCommit(rest: Rest, { repo, number }: IssueRef): Promise<string | null> {
  return (await rest.get(`${repoPath(repo)}/pulls/${number}`, pullRequest)).mergedCommit;
}

/** A merged pull request that says it closes an issue. */
export interface Claim extends IssueRef {
  mergedAt: string;
}

/**
 * The last merge before the closing is the fix, and a later one is more likely a backport. One from before a
 * reopening was not enough. Anyone can make a claim from a repository of their own, so those come last.
 */
export async function claimedCommit(
  rest: Rest,
  issue: IssueRef,
  claims: Claim[],
  { closedAt = "", reopenedAt = "" }: { closedAt?: string; reopenedAt?: string },
): Promise<string | null> {
  const time = (at: string): number => Date.parse(at) || 0;
  const isForeign = (claim: Claim): number => Number(claim.repo !== issue.repo);
  const isLate = (claim: Claim): number => Number(time(claim.mergedAt) > time(closedAt));
  const distance = (claim: Claim): number => Math.abs(time(claim.mergedAt) - time(closedAt));
  const [best] = claims
    .filter(({ mergedAt }) => time(mergedAt) > time(reopenedAt))
    .sort((a, b) => isForeign(a) - isForeign(b) || isLate(a) - isLate(b) || distance(a) - distance(b));
  const commit = best ? await mergedCommit(rest, best).catch(asUnavailable) : null;
  return isUnavailable(commit) ? null : commit;
}
