import type { Ci } from "./ci.ts";
import { NO_CI } from "./ci.ts";
import type { Comments } from "./comments.ts";
import { NO_COMMENTS } from "./comments.ts";
import type { Board, Checks, ForgeAddress, Head, PullRequest, PullRequestState } from "./forge.ts";
import { FORGES } from "./forge-kinds.ts";
import type { Base } from "./plan.ts";
import type { Instant } from "./task.ts";

/** What a base has to do with a forge. Remotes go by name, since an address may hold a password. */
export interface ForgeLink extends ForgeAddress {
  /** Where the base is fetched from: a remote's name, or the forge's own address for the repository. */
  remote: string;
  /** Where branches are pushed. For a fork, `repo` is not the one that gets the pull requests. */
  push: { remote: string; repo: string };
  /** Null when the forge is only read. */
  pullRequests: PullRequests | null;
  board: (Board & { status: string }) | null;
}

export type PullRequests = "each" | "single";

/** Why the forge is left alone for now. */
export interface Pause {
  message: string;
  since: Instant;
  /** Null when it takes a person. */
  until: Instant | null;
}

/** What Towline itself has read back after publishing. */
export interface Verification {
  number: number;
  head: string;
  target: string;
  at: Instant;
  /** The fact that has since contradicted it. */
  voidedBy: string | null;
}

/** What the forge said last. It proves nothing. */
export interface Reported extends Pick<PullRequest, "state" | "isDraft" | "head" | "base" | "mergedCommit"> {
  /** Null when they were not read with it. */
  checks: Checks | null;
  at: Instant;
}

/** A person's decision to take in what someone else has pushed. */
export interface Adoption {
  /** The commit that Towline had pushed. */
  from: string | null;
  candidate: string;
  diffHash: string;
  reason: string;
  by: string;
  at: Instant;
  /** `void` when the branch moved on before the candidate was taken in. */
  state: "open" | "taken" | "void";
}

/** A task's pull request, or under `pullRequests: single` that of all a base's tasks. */
export interface Delivery {
  id: string;
  plan: string;
  base: number;
  /** Who answers for it. Of several tasks, the last. */
  task: string;
  /** On the forge. It differs from the task's when a pull request was named or replaced. */
  branch: string;
  pushed: string | null;
  /** Stored before a push, and until the pull request shows it. */
  pushing: string | null;
  number: number | null;
  /** Null for a pull request that was named, until it has been read. */
  url: string | null;
  /** What the plan's file last gave as `pr`. */
  named: number | null;
  /** Other pull requests from its branch, which the user has passed over. */
  dismissed: number[];
  /** The branch that it is to be merged into. */
  target: string | null;
  /** Stored before the target is changed, and until that is read back. */
  retargeting: string | null;
  /** Branches that were pushed only to be its target, as for a join, and are still there. */
  joins: { branch: string; commit: string }[];
  /** The user has asked for it to be reopened. */
  reopens: boolean;
  /** Commits on its branch that are to become the task's. */
  taking: { tip: string; fork: string | null } | null;
  /** Oldest first. Only the last can hold. */
  verifications: Verification[];
  reported: Reported | null;
  adoptions: Adoption[];
  /** By issue, as read back. */
  notes: Record<string, { text: string; url: string }>;
  /** The issues whose status on the board has been read back. */
  onBoard: string[];
  /** The commit for which all of the above has been read back. */
  published: string | null;
  ci: Ci;
  comments: Comments;
  pause: Pause | null;
  watched: boolean;
}

export function newDelivery(given: Pick<Delivery, "id" | "plan" | "base" | "task" | "branch">): Delivery {
  return { ...given, ...UNPUBLISHED, named: null, verifications: [], adoptions: [], notes: {}, onBoard: [], ci: NO_CI };
}

/** All that belongs to one pull request, and starts anew with the next. */
export const UNPUBLISHED = {
  pushed: null,
  pushing: null,
  number: null,
  url: null,
  dismissed: [],
  target: null,
  retargeting: null,
  joins: [],
  reopens: false,
  taking: null,
  reported: null,
  published: null,
  comments: NO_COMMENTS,
  pause: null,
  watched: false,
} satisfies Partial<Delivery>;

export function standingVerification({ verifications }: Delivery): Verification | undefined {
  const last = verifications.at(-1);
  return last?.voidedBy === null ? last : undefined;
}

export function voided({ verifications }: Delivery, why: string): Pick<Delivery, "verifications" | "published"> {
  const last = verifications.at(-1);
  return {
    verifications: verifications.map((each) => (each === last ? { ...each, voidedBy: each.voidedBy ?? why } : each)),
    published: null,
  };
}

export function reportOf(pull: PullRequest & { checks?: Checks }, at: Instant): Reported {
  const { state, isDraft, head, base, mergedCommit, checks = null } = pull;
  return { state, isDraft, head, base, mergedCommit, checks, at };
}

export function publishes({ forge }: Base): boolean {
  return Boolean(forge?.pullRequests);
}

export function isFork({ repo, push }: ForgeLink): boolean {
  return push.repo !== repo;
}

/** The branch as the forge names it. */
export function headOn(link: ForgeLink, branch: string): Head {
  return { branch, repo: link.push.repo };
}

export function tokenAdvice({ kind, url }: ForgeAddress): string {
  return FORGES[kind].tokenAdvice(url);
}

export function openAdoption({ adoptions }: Delivery): Adoption | undefined {
  return adoptions.find(({ state }) => state === "open");
}

/** Hidden in the delivery note, by which it is found again. */
export const NOTE_MARKER = "delivery";

/** Whether the forge will merge it with no further word. */
export function isArmed({ queue, autoMerge }: PullRequestState): boolean {
  return autoMerge === true || (queue !== null && "isQueued" in queue && queue.isQueued);
}

/** When its present head was first seen on its way into the base. */
export function landingSince({ ci, pushed }: Delivery): Instant | undefined {
  return ci.landing?.head === pushed ? ci.landing.since : undefined;
}
