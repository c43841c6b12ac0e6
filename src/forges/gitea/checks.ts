import * as z from "zod/mini";
import type { Check, Checks } from "../../core/forge.ts";
import { asUnavailable } from "../../core/forge-error.ts";
import { summarise } from "../checks.ts";
import { maybe, type Rest } from "../rest.ts";
import { text } from "../shapes.ts";

const STATES: Record<string, Check["state"]> = {
  success: "passed",
  skipped: "passed",
  warning: "passed",
  pending: "pending",
  error: "cancelled",
};

const status = z.object({ id: z.number(), context: text, status: text, target_url: text, description: text });

export const branch = z.object({
  commit: z.object({ id: z.string() }),
  enable_status_check: maybe(z.boolean()),
  status_check_contexts: maybe(z.array(z.string())),
});

export async function checksOf(rest: Rest, path: string, commit: string, base: string): Promise<Checks> {
  try {
    const rules = await rest.get(`${path}/branches/${encodeURIComponent(base)}`, branch);
    // By default they are sorted by the second, and pages could overlap.
    const statuses = await rest.list(`${path}/commits/${commit}/statuses?sort=leastindex`, status);
    const newest = new Map(statuses.toSorted((a, b) => a.id - b.id).map((raw) => [raw.context, raw]));
    const checks = [...newest.values()].map((raw) => ({
      name: raw.context,
      state: STATES[raw.status] ?? "failed",
      url: raw.target_url || null,
      summary: raw.description,
      job: null,
    }));
    const patterns = (rules.enable_status_check && rules.status_check_contexts) || [];
    const required = patterns.flatMap((pattern) => namesFor(pattern, [...newest.keys()]));
    return summarise(commit, checks, required);
  } catch (error) {
    return { state: "unreadable", commit, why: asUnavailable(error).unavailable };
  }
}

/** Gitea requires checks by pattern. One that matches nothing stands for itself, and so counts as absent. */
function namesFor(pattern: string, names: string[]): string[] {
  const glob = new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*")}$`);
  const matches = names.filter((name) => glob.test(name));
  return matches.length > 0 ? matches : [pattern];
}
