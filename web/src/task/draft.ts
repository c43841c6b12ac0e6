import type { SendMode } from "../../../src/operations/task/mailbox.ts";
import { Observed } from "../api/observed.ts";
import type { Place } from "./comment.ts";

export interface Draft {
  text: string;
  mode: SendMode;
  /** The line that it comments on. */
  place: Place | null;
  /** What was last sent with no good reply. The same text goes again under the same id, so it arrives once. */
  unconfirmed: { id: string; text: string } | null;
}

export const NO_DRAFT: Draft = { text: "", mode: "queue", place: null, unconfirmed: null };

const drafts = new Map<string, Observed<Draft>>();

function stored(key: string): Draft {
  try {
    return { ...NO_DRAFT, ...JSON.parse(sessionStorage.getItem(key) ?? "{}") };
  } catch {
    return NO_DRAFT;
  }
}

/** A task's unsent message. It lasts as long as the browser's tab. */
export function draftOf(task: string): Observed<Draft> {
  const draft = drafts.get(task) ?? new Observed(stored(`draft ${task}`));
  drafts.set(task, draft);
  return draft;
}

export function editDraft(task: string, change: Partial<Draft>): void {
  const draft = draftOf(task);
  draft.set({ ...draft.get(), ...change });
  try {
    sessionStorage.setItem(`draft ${task}`, JSON.stringify(draft.get()));
  } catch {
    // With storage full or turned off, it is still kept until a reload.
  }
}
