import type { Board } from "./forge.ts";
import type { Inference } from "./inference.ts";
import type { Issue, IssueRef } from "./issue.ts";

/** A card on a board. Drafts and the like have no `ref`. */
export interface BoardCard {
  title: string;
  ref: IssueRef | null;
}

export type WorkRequest =
  | { kind: "issue"; ref: IssueRef }
  | { kind: "issues"; refs: readonly IssueRef[] }
  | { kind: "board"; items: readonly BoardCard[] };

/** Sorted by issue throughout, so that the order of rows leaves no trace. */
export interface IssueWork {
  repo: string;
  tracker: { ref: IssueRef; title: string; url: string } | null;
  /** The tasks' issues and the closed members, so that closing an issue does not make another set. */
  members: IssueRef[];
  tasks: IssueTask[];
  ignored: Ignored[];
  questions: WorkQuestion[];
  unread: Unread[];
  /** Its one issue is called a tracker, and lists no other. */
  listsNothing?: true;
}

export interface IssueTask {
  issue: IssueRef;
  id: string;
  title: string;
  url: string;
  goal: string;
  acceptance: string[];
  /** Outside text: never run without the user's approval. */
  offeredChecks: string[];
  /** Free of cycles. A need that a question disputes is in that question's choices instead. */
  needs: IssueNeed[];
  gates: Gate[];
}

export interface Grounds {
  provenance: "native" | "declared";
  /** The line as written, or the native link. */
  evidence: string;
}

export interface IssueNeed extends Grounds {
  task: string;
}

/** Being closed does not open a gate: only a merge that is proved to be in the base does, or the user. */
export interface IssueGate extends Grounds, Pick<Issue, "url" | "isPullRequest" | "state" | "closedAs"> {
  kind: "outside" | "closed-member";
  ref: IssueRef;
}

/** A prerequisite with no issue. A `condition` is set on a whole phase, or on the whole tracker. */
export interface ProseGate extends Grounds {
  kind: "prose" | "condition";
  text: string;
}

export type Gate = IssueGate | ProseGate;

export type IgnoredReason =
  | "design"
  | "example"
  | "excluded"
  | "quoted"
  | "mentioned"
  | "pull-request"
  | "nested-tracker"
  | "closed"
  | "not-planned"
  | "not-declared"
  | "not-an-issue";

export interface Ignored {
  ref: IssueRef | null;
  reason: IgnoredReason;
  /** The line that names it, or its title. */
  evidence: string;
}

export interface Choice {
  label: string;
  /** What this answer adds to the tasks. */
  needs: { task: string; need: IssueNeed }[];
  gates: { task: string; gate: Gate }[];
}

export interface WorkQuestion {
  /** The same for as long as the same thing is in doubt. */
  key: string;
  kind: "cycle" | "unknown-endpoint" | "contradiction" | "comment-order" | "row-or-issue";
  text: string;
  evidence: string[];
  /** Empty when only an edit of the issues can settle it. */
  choices: Choice[];
  /** The ids of the tasks that wait for the answer. */
  holds: string[];
}

export interface Unread {
  ref: IssueRef;
  list: "sub-issues" | "blocked-by";
  why: string;
}

/** What the user named. A board's items are read anew each time. */
export type Selection = Exclude<WorkRequest, { kind: "board" }> | { kind: "board"; board: Board };

/** The issues that a plan was made from, as far as the user has agreed to them. */
export interface Reading {
  /** The plan's. */
  id: string;
  selection: Selection;
  identity: string;
  work: IssueWork;
  /** The commands from the issues that the user has approved as checks. */
  approved: string[];
  inference: Inference | null;
  /** Open members that the plan does not have. */
  added: IssueRef[];
}

export type DriftChange =
  "added" | "removed" | "closed" | "reopened" | "title" | "goal" | "acceptance" | "checks" | "needs";
