import * as z from "zod/mini";
import { asUnavailable, isUnavailable } from "../../core/forge-error.ts";
import type { IssueRef } from "../../core/issue.ts";
import { claimedCommit, mergedCommit, saysCloses } from "../closing.ts";
import { issuePath, maybe, type Rest, repoPath } from "../rest.ts";
import * as shapes from "../shapes.ts";

const { text } = shapes;
const source = z.object({
  number: z.number(),
  repository: z.object({ full_name: z.string() }),
  pull_request: z.object({ merged_at: z.string() }),
});
const event = z.object({
  type: text,
  created_at: text,
  ref_action: text,
  ref_commit_sha: text,
  ref_issue: maybe(source),
});
const commit = z.object({ commit: z.object({ message: text }) });

/** Gitea's closing event names no cause, so it is found among the references. */
export async function closingCommit(rest: Rest, ref: IssueRef): Promise<string | null> {
  const issue = await rest.get(issuePath(ref), shapes.issue);
  if (issue.state === "open") return null;
  if (issue.isPullRequest) return mergedCommit(rest, issue);
  const events = await rest.list(`${issuePath(issue)}/timeline`, event);
  const closed = events.findLastIndex(({ type }) => type === "close");
  const reopened = events.findLastIndex(({ type }) => type === "reopen");
  const claims = events.flatMap(({ ref_action, ref_issue: by }) =>
    by && ref_action === "closes"
      ? [{ repo: by.repository.full_name.toLowerCase(), number: by.number, mergedAt: by.pull_request.merged_at }]
      : [],
  );
  const times = { closedAt: events[closed]?.created_at, reopenedAt: events[reopened]?.created_at };
  const claimed = await claimedCommit(rest, issue, claims, times);
  // A commit that closes an issue leaves its reference just before the closing.
  const sha = events[closed - 1]?.ref_commit_sha;
  if (claimed || !sha) return claimed;
  const read = await rest.get(`${repoPath(issue.repo)}/git/commits/${sha}`, commit).catch(asUnavailable);
  return !isUnavailable(read) && saysCloses(read.commit.message, issue.repo, issue) ? sha : null;
}
