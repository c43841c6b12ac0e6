/** `repo` is `owner/name`, in lower case, since forges ignore its case. */
export interface IssueRef {
  repo: string;
  number: number;
}

export interface Issue extends IssueRef {
  url: string;
  title: string;
  body: string;
  /** Issues and pull requests share their numbers. */
  isPullRequest: boolean;
  state: "open" | "closed";
  /** Null where the forge does not say. */
  closedAs: "completed" | "not-planned" | "duplicate" | null;
  labels: string[];
}

export interface IssueComment {
  id: number;
  author: string;
  body: string;
  url: string;
}

/** A forge's own list of links. One that it does not have, or that is cut short, is unread and never empty. */
export type NativeList = { state: "read"; issues: Issue[] } | { state: "unread"; why: string };

/** All that reading a tracker needs of a forge. It writes nothing, and rejects when the forge cannot be reached. */
export interface IssueReader {
  /** `htmlUrl` is what links to the repository begin with. */
  repository(): Promise<{ repo: string; htmlUrl: string }>;
  /** One that was transferred comes back under its new name. */
  issue(ref: IssueRef): Promise<Issue | { unreadable: string }>;
  subIssues(ref: IssueRef): Promise<NativeList>;
  blockedBy(ref: IssueRef): Promise<NativeList>;
  comments(ref: IssueRef): Promise<IssueComment[]>;
}

/** The issue that a task was made from. */
export interface TaskIssue extends IssueRef {
  url: string;
  /** Its closing has stopped the task once, and a retry goes on in spite of it. False once it is open again. */
  closed?: boolean;
}

export function keyOf({ repo, number }: IssueRef): string {
  return `${repo}#${number}`;
}

/** As it is written in `repo`. */
export function nameOf(ref: IssueRef, repo: string): string {
  return ref.repo === repo ? `#${ref.number}` : keyOf(ref);
}
