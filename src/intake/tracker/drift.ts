import type { IssueRef } from "../../core/issue.ts";
import { keyOf } from "../../core/issue.ts";
import type { DriftChange, IssueTask, IssueWork } from "../../core/work.ts";
import { taskIdOf } from "./identity.ts";
import { distinct } from "./refs.ts";

export interface Drift {
  task: string;
  issue: IssueRef;
  changes: DriftChange[];
}

/** The members whose meaning changed. Order, ticks, whitespace, provenance and evidence carry none. */
export function driftBetween(before: IssueWork, after: IssueWork): Drift[] {
  const [was, is] = [membersOf(before), membersOf(after)];
  return distinct([...before.members, ...after.members]).flatMap((issue) => {
    const changes = changesOf(was.get(keyOf(issue)), is.get(keyOf(issue)));
    return changes.length > 0 ? [{ task: taskIdOf(issue, after.repo), issue, changes }] : [];
  });
}

type Meaning = Map<DriftChange, string> | "closed";

function membersOf(work: IssueWork): Map<string, Meaning> {
  return new Map<string, Meaning>([
    ...work.members.map((ref) => [keyOf(ref), "closed"] as const),
    ...work.tasks.map((task) => [keyOf(task.issue), meaningOf(task, work.repo)] as const),
  ]);
}

function changesOf(was: Meaning | undefined, is: Meaning | undefined): DriftChange[] {
  if (!was) return ["added"];
  if (!is) return ["removed"];
  if (was === "closed") return is === "closed" ? [] : ["reopened"];
  if (is === "closed") return ["closed"];
  return [...is].filter(([part, value]) => was.get(part) !== value).map(([part]) => part);
}

function meaningOf(task: IssueTask, repo: string): Meaning {
  // A need turns into a gate when its issue closes, and is still the same prerequisite.
  const gates = task.gates.map((gate) => ("ref" in gate ? taskIdOf(gate.ref, repo) : gate.text));
  return new Map([
    ["title", squeeze(task.title)],
    ["goal", goalOf(task.goal)],
    ["acceptance", asSet(task.acceptance)],
    ["checks", asSet(task.offeredChecks)],
    ["needs", asSet([...task.needs.map((need) => need.task), ...gates])],
  ]);
}

/** Bullets may change places within their list. Prose and numbered steps may not. */
function goalOf(goal: string): string {
  const parts: string[][] = [];
  let open: string[] | undefined;
  let list: string[] | undefined;
  for (const line of goal.split("\n")) {
    const text = squeeze(line);
    const bullet = /^[-*+] /.test(text);
    if (text === "") open = undefined;
    else if (bullet) {
      if (!list) parts.push([]);
      list = open = parts.at(-1);
      list?.push(text.slice(2));
    } else if (open && !text.startsWith("#")) open.push(`${open.pop()} ${text}`);
    else {
      list = open = undefined;
      parts.push([text]);
    }
  }
  return parts.flatMap((part) => part.sort()).join(" ");
}

function asSet(texts: readonly string[]): string {
  return [...new Set(texts.map(squeeze))].sort().join("\n");
}

function squeeze(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
