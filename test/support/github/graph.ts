import { boardNode, boardRoot } from "./graph-boards.ts";
import type { HostedRepo } from "./hosted-repo.ts";
import {
  found,
  type HostedCheck,
  type HostedIssue,
  type HostedPull,
  type HostedThread,
  isPull,
  nodeIdOf,
  Refusal,
  urlOf,
} from "./model.ts";
import type { GitHubStandIn } from "./stand-in.ts";

export type Input = { input: Record<string, string> };

function checkNode({ id, name, outcome, isStatus }: HostedCheck) {
  if (isStatus) return { __typename: "StatusContext", context: name, state: outcome };
  const checkSuite = { workflowRun: { event: "pull_request", workflow: { name: "CI" } } };
  return {
    __typename: "CheckRun",
    databaseId: id,
    name,
    conclusion: outcome === "PENDING" ? null : outcome,
    checkSuite,
  };
}

function commitNode(hub: GitHubStandIn, repo: HostedRepo, oid: string) {
  const statusCheckRollup = () => {
    if (!hub.showsChecks) throw new Refusal(403, "Resource not accessible by personal access token");
    const all = repo.checks.filter(({ commit }) => commit === oid);
    // A status replaces the one before it, while every run of a job stays.
    const shown = all.filter((check) => !check.isStatus || check === all.findLast(({ name }) => name === check.name));
    return shown.length > 0 ? { contexts: shown.map(checkNode) } : null;
  };
  return { __typename: "Commit", oid, statusCheckRollup };
}

const threadNode = (pull: HostedPull, thread: HostedThread) => ({
  __typename: "PullRequestReviewThread",
  ...thread,
  comments: thread.comments.map(({ author, body, isPending }, index) => ({
    id: `${thread.id}/${index}`,
    state: isPending ? "PENDING" : "SUBMITTED",
    author: { __typename: "User", login: author },
    body,
    url: urlOf(pull),
  })),
});

function reviewNodes(pull: HostedPull) {
  const comments = pull.threads.flatMap((thread) => thread.comments);
  const implied = comments.map(({ author, isPending }) => ({
    author,
    body: "",
    state: isPending ? "PENDING" : "COMMENTED",
  }));
  return [...pull.reviews, ...implied].map((review, index) => ({
    ...review,
    id: `${nodeIdOf(pull)}/review/${index}`,
    author: { __typename: "User", login: review.author },
    url: urlOf(pull),
  }));
}

const pullNode = (hub: GitHubStandIn, pull: HostedPull) => ({
  __typename: "PullRequest",
  id: nodeIdOf(pull),
  number: pull.number,
  url: urlOf(pull),
  title: pull.title,
  body: pull.body,
  isDraft: pull.isDraft,
  state: pull.mergedCommit ? "MERGED" : pull.state.toUpperCase(),
  mergeable: () => (pull.state === "closed" ? "UNKNOWN" : pull.repo.mergedTree(pull) ? "MERGEABLE" : "CONFLICTING"),
  headRefName: pull.headBranch,
  headRefOid: pull.head,
  headRepository: { nameWithOwner: pull.headRepo.name },
  baseRefName: pull.base,
  mergeCommit: pull.mergedCommit && { oid: pull.mergedCommit },
  isMergeQueueEnabled: pull.repo.hasMergeQueue && pull.base === pull.repo.defaultBranch,
  mergeQueueEntry: pull.isQueued ? { state: "QUEUED" } : null,
  autoMergeRequest: pull.autoMerge ? {} : null,
  timelineItems: pull.queueRemoval ? [{ __typename: "RemovedFromMergeQueueEvent", reason: pull.queueRemoval }] : [],
  reviews: ({ states }: { states?: string[] }) =>
    reviewNodes(pull).filter(({ state }) => states?.includes(state) ?? true),
  reviewThreads: pull.threads.map((thread) => threadNode(pull, thread)),
  commits: [{ commit: commitNode(hub, pull.repo, pull.staleRollup ?? pull.head) }],
});

function issueNode(hub: GitHubStandIn, issue: HostedIssue) {
  if (isPull(issue)) return pullNode(hub, issue);
  const closings = issue.events.filter(({ event }) => event === "closed");
  const timelineItems = closings.map(({ by }) => ({
    __typename: "ClosedEvent",
    closer: typeof by === "string" ? commitNode(hub, issue.repo, by) : by && pullNode(hub, by),
  }));
  return { __typename: "Issue", id: nodeIdOf(issue), closed: issue.state === "closed", timelineItems };
}

/** The queries and mutations that the stand-in answers. */
export function rootOf(hub: GitHubStandIn) {
  const pulls = hub.repos.flatMap((repo) => repo.pulls);
  const pullOf = (id?: string) => found(pulls.find((pull) => nodeIdOf(pull) === id));
  const threadOf = (id?: string) =>
    found(
      pulls.flatMap((pull) => pull.threads.map((thread) => ({ pull, thread }))).find(({ thread }) => thread.id === id),
    );

  return {
    ...boardRoot(hub),
    repository({ owner, name }: Record<string, string>) {
      const repo = hub.repo(`${owner}/${name}`);
      return {
        pullRequest: ({ number }: { number: number }) => pullNode(hub, repo.pull(number)),
        issueOrPullRequest: ({ number }: { number: number }) => issueNode(hub, found(repo.issues[number - 1])),
        object: ({ oid }: { oid: string }) => commitNode(hub, repo, oid),
      };
    },
    node: ({ id }: { id: string }) => boardNode(hub, id) ?? threadNode(threadOf(id).pull, threadOf(id).thread),
    markPullRequestReadyForReview({ input }: Input) {
      pullOf(input.pullRequestId).isDraft = false;
      return {};
    },
    enqueuePullRequest({ input }: Input) {
      const pull = pullOf(input.pullRequestId);
      if ((input.expectedHeadOid ?? pull.head) !== pull.head) throw new Refusal(422, "The head has changed");
      pull.repo.enqueue(pull);
      return {};
    },
    addPullRequestReviewThreadReply({ input }: Input) {
      threadOf(input.pullRequestReviewThreadId).thread.comments.push({ author: hub.login, body: input.body ?? "" });
      return {};
    },
  };
}
