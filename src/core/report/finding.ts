import type { Instant } from "../task.ts";
import { agentOf, shortIdOf } from "../task.ts";
import { listOf, oneLine } from "../text.ts";
import type { PlanFacts, Standing } from "./facts.ts";
import type { WakeRefusal } from "./wake.ts";

/** The report's sections, in its order. */
export const SECTIONS = {
  available: "Available work",
  "needs-you": "Needs you",
  machines: "Machines",
  review: "Ready for review",
  idle: "Idle",
  "in-flight": "In flight",
  looping: "Looping",
  parked: "Parked",
  resources: "Resources",
  landing: "Landing",
  mail: "Undelivered mail",
  provider: "Stopped by the provider",
  stranded: "Stranded",
  launches: "Launches",
  slow: "Slow paths",
} as const;

export type Section = keyof typeof SECTIONS;

export const SECTION_NAMES = Object.keys(SECTIONS) as Section[];

/** Every kind of finding, with its section. */
export const KINDS = {
  "never-started": "available",
  "given-up": "available",
  question: "needs-you",
  draft: "needs-you",
  blocked: "needs-you",
  "lost-need": "needs-you",
  unlanded: "needs-you",
  held: "needs-you",
  drift: "needs-you",
  gate: "needs-you",
  collision: "needs-you",
  budget: "needs-you",
  delivery: "needs-you",
  combination: "needs-you",
  "forge-paused": "needs-you",
  "plan-stopped": "needs-you",
  unwatched: "needs-you",
  unattended: "needs-you",
  "wakes-spent": "needs-you",
  "reset-stuck": "needs-you",
  "machine-away": "machines",
  "late-work": "machines",
  delivered: "review",
  idle: "idle",
  "unfinished-call": "idle",
  "in-flight": "in-flight",
  looping: "looping",
  parked: "parked",
  "parked-for-you": "parked",
  "parked-in-vain": "parked",
  "resource-wait": "resources",
  "reset-owed": "resources",
  "landing-queued": "landing",
  "landing-armed": "landing",
  "landing-checks": "landing",
  "landing-dropped": "landing",
  "landing-unreadable": "landing",
  "mail-overdue": "mail",
  "mail-failed": "mail",
  "mail-sending": "mail",
  "mail-queued": "mail",
  "mail-in-call": "mail",
  "mail-held": "mail",
  "mail-ended": "mail",
  "mail-stopped": "mail",
  "mail-seat": "mail",
  "provider-waiting": "provider",
  "provider-stopped": "provider",
  stranded: "stranded",
  account: "stranded",
  "no-session": "launches",
  abandoned: "launches",
  "slow-path": "slow",
} as const satisfies Record<string, Section>;

export type FindingKind = keyof typeof KINDS;

/** One row of the report. */
export interface Finding {
  kind: FindingKind;
  section: Section;
  /** A task's full id. For what concerns no one task: a plan, a machine, an account or an operation. */
  subject: string;
  project: string | null;
  plan: string | null;
  /** The first of the tasks that have this cause. */
  tasks: string[];
  /** The first of the tasks that wait for those. */
  dependents: string[];
  /** How many there are of each. */
  counts: { tasks: number; dependents: number };
  /** Null when it is not known. */
  since: Instant | null;
  agent: string | null;
  machine: string | null;
  actionable: boolean;
  /** Whole sentences, with no ages in them. */
  evidence: string;
  fix: string | null;
  /** Other command lines, for a user who would decide otherwise. */
  alternatives: string[];
  /** Why waiting is right, if it is. */
  waiting: string | null;
  mail?: { count: number; ids: string[]; failures: number; dueAt: Instant | null; refusal: WakeRefusal | null };
  /** What the user may want to do about a row that needs no fix. */
  offers?: string[];
  /** The question that it is about. */
  question?: number;
  /** The question asks for a permit, which only the user can give. */
  permit?: true;
  /** What a lead or operator that Towline runs last decided about it. */
  decision?: string;
  /** What of it counts as a change, besides its kind, subject, mark and fix. Null keeps it out of the fingerprint. */
  meaning: string | null;
}

