import * as z from "zod/mini";
import type { ForgeAddress, Head } from "../../core/forge.ts";
import { asUnavailable } from "../../core/forge-error.ts";
import type { Forge } from "../forge.ts";
import { capped, nativeList, sharedIssues } from "../issues.ts";
import type { Clock } from "../rate-limit.ts";
import { maybe, repoPath, splitRepo } from "../rest.ts";
import { mapped, pullRequest } from "../shapes.ts";
import type { Transport } from "../transport.ts";
import { boardItems, boardStatuses, setBoardStatus } from "./boards.ts";
import { branchChecks } from "./checks.ts";
import type { Client } from "./client.ts";
import { closingCommit } from "./closing.ts";
import { GraphQL } from "./graphql.ts";
import { githubRest } from "./rest.ts";
import { reviewThreads } from "./reviews.ts";
import { pullRequestStates } from "./states.ts";

const subIssueCount = mapped(
  z.object({ sub_issues_summary: maybe(z.object({ total: z.number() })) }),
  (issue) => issue.sub_issues_summary?.total,
);
const blockerCount = mapped(
  z.object({ issue_dependencies_summary: maybe(z.object({ total_blocked_by: z.number() })) }),
  (issue) => issue.issue_dependencies_summary?.total_blocked_by,
);

const LONGEST_LOG = 1_000_000;
const logTail = mapped(z.string(), (log) =>
  log.length > LONGEST_LOG ? `[Cut here. The job's page has the start.]\n${log.slice(-LONGEST_LOG)}` : log,
);

export function githubForge({ url, repo }: ForgeAddress, transport: Transport, clock: Clock): Forge {
  const rest = githubRest(url, transport);
  const graphql = new GraphQL(url, transport);
  const path = repoPath(repo);
  const client: Client = { rest, graphql, path, names: splitRepo(repo), clock, required: new Map() };

  const labelOf = (head: Head): string => `${splitRepo(head.repo ?? repo).owner}:${head.branch}`;
  const identify = (number: number) =>
    rest.get(`${path}/pulls/${number}`, z.object({ node_id: z.string(), draft: maybe(z.boolean()) }));
  async function mutate(name: string, type: string, input: object): Promise<undefined> {
    await graphql.run(`mutation($input: ${type}!) { ${name}(input: $input) { __typename } }`, { input }, z.object({}));
  }

  return {
    kind: "github",
    ...sharedIssues(rest, repo),
    subIssues: (ref) => nativeList(rest, ref, "sub_issues", subIssueCount),
    blockedBy: (ref) => nativeList(rest, ref, "dependencies/blocked_by", blockerCount),
    closingCommit: (ref) => closingCommit(client, ref).then((commit) => ({ commit }), asUnavailable),

    findPullRequests: (head) =>
      rest.list(`${path}/pulls?state=all&head=${encodeURIComponent(labelOf(head))}`, pullRequest),
    createPullRequest({ title, body, base, head }) {
      const draft = { title, body: capped(body), base, head: labelOf(head), draft: true };
      return rest.write("POST", `${path}/pulls`, draft, pullRequest);
    },
    pullRequest: (number) => rest.get(`${path}/pulls/${number}`, pullRequest),
    updatePullRequest: (number, { title, body, base }) =>
      rest.write("PATCH", `${path}/pulls/${number}`, { title, base, body: body && capped(body) }, pullRequest),
    reopenPullRequest: (number) => rest.write("PATCH", `${path}/pulls/${number}`, { state: "open" }, pullRequest),
    pullRequestStates: (numbers) => pullRequestStates(client, numbers),

    branchChecks: (branch) => branchChecks(client, branch),
    jobLog: (job) => rest.get(`${path}/actions/jobs/${job}/logs`, logTail).catch(asUnavailable),
    async rerunJob(job): Promise<undefined> {
      await rest.write("POST", `${path}/actions/jobs/${job}/rerun`, {}, z.unknown());
    },

    reviewThreads: (number) => reviewThreads(client, number),
    reply: async (thread, body) =>
      thread.path === ""
        ? { unavailable: "A review's summary takes no replies." }
        : mutate("addPullRequestReviewThreadReply", "AddPullRequestReviewThreadReplyInput", {
            pullRequestReviewThreadId: thread.id,
            body: capped(body),
          }),

    async markReady(number) {
      const { node_id: pullRequestId, draft } = await identify(number);
      if (draft) await mutate("markPullRequestReadyForReview", "MarkPullRequestReadyForReviewInput", { pullRequestId });
    },
    async merge(number, sha, method) {
      await rest.write("PUT", `${path}/pulls/${number}/merge`, { sha, merge_method: method }, z.unknown());
    },
    async enqueue(number, expectedHeadOid) {
      const { node_id: pullRequestId } = await identify(number);
      return mutate("enqueuePullRequest", "EnqueuePullRequestInput", { pullRequestId, expectedHeadOid });
    },

    boardItems: (board) => boardItems(client, board).catch(asUnavailable),
    boardStatuses: (board) => boardStatuses(client, board).catch(asUnavailable),
    setBoardStatus: (board, ref, status) => setBoardStatus(client, board, ref, status),
  };
}
