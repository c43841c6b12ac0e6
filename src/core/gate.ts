import { keyOf, nameOf } from "./issue.ts";
import { oneLine, shortCommit } from "./text.ts";
import type { Gate } from "./work.ts";

/** A gate, or a question about the issues, that one task must wait for before it starts. */
export interface TaskGate {
  id: number;
  plan: string;
  task: string;
  /** The same for as long as the same thing is waited for. */
  key: string;
  gate: Gate | { kind: "question"; id: number; text: string };
  state: "open" | "proved" | "released";
  /** What the forge and git last showed of it. */
  seen: GateSight | null;
}

/** `commit` is what closed the issue or merged the pull request. */
export type GateSight =
  { state: "open" | "closed" } | { state: "merged" | "in-base"; commit: string } | { state: "unreadable"; why: string };

export function keyOfGate(gate: Gate): string {
  return "ref" in gate ? keyOf(gate.ref) : gate.text.toLowerCase();
}

/** `repo` is the one in which `#N` is enough. */
export function nameOfGate(gate: Gate, repo: string): string {
  return "ref" in gate ? nameOf(gate.ref, repo) : `"${gate.text}"`;
}

export function describeGate(gate: Gate, seen: GateSight | null, repo: string, base: string): string {
  const name = nameOfGate(gate, repo);
  if (!("ref" in gate)) return `${name}, which only a person can judge`;
  if (seen?.state === "unreadable") return `${name}, which cannot be read: ${oneLine(seen.why, 200)}`;
  if (seen && "commit" in seen)
    return `${name}, whose commit ${shortCommit(seen.commit)} is ${seen.state === "merged" ? `not in ${base} until that is merged or pulled` : `in ${base}`}`;
  if ((seen ?? gate).state === "open") return `${name}, which is open`;
  return `${name}, which is closed ${gate.closedAs === "not-planned" ? "as not planned" : "with no merged commit to show"}`;
}
