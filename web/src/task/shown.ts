import { isWorkers } from "../../../src/core/attempt.ts";
import type { ResultOf } from "../../../src/operations/table.ts";

export type Shown = ResultOf<"task show">;

/** The keys of the URL's query that belong to a tab. Those of the page around it stay as they are. */
export function tabQuery(
  tab: string,
  rest: { log?: string; from?: number; to?: number } = {},
): Record<string, unknown> {
  return { tab: tab === "summary" ? undefined : tab, log: undefined, from: undefined, to: undefined, ...rest };
}

/** The attempts that a diff can begin or end at. */
export const withCommits = ({ attempts }: Shown): Shown["attempts"] =>
  attempts.filter((attempt) => attempt.head && isWorkers(attempt));
