/** What the stand-in keeps. Tests may change any of it directly, as a person on GitHub's pages would. */
import type { HostedRepo } from "./hosted-repo.ts";

export interface HostedIssue {
  repo: HostedRepo;
  number: number;
  title: string;
  body: string;
  labels: string[];
  state: "open" | "closed";
  stateReason: "completed" | "not_planned" | "duplicate" | null;
  /** `by` is a pull request or a commit. */
  events: { event: "closed" | "reopened"; at: string; by?: HostedPull | string }[];
  comments: { id: number; author: string; body: string }[];
  subIssues: HostedIssue[];
  blockedBy: HostedIssue[];
  /** Counted in the summary and left out of the list, as sub-issues in a private repository are. */
  hiddenSubIssues?: number;
  transferredTo?: HostedIssue;
  isDeleted?: boolean;
}

export interface HostedPull extends HostedIssue {
  headRepo: HostedRepo;
  headBranch: string;
  head: string;
  base: string;
  isDraft: boolean;
  mergedCommit?: string;
  mergedAt?: string;
  /** The base's commit before the merge. */
  mergedInto?: string;
  /** Makes the rollup stay at this earlier head. */
  staleRollup?: string;
  isQueued?: boolean;
  queueRemoval?: string;
  autoMerge?: boolean;
  threads: HostedThread[];
  /** Only those with a summary or a verdict. Each comment in a thread stands for one more. */
  reviews: HostedReview[];
}

export interface HostedReview {
  author: string;
  body: string;
  state: "PENDING" | "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED" | "DISMISSED";
}

export interface HostedThread {
  id: string;
  path: string;
  line: number;
  isResolved: boolean;
  comments: { author: string; body: string; isPending?: boolean }[];
}

export interface HostedCheck {
  id: number;
  commit: string;
  name: string;
  /** A conclusion of GraphQL's, or PENDING. */
  outcome: string;
  /** A commit status instead of an Actions job. */
  isStatus?: boolean;
  log?: string;
}

export interface HostedBoard {
  owner: string;
  number: number;
  statuses: string[];
  items: { content: HostedIssue | "draft" | "redacted"; status: string | null }[];
}

export const isPull = (issue: HostedIssue): issue is HostedPull => "headBranch" in issue;
export const urlOf = (issue: HostedIssue) => `${issue.repo.url}/${isPull(issue) ? "pull" : "issues"}/${issue.number}`;
export const nodeIdOf = (issue: HostedIssue) => `${issue.repo.name}#${issue.number}`;

/** Real ids have outgrown 32 bits. */
let lastId = 2 ** 32;
export const nextId = () => ++lastId;

/** Each is a second after the one before. */
let lastTime = Date.UTC(2026, 0, 1);
export function nextTime() {
  lastTime += 1000;
  return new Date(lastTime).toISOString();
}

export function setState(issue: HostedIssue, state: HostedIssue["state"], by?: HostedPull | string) {
  if (issue.state === state) return;
  Object.assign(issue, { state, stateReason: state === "closed" ? "completed" : null });
  issue.events.push({ event: state === "closed" ? "closed" : "reopened", at: nextTime(), by });
}

/** A comment on the first line of a file, or with no path, a review's summary. */
export function addReview({ threads, reviews }: HostedPull, author: string, path: string, body: string) {
  const thread = threads.find((each) => each.path === path);
  if (!path) reviews.push({ author, body, state: "COMMENTED" });
  else if (thread) thread.comments.push({ author, body });
  else threads.push({ id: `thread:${nextId()}`, path, line: 1, isResolved: false, comments: [{ author, body }] });
}

const GRAPHQL_TYPES: Record<number, string> = { 403: "FORBIDDEN", 404: "NOT_FOUND" };

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors?: object[],
  ) {
    super(message);
  }

  get type() {
    return GRAPHQL_TYPES[this.status] ?? "UNPROCESSABLE";
  }
}

export function found<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Refusal(404, "Not Found");
  return value;
}
