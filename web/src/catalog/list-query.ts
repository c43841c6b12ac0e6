export const NO_FILTERS = { search: "", status: "", project: "", plan: "", attention: "", cursor: "" };

/** The part of the URL's query that is `task list`'s. The rest belongs to the open task. */
export function listQueryOf(query: Record<string, string | undefined>): Record<string, string | undefined> {
  const all = query.all === "false" || query.all === "0" ? undefined : query.all;
  return { ...Object.fromEntries(Object.keys(NO_FILTERS).map((key) => [key, query[key]])), all };
}
