import type { IssueRef } from "../../../core/issue.ts";
import { MAX_LINKS, tooMuch } from "../limits.ts";
import { expand, type RefGroup } from "../refs.ts";

/** What stands in a prerequisite's place. */
export type Endpoint =
  | { kind: "issue"; ref: IssueRef }
  | { kind: "prose" | "condition"; text: string }
  | { kind: "unknown"; name: string }
  /** `#1`, where row 1 is about the issues of `row`. */
  | { kind: "row-or-issue"; ref: IssueRef; row: IssueRef[] }
  /** It is said to need nothing. */
  | { kind: "none" };

/** A dependency as it was stated, before anything is known of its ends. */
export interface Link {
  from: Endpoint;
  on: Endpoint;
  source: "native" | "text" | "diagram";
  evidence: string;
}

/** Everything in `from` needs everything in `on`. */
export interface Statement {
  from: Endpoint[];
  on: Endpoint[];
}

export class Links {
  readonly all: Link[] = [];

  add(statements: readonly Statement[], source: Link["source"], evidence: string): void {
    for (const statement of statements) {
      if (this.all.length + statement.from.length * statement.on.length > MAX_LINKS) {
        throw tooMuch(`These issues declare more than ${MAX_LINKS} dependencies`);
      }
      for (const from of statement.from) for (const on of statement.on) this.all.push({ from, on, source, evidence });
    }
  }
}

export function asEndpoints(refs: readonly IssueRef[]): Endpoint[] {
  return refs.map(({ repo, number }) => ({ kind: "issue", ref: { repo, number } }));
}

export function endpointsOf(groups: readonly RefGroup[], text: string): Endpoint[] {
  const refs = expand(groups);
  return refs ? asEndpoints(refs) : [{ kind: "unknown", name: text.slice(groups[0]?.start, groups.at(-1)?.end) }];
}

/** "No dependencies" on a phase is too sweeping to contradict anything. */
export function asCondition(end: Endpoint): Endpoint[] {
  if (end.kind === "none") return [];
  return [end.kind === "prose" ? { kind: "condition", text: end.text } : end];
}
