import { type CiVerdict, describeVerdict } from "./ci.ts";
import type { Delivery, Reported } from "./delivery.ts";
import type { Check } from "./forge.ts";
import { inOrderOfNeeds } from "./graph.ts";
import { groupBy } from "./groups.ts";
import type { Changes, Edge, Instant, Task } from "./task.ts";

const MOST_CHECKS = 50;

export interface StackedPull {
  number: number;
  url: string | null;
  /** As the forge last reported it, at `readAt`. */
  state: Reported["state"] | "draft" | null;
  readAt: Instant | null;
  target: string | null;
  verdict: { kind: CiVerdict["kind"]; text: string } | null;
  /** Null until they have been read for the commit that was pushed. An `absent` one is required, and has not started. */
  checks: (Pick<Check, "name" | "url"> & { state: Check["state"] | "absent" })[] | null;
  /** How many checks are left out. Those that passed go first. */
  cut: number;
}

export interface Stacked extends Pick<Task, "id" | "branch"> {
  /** The tasks that its branch is built on. With none it is the base, and with several a join. */
  builtOn: string[];
  /** Null until it has a commit. */
  size: { files: number; lines: Changes["lines"] | null } | null;
  pullRequest: StackedPull | null;
}

export interface PlanStack {
  project: string;
  base: string;
  commit: string;
  /** In landing order. */
  tasks: Stacked[];
  /** Under `pullRequests: single`, the one for all the tasks. */
  pullRequest: StackedPull | null;
}

export interface StackFacts {
  bases: { id: number; project: string; name: string; commit: string; whole: Delivery | undefined }[];
  /** As the plan lists them. */
  tasks: Pick<Task, "id" | "base" | "branch" | "changes">[];
  edges: Edge[];
  deliveries: Delivery[];
}

function pullOf(delivery: Delivery | undefined): StackedPull | null {
  if (!delivery?.number) return null;
  const { number, url, target, reported, pushed, ci } = delivery;
  const read = reported?.checks?.commit === pushed && reported.checks.state !== "unreadable" ? reported.checks : null;
  const checks = read && [
    ...read.absent.map((name) => ({ name, url: null, state: "absent" as const })),
    ...read.checks.map(({ name, url, state }) => ({ name, url, state })),
  ];
  checks?.sort((a, b) => Number(a.state === "passed") - Number(b.state === "passed"));
  return {
    number,
    url,
    state: reported?.state === "open" && reported.isDraft ? "draft" : (reported?.state ?? null),
    readAt: reported?.at ?? null,
    target,
    verdict: ci.verdict && { kind: ci.verdict.kind, text: describeVerdict(ci.verdict, target ?? "its target") },
    checks: checks?.slice(0, MOST_CHECKS) ?? null,
    cut: Math.max(0, (checks?.length ?? 0) - MOST_CHECKS),
  };
}

export function stacksOf({ bases, tasks, edges, deliveries }: StackFacts): PlanStack[] {
  const before = groupBy(edges, ({ task }) => task);
  const pulls = new Map(deliveries.map((delivery) => [delivery.id, delivery]));
  const order = inOrderOfNeeds(
    tasks,
    ({ id }) => id,
    ({ id }) => before.get(id) ?? [],
  );
  return bases.map(({ id: base, project, name, commit, whole }) => ({
    project,
    base: name,
    commit,
    pullRequest: pullOf(whole),
    tasks: order
      .filter((task) => task.base === base)
      .map(({ id, branch, changes }) => ({
        id,
        branch,
        builtOn: before.get(id)?.flatMap(({ need, parent }) => (parent ? need : [])) ?? [],
        size: changes && { files: changes.total, lines: changes.lines ?? null },
        pullRequest: pullOf(pulls.get(id)),
      })),
  }));
}
