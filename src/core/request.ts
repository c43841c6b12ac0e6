import type { Landing } from "./landing.ts";
import type { Instant } from "./task.ts";

export type ArchiveMode = "landed" | "abandoned" | "forced";

export type Wish =
  | { kind: "land"; tasks: string[]; squash: boolean }
  /** `heads` has where each task's worktree was found. It is removed only if it is still there. */
  | { kind: "archive"; tasks: string[]; mode: ArchiveMode; wholePlan: boolean; heads: Record<string, string> }
  | { kind: "open"; base: number };

/** An effect that a command has asked for. It stays open, through any restart, until it has an outcome. */
export interface Request<Kind extends Wish["kind"] = Wish["kind"]> {
  id: number;
  plan: string;
  /** The command line that asks for it. The same command joins the open request. */
  key: string;
  wish: Wish & { kind: Kind };
  /** What has been decided or begun, and must not be again. */
  progress: {
    landings?: Landing[];
    cleaning?: boolean;
    worktree?: number;
    merging?: Merging;
    /** For a landing on a forge: the checks that come before its next merge. */
    combination?: number;
  };
  outcome: { done: true } | Refusal | null;
  createdAt: Instant;
}

interface Refusal {
  done: false;
  message: string;
  fix: string | null;
}

/** The pull request that a landing has asked the forge to merge or queue. It is stored before the asking. */
export interface Merging {
  number: number;
  head: string;
}

export function isKind<Kind extends Wish["kind"]>(request: Request, kind: Kind): request is Request<Kind> {
  return request.wish.kind === kind;
}
