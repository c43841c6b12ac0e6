// The store keeps no record of waits. They are the gaps between a task's attempts and checks, named from its history.
import { type Instant, isClosed } from "../task.ts";
import { oneLine } from "../text.ts";
import type { Mark, TimedTask } from "./facts.ts";
import { gapsIn, type Interval, merged, type Span, type WaitKind } from "./span.ts";

/** A shorter gap is the controller taking its next step. */
export const HANDOVER = 1000;

export interface WaitFacts {
  task: TimedTask;
  marks: readonly Mark[];
  /** Its own attempts and checks. */
  active: readonly Interval[];
  /** What held it before it first started, earliest first. `until` is infinite for what still does. */
  holds: readonly { kind: "needs" | "gate" | "base"; until: Instant; reason: string }[];
  /** When anything of the plan ran, merged. */
  busy: readonly Interval[];
  now: Instant;
}

/** With no `kind`, the task waits for nothing. */
interface Change {
  at: Instant;
  kind: WaitKind | null;
  reason: string | null;
}

/** Reads what `explainWaitFor` wrote. Parking is first, since it quotes a worker. */
export function kindOfWait(text: string): WaitKind {
  if (text.startsWith("its worker is parked")) return "parked";
  if (/^the provider failed|; it goes on then$|is being throttled|`usageCeiling`/.test(text)) return "limit";
  if (/^waits for its replicas|^it has passed/.test(text)) return "replicas";
  return text.endsWith("the join that it is built on") ? "needs" : "slot";
}

const KINDS: Record<NonNullable<TimedTask["wait"]>["kind"], WaitKind | null> = {
  retry: "limit",
  account: "limit",
  task: "parked",
  time: "parked",
  join: "needs",
  replicas: "replicas",
  choice: "replicas",
  seat: null,
};

function changeAt({ kind, text, at }: Mark): Change[] {
  if (kind === "note") return [];
  if (["delivered", "landed", "cancelled", "archived", "warning"].includes(kind))
    return [{ at, kind: null, reason: null }];
  const wait = kind === "blocked" ? "person" : kind === "waiting" ? kindOfWait(text) : "slot";
  return [{ at, kind: wait, reason: wait === "slot" ? null : oneLine(text, 200) }];
}

/** Many changes of status leave no line in the history, so the present one is taken from the task. */
function presentOf({ task: { status, since, held, wait, replicaOf }, active }: WaitFacts, last?: Change): Change[] {
  const as = (kind: WaitKind | null, reason: string | null = null): Change[] =>
    last?.kind === kind ? [] : [{ at: since, kind, reason }];
  if (status === "delivered" || isClosed(status)) return as(null);
  // A replica that has failed waits for nobody.
  if (status === "blocked") return replicaOf !== null && last?.kind === null ? [] : as("person");
  if (wait) return as(KINDS[wait.kind]);
  if (status === "waiting") return active.length > 0 ? as("needs") : [];
  return held ? as("person", "it is held") : as("slot");
}

/** A task does not wait for a slot while nothing in its plan has one. */
function bySlots(part: Interval, busy: readonly Interval[]): (Interval & { kind: WaitKind })[] {
  const idle = gapsIn(part, busy);
  return [
    ...idle.map((each) => ({ ...each, kind: "idle" as const })),
    ...gapsIn(part, idle).map((each) => ({ ...each, kind: "slot" as const })),
  ].filter(({ from, to }) => to - from >= HANDOVER);
}

export function waitsOf(facts: WaitFacts): Span[] {
  const { task, marks, holds, busy, now } = facts;
  const active = merged(facts.active);
  const recorded = marks.flatMap(changeAt);
  const changes: Change[] = [
    { at: task.createdAt, kind: "slot", reason: null } as const,
    // Whatever it had waited for was over when it started.
    ...active.map(({ from }): Change => ({ at: from, kind: "slot", reason: null })),
    ...recorded,
    ...presentOf(
      facts,
      recorded.findLast(({ at }) => at >= (active.at(-1)?.from ?? 0)),
    ),
  ].toSorted((a, b) => a.at - b.at);
  const delivered = new Set(marks.flatMap(({ kind, at }) => (kind === "delivered" ? at : [])));

  const spans: Span[] = [];
  const add = ({ from, to }: Interval, kind: WaitKind, reason: string | null): void => {
    const last = spans.at(-1);
    if (last?.to === from && last.kind === kind && last.reason === reason) from = spans.pop()?.from ?? from;
    if (from < to) spans.push({ type: "wait", kind, from, to, open: to === now, time: to - from, reason });
  };
  for (const [index, { at, kind, reason }] of changes.entries()) {
    if (kind === null) continue;
    for (const part of gapsIn({ from: at, to: changes[index + 1]?.at ?? now }, active)) {
      if (kind !== "slot") {
        add(part, kind, reason);
        continue;
      }
      for (const hold of part.to <= (active[0]?.from ?? now) ? holds : []) {
        const until = Math.max(part.from, Math.min(hold.until, part.to));
        add({ from: part.from, to: until }, hold.kind, hold.reason);
        part.from = until;
      }
      if (!delivered.has(part.to)) for (const each of bySlots(part, busy)) add(each, each.kind, null);
      else if (part.to - part.from >= HANDOVER) add(part, "delivery", null);
    }
  }
  return spans;
}
