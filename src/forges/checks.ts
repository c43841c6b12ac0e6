import type { Check, Checks } from "../core/forge.ts";

/** No checks at all is `missing`, never `passed`. So is a required one that has not started while nothing runs. */
export function summarise(commit: string, checks: Check[], required: string[]): Checks {
  const absent = required.filter((name) => !checks.some((check) => check.name === name));
  const facts = { commit, checks, required, absent };
  const has = (state: Check["state"]): boolean => checks.some((check) => check.state === state);
  if (has("failed") || has("cancelled")) return { state: "failed", ...facts };
  if (has("pending")) return { state: "pending", ...facts };
  return { state: checks.length === 0 || absent.length > 0 ? "missing" : "passed", ...facts };
}

export const notRead = (commit: string): Checks => ({
  state: "unreadable",
  commit,
  why: "Checks are read only while a pull request is open.",
});
