import * as z from "zod/mini";
import { ForgeError } from "../../core/forge-error.ts";
import type { IssueRef } from "../../core/issue.ts";
import { claimedCommit, mergedCommit, saysCloses } from "../closing.ts";
import { issuePath, maybe, splitRepo } from "../rest.ts";
import { issue as issueShape, mapped, repoOfLink, text } from "../shapes.ts";
import { type Client, inRepository } from "./client.ts";

const CLOSER = inRepository(
  `issueOrPullRequest(number: $number) {
    ... on PullRequest { mergeCommit { oid } }
    ... on Issue { closed timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent {
      closer { ... on Commit { oid } ... on PullRequest { mergeCommit { oid } } }
    } } } }
  }`,
  "$number: Int!",
);
const closer = z.object({ oid: maybe(z.string()), mergeCommit: maybe(z.object({ oid: z.string() })) });
const closable = z.extend(closer, {
  closed: maybe(z.boolean()),
  timelineItems: maybe(z.object({ nodes: z.array(z.object({ closer: maybe(closer) })) })),
});
const linkedCommit = mapped(z.object({ repository: z.object({ issueOrPullRequest: closable }) }), ({ repository }) => {
  const found = repository.issueOrPullRequest;
  // An issue that was reopened keeps its old event.
  const by = found.closed ? found.timelineItems?.nodes[0]?.closer : found;
  return by?.mergeCommit?.oid ?? by?.oid ?? null;
});

const source = z.object({
  number: z.number(),
  html_url: z.string(),
  body: text,
  pull_request: z.object({ merged_at: z.string() }),
});
const event = z.object({ event: text, created_at: text, commit_id: text, source: maybe(z.object({ issue: source })) });

export async function closingCommit({ rest, graphql }: Client, ref: IssueRef): Promise<string | null> {
  const issue = await rest.get(issuePath(ref), issueShape);
  if (issue.state === "open" || issue.closedAs === "not-planned" || issue.closedAs === "duplicate") return null;
  if (issue.isPullRequest) return mergedCommit(rest, issue);
  const events = await rest.list(`${issuePath(issue)}/timeline`, event);
  const last = (name: string) => events.findLast((each) => each.event === name);
  const claims = events.flatMap(({ source }) => {
    if (!source) return [];
    const { number, html_url, body, pull_request } = source.issue;
    const repo = repoOfLink(html_url);
    return saysCloses(body, repo, issue) ? [{ repo, number, mergedAt: pull_request.merged_at }] : [];
  });
  const times = { closedAt: last("closed")?.created_at, reopenedAt: last("reopened")?.created_at };
  const commit = last("closed")?.commit_id || (await claimedCommit(rest, issue, claims, times));
  if (commit) return commit;
  // Only GraphQL knows of a pull request that was linked by hand. With no token, nothing is sent.
  return graphql.run(CLOSER, { ...splitRepo(issue.repo), number: issue.number }, linkedCommit).catch((error) => {
    if (error instanceof ForgeError) return null;
    throw error;
  });
}
