import { sortGraph } from "./graph.ts";
import { groupBy } from "./groups.ts";
import { ownerIdOf } from "./replica-id.ts";
import { isSeat } from "./seat.ts";
import { type Instant, isClosed, isDelivered } from "./task.ts";
import { formatDuration, plural } from "./text.ts";
import type { TimelineFacts } from "./timeline/facts.ts";
import { spanOf } from "./timeline/lanes.ts";
import { lengthOf, merged } from "./timeline/span.ts";

export interface CriticalPath {
  /** First to last. `time` is that of its attempts and checks so far, and null for a task that has had none. */
  tasks: { id: string; time: number | null; finished: boolean }[];
  /** The sum of those times. */
  measured: number;
  /** What each unfinished task counts as, at the least: the median delivered one. Null while there is none. */
  assumed: number | null;
}

/** The line of edges along which attempts and checks take the longest. Waits do not count, and replicas overlap. */
export function criticalPathOf(
  { tasks, edges, activities }: Pick<TimelineFacts, "tasks" | "edges" | "activities">,
  now: Instant,
): CriticalPath {
  const own = tasks.filter(({ id, replicaOf }) => replicaOf === null && !isSeat(id));
  const done = groupBy(activities, ({ task }) => ownerIdOf(task ?? ""));
  const steps = new Map(
    own.map(({ id, status }) => {
      const spans = done.get(id)?.map((each) => spanOf(each, now));
      const finished = status === "delivered" || isClosed(status);
      return [id, { id, time: spans ? lengthOf(merged(spans)) : null, finished }];
    }),
  );
  const times = own.flatMap(({ id, status }) => (isDelivered(status) ? (steps.get(id)?.time ?? []) : []));
  const assumed = times.sort((a, b) => a - b)[Math.floor(times.length / 2)] ?? null;
  // With nothing to go by, each counts as much as the longest so far, so the line with the most tasks wins.
  const least = assumed ?? [...steps.values()].reduce((most, { time }) => Math.max(most, time ?? 0), 1);

  const needs = groupBy(edges, ({ task }) => task);
  const graph = new Map(own.map(({ id }) => [id, needs.get(id)?.map(({ need }) => need) ?? []]));
  const lengths = new Map<string, number>();
  const longest = (ids: readonly string[] = []): string | undefined =>
    ids.reduce((best, id) => ((lengths.get(id) ?? 0) > (lengths.get(best ?? "") ?? 0) ? id : best), ids[0]);
  for (const id of sortGraph(graph).order) {
    const { time, finished } = steps.get(id) ?? {};
    const before = lengths.get(longest(graph.get(id)) ?? "") ?? 0;
    lengths.set(id, before + Math.max(time ?? 0, finished ? 0 : least));
  }

  const path: CriticalPath["tasks"] = [];
  const stepAt = (id = ""): CriticalPath["tasks"][number] | undefined => steps.get(id);
  for (let step = stepAt(longest([...graph.keys()])); step; step = stepAt(longest(graph.get(step.id)))) path.push(step);
  return { tasks: path.reverse(), measured: path.reduce((total, { time }) => total + (time ?? 0), 0), assumed };
}

/** The rule, as it applies to this path. */
export function describePath({ tasks, measured, assumed }: CriticalPath): string {
  const open = tasks.filter(({ finished }) => !finished).length;
  const sum = `${formatDuration(measured)} of attempts and checks`;
  if (open === 0) return `${sum}. No other line of tasks took longer.`;
  if (assumed === null) return "No task is delivered yet, so this is the line with the most unfinished tasks.";
  return `${sum} so far, with ${plural(open, "task")} unfinished. Each such counts as at least ${formatDuration(assumed)}, the median of those delivered.`;
}
