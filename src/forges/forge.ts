import type { IssueComment, IssueReader, IssueRef } from "../core/issue.ts";

/** What a forge does not have or does not show. It never stands for "none". */
export interface Unavailable {
  unavailable: string;
}

export interface Repository {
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
  path: string;
  line: number | null;
  isResolved: boolean;
  comments: { author: string; body: string; url: string; authorCanWrite: boolean | Unavailable }[];
}

export interface PullRequestState extends PullRequest {
  mergeable: "yes" | "conflict" | "unknown";
  checks: Checks;
  /** Null when the base has no merge queue. */
  queue: { isQueued: boolean; lastRemoval: string | null } | null | Unavailable;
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

/** One repository on a forge. Every method rejects with a `ForgeError`, and none repeats a write. */
export interface Forge extends IssueReader {
  readonly kind: "github" | "gitea";
  repository(): Promise<Repository>;
  /** The commit that closed an issue, or that a pull request was merged as. It may be in any branch. */
  closingCommit(ref: IssueRef): Promise<{ commit: string | null } | Unavailable>;

  /** Open, closed and merged ones, whatever their base. */
  findPullRequests(head: Head): Promise<PullRequest[]>;
  createPullRequest(draft: PullRequestText & { head: Head }): Promise<PullRequest>;
  pullRequest(number: number): Promise<PullRequest>;
  updatePullRequest(number: number, change: Partial<PullRequestText>): Promise<PullRequest>;
  reopenPullRequest(number: number): Promise<PullRequest>;
  pullRequestStates(numbers: readonly number[]): Promise<Map<number, PullRequestState | Unavailable>>;

  /** The comment that the token's user wrote with this marker. */
  findNote(ref: IssueRef, marker: string): Promise<IssueComment | null>;
  /** Looks before it writes, so it may be called again after an unknown outcome. */
  writeNote(ref: IssueRef, marker: string, text: string): Promise<IssueComment>;

  branchChecks(branch: string): Promise<Checks>;
  /** The end of it, where a failure is. */
  jobLog(job: number): Promise<string | Unavailable>;
  rerunJob(job: number): Promise<undefined | Unavailable>;

  reviewThreads(number: number): Promise<ReviewThread[]>;
  reply(thread: ReviewThread, body: string): Promise<undefined | Unavailable>;

  markReady(number: number): Promise<void>;
  /** Refused unless the head is still `head`. */
  merge(number: number, head: string, method: MergeMethod): Promise<void>;
  enqueue(number: number, head: string): Promise<undefined | Unavailable>;

  boardItems(board: Board): Promise<BoardItem[] | Unavailable>;
  /** Adds the issue if need be, and gives the status as read back. It may be called again after an unknown outcome. */
  setBoardStatus(board: Board, ref: IssueRef, status: string): Promise<{ status: string | null } | Unavailable>;
}
