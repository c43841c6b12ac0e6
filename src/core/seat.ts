import type { PlanDefinition } from "./definition.ts";
import type { Identity, ProcessMark } from "./identity.ts";
import type { Plan, PlanStatus } from "./plan.ts";
import type { Finding } from "./report/finding.ts";
import type { Instant, TaskChange } from "./task.ts";

/**
 * A seat is stored as a plan of one task, whose id no user's plan can have. So its mail, questions, turns, limits and
 * usage are those of any task, whoever holds it. The task is held while Towline runs no agent for the seat.
 */
export interface Seat {
  /** `plan@<id>` or `project@<name>`. */
  id: string;
  project: number;
  /** Null for a project's seat. A plan that is being drafted has its seat before it exists. */
  plan: string | null;
  holder: Holder | null;
  /** When the holder last changed. */
  since: Instant;
  /** What its agent's next turn is for. Mail alone has it go on with the last. */
  order: Order | null;
  /** What its agent gave for the last `consult`. It is an agent's word, and unchecked. */
  answer: { value: unknown } | null;
  /** The keys of the actionable findings that its agent has been given. */
  seen: string[];
  /** How many more times its agent may be woken. */
  wakesLeft: number;
}

export type Holder =
  | { kind: "user" }
  /** The user's own agent, as an operator. */
  | ({ kind: "process" } & ProcessMark)
  /** Towline runs the seat's agent, and wakes it. `wakes` is how often the user has allowed that at a time. */
  | { kind: "resident"; wakes: number }
  /** A resident that has left, since it was due a wake and had none. The seat is free. */
  | { kind: "spent"; wakes: number };

/** A finding as a resident is told of it. `number` is null for one that only shows the rest of its section. */
export type Told = Pick<
  Finding,
  "kind" | "section" | "subject" | "plan" | "evidence" | "fix" | "alternatives" | "waiting"
> & { number: number | null };

export type Order =
  /** It reads the repository, and answers through the schema. `sequel` is for a session that has had an earlier one. */
  | { kind: "consult"; packet: string; sequel: string | null; schema: object; isSent: boolean }
  | { kind: "steer"; findings: Told[] };

export const SEAT_TASK = "seat";

export function isSeat(plan: string): boolean {
  return /^(plan|project)@/.test(plan);
}

export function seatOfPlan(plan: string): string {
  return `plan@${plan}`;
}

export function taskOfSeat(seat: string): string {
  return `${seat}/${SEAT_TASK}`;
}

export function roleOfSeat({ plan }: Pick<Seat, "plan">): "lead" | "operator" {
  return plan === null ? "operator" : "lead";
}

/** Between two turns. */
export const AT_REST = {
  status: "waiting",
  wait: { kind: "seat", until: null },
  next: { kind: "work" },
  interruptions: 0,
  retries: null,
} as const satisfies TaskChange;

export type SeatSettings = Pick<PlanDefinition, "disk" | "keepAwake" | "notify" | "thresholds" | "lead">;

/** `planStatus` is null for a project's seat, and for a plan that is not stored yet. */
export type SeatOfPlan = Seat & { planStatus: PlanStatus | null };

/** Whether its holder is still there is read each time, and is never a matter of age. */
export type SeatFacts = SeatOfPlan & { isLive: boolean };

/** A plan's seat ends with it. */
export const ENDED: readonly (PlanStatus | null)[] = ["completed", "cancelled", "archived"];

/** Its resident has no wake left, or has left for that reason. */
export function isOutOfWakes({ holder, wakesLeft }: Seat): boolean {
  return holder?.kind === "spent" || (holder?.kind === "resident" && wakesLeft === 0);
}

/** A plan's own seat if that is among these, and otherwise its project's. */
export function nearestSeat(
  seats: readonly SeatFacts[],
  { id, project }: Pick<Plan, "id" | "project">,
): SeatFacts | undefined {
  return seats.find(({ plan }) => plan === id) ?? seats.find((seat) => seat.plan === null && seat.project === project);
}

/** The nearest of those that have a live holder. */
export function coveringSeat(seats: readonly SeatFacts[], plan: Pick<Plan, "id" | "project">): SeatFacts | undefined {
  const live = seats.filter(({ isLive }) => isLive);
  return nearestSeat(live, plan);
}

/** A worker or reviewer can hold none. */
export function holderFor(identity: Identity): Holder | undefined {
  if (identity.role === "user") return { kind: "user" };
  return identity.role === "operator" && identity.process ? { kind: "process", ...identity.process } : undefined;
}

export function isHeldBy({ id, holder }: Seat, identity: Identity): boolean {
  if (holder?.kind === "resident") return "seat" in identity && identity.seat === id;
  const own = holderFor(identity);
  if (holder?.kind !== "process" || own?.kind !== "process") return holder !== null && holder.kind === own?.kind;
  return holder.pid === own.pid && holder.start === own.start && holder.boot === own.boot;
}

export function describeHolder(seat: Seat): string {
  const { holder } = seat;
  if (holder?.kind === "process") return `an operator (process ${holder.pid})`;
  if (holder?.kind === "resident") return `the ${roleOfSeat(seat)} that Towline runs`;
  return holder?.kind === "user" ? "the user" : "nobody";
}
