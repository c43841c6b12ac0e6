import type { ResultOf } from "../../../src/operations/table.ts";

export type Shown = ResultOf<"task show">;

/** The keys of the URL's query that belong to a tab. Those of the page around it stay as they are. */
export function tabQuery(
  tab: string,
  rest: { log?: string; from?: number; to?: number } = {},
): Record<string, unknown> {
  return { tab: tab === "summary" ? undefined : tab, log: undefined, from: undefined, to: undefined, ...rest };
}
