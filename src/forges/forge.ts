import type {
  Board,
  BoardItem,
  Checks,
  ForgeAddress,
  ForgeRepository,
  Head,
  MergeMethod,
  PullRequest,
  PullRequestState,
  PullRequestText,
  ReviewThread,
  Unavailable,
} from "../core/forge.ts";
import type { IssueComment, IssueReader, IssueRef } from "../core/issue.ts";

/** One repository on a forge. Every method rejects with a `ForgeError`, and none repeats a write. */
export interface Forge extends IssueReader {
  readonly kind: ForgeAddress["kind"];
  repository(): Promise<ForgeRepository>;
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
  boardStatuses(board: Board): Promise<string[] | Unavailable>;
  /** Adds the issue if need be, and gives the status as read back. It may be called again after an unknown outcome. */
  setBoardStatus(board: Board, ref: IssueRef, status: string): Promise<{ status: string | null } | Unavailable>;
}
