import { groupBy } from "../groups.ts";
import { type AttemptUsage, projectUsage } from "../projection.ts";
import { isSeat } from "../seat.ts";
import { type Instant, isDelivered, shortIdOf } from "../task.ts";
import { listOf, oneLine } from "../text.ts";
import type { Activity, TimedTask, TimelineFacts } from "./facts.ts";
import { gapsIn, lengthOf, merged, type Span } from "./span.ts";
import { HANDOVER, type WaitFacts, waitsOf } from "./waits.ts";

export interface WholeLane {
  /** A task's full id, or the plan's for its own checks. */
  id: string;
  of: "plan" | "lead" | "task" | "replica";
  spans: Span[];
  usage: AttemptUsage[];
}

/** An attempt with no meter has not used nothing: what it used is unknown. */
const UNMETERED: AttemptUsage = {
  id: 0,
  plan: "",
  task: "",
  agent: "",
  kind: "work",
  machine: null,
  model: null,
  reports: [],
  counted: null,
  worked: 0,
  from: 0,
  to: 0,
};

export function spanOf({ kind, from, to, open, failure, attempt, machine }: Activity, now: Instant): Span {
  const end = open ? now : to;
  return {
    type: attempt ? "attempt" : "check",
    kind,
    from,
    to: Math.max(from, end ?? from),
    open,
    time: end === null ? null : Math.max(0, end - from),
    reason: failure && oneLine(failure, 200),
    failed: failure !== null,
    machine,
  };
}

/** The span, and the waits for a person that lie within it. */
function withPermits(span: Span, permits: TimelineFacts["permits"]): Span[] {
  const waits = permits
    .filter(({ from }) => from >= span.from && from < span.to)
    .map(({ from, to: answered, text }): Span => {
      const to = Math.min(answered ?? span.to, span.to);
      const [open, reason] = [span.open && answered === null, `a permit: ${oneLine(text, 200)}`];
      return { type: "wait", kind: "person", from, to, open, time: to - from, reason };
    });
  return [{ ...span, time: span.time === null ? null : span.time - lengthOf(merged(waits)) }, ...waits];
}

/** A task waits while its replicas work. */
function whileReplicasRun(tried: readonly Span[], active: readonly Span[], now: Instant): Span[] {
  return merged(tried, HANDOVER)
    .flatMap((each) => gapsIn(each, merged(active)))
    .map(({ from, to }) => ({
      type: "wait",
      kind: "replicas",
      from,
      to,
      open: to === now,
      time: to - from,
      reason: null,
    }));
}

/** The plan's own checks and its lead come first, and a task's replicas follow it. */
export function lanesOf(facts: TimelineFacts, now: Instant): WholeLane[] {
  const byTask = <Row extends { task: string | null }>(rows: readonly Row[]): ((id: string | null) => Row[]) => {
    const groups = groupBy(rows, ({ task }) => task ?? "");
    return (id) => groups.get(id ?? "") ?? [];
  };
  const [activities, marks, edges] = [byTask(facts.activities), byTask(facts.marks), byTask(facts.edges)];
  const [gates, permits] = [byTask(facts.gates), byTask(facts.permits)];
  const tasks = new Map(facts.tasks.map((task) => [task.id, task]));
  const replicas = groupBy(facts.tasks, ({ replicaOf }) => replicaOf ?? "");
  const meters = new Map(facts.usage.map((usage) => [usage.id, usage]));
  const everything = facts.activities.map((each) => spanOf(each, now));
  const busy = merged(everything, HANDOVER);
  const baselines = everything.filter(({ kind }) => kind === "baseline");

  const holdsOf = ({ id, awaitsBase }: TimedTask, start: Instant | undefined): WaitFacts["holds"] => {
    const last = (task: string, kinds: string[]): Instant | undefined =>
      marks(task).findLast(({ kind, at }) => kinds.includes(kind) && at <= (start ?? now))?.at;
    const needs = edges(id).map(({ need, parent }) => {
      const isLanding = awaitsBase && parent;
      const { status } = tasks.get(need) ?? {};
      const isMet = start !== undefined || status === "landed" || (!isLanding && status && isDelivered(status));
      return isMet ? ((isLanding ? undefined : last(need, ["delivered"])) ?? last(need, ["landed"]) ?? 0) : Infinity;
    });
    const isGated = start === undefined && gates(id).some(({ state }) => state === "open");
    // Clearing a gate is what leaves a note on a task that has not started.
    const cleared = gates(id).length > 0 ? (last(id, ["note"]) ?? 0) : 0;
    // A task that started before the base's checks had ended did not wait for them.
    const checked = baselines.findLast(({ to }) => to <= (start ?? now))?.to ?? 0;
    return [
      { kind: "needs", until: Math.max(0, ...needs), reason: listOf(edges(id).map(({ need }) => shortIdOf(need))) },
      { kind: "gate", until: isGated ? Infinity : cleared, reason: "a prerequisite outside the plan" },
      { kind: "base", until: checked, reason: "its setup and checks" },
    ];
  };

  const laneOf = (id: string | null, of: WholeLane["of"]): WholeLane => {
    const usage = activities(id).flatMap(({ attempt }) => (attempt && meters.get(attempt.id)) ?? []);
    const active = activities(id).flatMap((activity) => {
      const span = spanOf(activity, now);
      if (!activity.attempt) return span;
      const { id: meter, number, agent } = activity.attempt;
      const used = projectUsage([meters.get(meter) ?? UNMETERED]);
      return withPermits({ ...span, attempt: { number, agent, usage: used } }, permits(id));
    });
    const task = of === "lead" ? undefined : tasks.get(id ?? "");
    const tried = (task ? (replicas.get(task.id) ?? []) : []).flatMap((replica) => activities(replica.id));
    const all = [
      ...active,
      ...whileReplicasRun(
        tried.map((each) => spanOf(each, now)),
        active,
        now,
      ),
    ];
    const start = merged(all)[0]?.from;
    const waits = task ? waitsOf({ task, marks: marks(id), active: all, holds: holdsOf(task, start), busy, now }) : [];
    return { id: id ?? facts.plan, of, spans: [...all, ...waits].sort((a, b) => a.from - b.from), usage };
  };

  const own = replicas.get("") ?? [];
  const leads = own.filter(({ id }) => isSeat(id)).map(({ id }) => laneOf(id, "lead"));
  return [
    ...[...leads, laneOf(null, "plan")].filter(({ spans }) => spans.length > 0),
    ...own
      .filter(({ id }) => !isSeat(id))
      .flatMap(({ id }) => [laneOf(id, "task"), ...(replicas.get(id) ?? []).map((each) => laneOf(each.id, "replica"))]),
  ];
}
