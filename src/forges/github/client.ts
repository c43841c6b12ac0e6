import type { Instant } from "../../core/task.ts";
import type { Clock } from "../rate-limit.ts";
import type { Rest } from "../rest.ts";
import type { GraphQL } from "./graphql.ts";

/** Both of GitHub's APIs, and the repository in the form that each wants. */
export interface Client {
  rest: Rest;
  graphql: GraphQL;
  path: string;
  names: { owner: string; name: string };
  clock: Clock;
  /** The checks that each branch required when it was last read. */
  required: Map<string, { names: string[]; readAt: Instant }>;
}

export function inRepository(selection: string, variables = ""): string {
  return `query($owner: String!, $name: String! ${variables}) { repository(owner: $owner, name: $name) { ${selection} } }`;
}
