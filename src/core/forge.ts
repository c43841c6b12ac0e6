import type { ForgeKind } from "./forge-kinds.ts";
import type { IssueRef } from "./issue.ts";

export interface ForgeAddress {
  kind: ForgeKind;
  /** The API's root. */
  url: string;
  repo: string;
}

/** What a forge does not have or does not show. It never stands for "none". */
export interface Unavailable {
  unavailable: string;
}

export interface ForgeRepository {
  repo: string;
  htmlUrl: string;
  cloneUrl: string;
  defaultBranch: string;
  /** The repository that this one is a fork of. */
  forkOf: string | null;
}

/** `repo` is given for a branch in a fork. */
export interface Head {
  branch: string;
  repo?: string;
}

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  body: string;
  state: "open" | "closed" | "merged";
  isDraft: boolean;
  /** `repo` is null once a fork is deleted. */
  head: { repo: string | null; branch: string; commit: string };
  base: string;
  mergedCommit: string | null;
}

export interface PullRequestText {
  title: string;
  body: string;
  base: string;
}

export interface Check {
  name: string;
  /** A cancelled check was stopped or never started, and says nothing about the code. */
  state: "pending" | "passed" | "failed" | "cancelled";
  url: string | null;
  summary: string;
  /** For `jobLog` and `rerunJob`. Null when another service ran the check. */
  job: number | null;
}

export type Checks =
  | { state: "unreadable"; commit: string; why: string }
  | {
      state: "missing" | "pending" | "passed" | "failed";
      commit: string;
      checks: Check[];
      required: string[];
      /** Required checks that have not started. */
      absent: string[];
    };

export interface ReviewThread {
  id: string;
  /** Empty for a review's summary, which takes no replies. */
  path: string;
  line: number | null;
  isResolved: boolean;
  comments: { id: string; author: string; body: string; url: string; authorCanWrite: boolean | Unavailable }[];
}

export interface PullRequestState extends PullRequest {
  mergeable: "yes" | "conflict" | "unknown";
  checks: Checks;
  /** Null when the base has no merge queue. */
  queue: { isQueued: boolean; state: string | null; lastRemoval: string | null } | null | Unavailable;
  /** Entering a queue clears this. */
  autoMerge: boolean | Unavailable;
  /** Threads cost far more to read than all the rest, so ask for `reviewThreads` only when this grows. */
  reviewCount: number;
}

export interface Board {
  owner: string;
  number: number;
}

export interface BoardItem {
  kind: "issue" | "pull-request" | "draft" | "hidden";
  title: string;
  status: string | null;
  ref: IssueRef | null;
}

export type MergeMethod = "merge" | "squash" | "rebase";