/** A row has a fix, or says why to wait, or both. With no `waiting` it is actionable. */
type Way = { fix: string; waiting?: string | null } | { fix?: string | null; waiting: string };

export type Row = Pick<Finding, "evidence"> &
  Way &
  Partial<
    Pick<
      Finding,
      | "subject"
      | "since"
      | "agent"
      | "machine"
      | "dependents"
      | "alternatives"
      | "mail"
      | "offers"
      | "question"
      | "permit"
      | "meaning"
    >
  >;

const MOST_IDS = 20;
const LONGEST_TEXT = 1500;

export function sentence(text: string): string {
  const whole = /[.?!]$/.test(text) ? text : `${text}.`;
  // A name or a path keeps its case.
  return whole.replace(
    /^(?:a(?= guard)|the|its?|no|you|on|check|setup|smoke|agent|process|pull) (?!and )/,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
}

/** One command line for many tasks. Past the limit the finding stays, with a fix for the next of them. */
export function forEach<Item>(items: readonly Item[], command: (item: Item) => string): string {
  return items.slice(0, MOST_IDS).map(command).join(" && ");
}

export function namesOf(ids: readonly string[]): string {
  return listOf(ids.map(shortIdOf));
}

/** A finding that belongs to no plan. */
export function homeFinding(
  kind: FindingKind,
  subject: string,
  { evidence, fix = null, waiting = null, ...rest }: Row,
): Finding {
  return {
    kind,
    section: KINDS[kind],
    subject,
    project: null,
    plan: null,
    tasks: [],
    dependents: [],
    counts: { tasks: 0, dependents: 0 },
    since: null,
    agent: null,
    machine: null,
    actionable: waiting === null,
    // Outside text on a line of its own could pass for a fix.
    evidence: oneLine(evidence, LONGEST_TEXT),
    fix,
    alternatives: [],
    waiting: waiting && oneLine(waiting, LONGEST_TEXT),
    meaning: evidence,
    ...rest,
  };
}

/** A task waits for all its replicas, and goes on without one that is cancelled. */
function withoutReplicas(some: readonly Standing[]): string[] {
  const replicas = some.filter(({ task }) => task.replicaOf !== null && (task.block || task.wait));
  return replicas.length > 0 ? [forEach(replicas, ({ task }) => `towline task cancel ${task.id}`)] : [];
}

/** A finding about some tasks of a plan that share a cause, or with none, about the plan itself. */
export function planFinding(
  kind: FindingKind,
  { plan, project, lastEventAt }: PlanFacts,
  some: readonly Standing[],
  row: Row,
): Finding {
  const tasks = some.map(({ task }) => task.id);
  const since = some.length > 0 ? Math.min(...some.map(({ task }) => task.since)) : lastEventAt;
  const agent = [...new Set(some.map(({ task }) => agentOf(task).name))].join(", ") || null;
  const held = row.dependents?.length ? ` This holds up ${namesOf(row.dependents)}.` : "";
  return {
    ...homeFinding(kind, (tasks.length === 1 && tasks[0]) || plan.id, {
      since,
      agent,
      ...row,
      evidence: row.evidence + held,
      alternatives: [...(row.alternatives ?? []), ...withoutReplicas(some)],
    }),
    project: some[0]?.base.projectName ?? project,
    plan: plan.id,
    tasks: tasks.slice(0, MOST_IDS),
    dependents: row.dependents?.slice(0, MOST_IDS) ?? [],
    counts: { tasks: tasks.length, dependents: row.dependents?.length ?? 0 },
    machine: row.machine ?? ([...new Set(some.flatMap(({ machine }) => machine ?? []))].join(", ") || null),
  };
}

export function taskFinding(kind: FindingKind, standing: Standing, row: Row): Finding {
  return planFinding(kind, standing.of, [standing], row);
}
