import type { Tokens } from "../../core/usage.ts";
import { beyond, hasTokens } from "../tokens.ts";

/** A thread's cumulative count, and that of its last request. Codex repeats a report when nothing has changed. */
export interface UsageReport {
  total: Tokens;
  last: Tokens;
}

/** What a thread has used since its total stood at `before`, which is undefined for a thread not heard from yet. */
export function usedSince(before: Tokens | undefined, { total, last }: UsageReport): Tokens {
  // A subagent's thread may begin with its parent's total, and an overflow sets a total back to zero.
  if (!before || hasTokens(beyond(before, total))) return last;
  return beyond(total, before);
}
