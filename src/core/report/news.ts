import type { Cause } from "../cause.ts";
import type { Seat, Told } from "../seat.ts";
import type { PlanFacts } from "./facts.ts";
import type { Finding } from "./finding.ts";

const MOST_TOLD = 30;

/** Someone has chosen these, or only the user can lift them. */
const LEFT_ALONE: (Cause["kind"] | undefined)[] = ["interrupted", "stopped", "opened", "budget"];

function concerns(seat: Seat, of: PlanFacts, { kind, tasks, permit }: Finding): boolean {
  const some = tasks.flatMap((id) => of.tasks.get(id) ?? []);
  if (kind === "budget" || permit) return false;
  if (some.length > 0 && some.every(({ task }) => LEFT_ALONE.includes(task.block?.cause.kind))) return false;
  // An operator has only its own project's tasks, and a plan as a whole only if that works nowhere else.
  const bases = some.length > 0 ? some.map(({ base }) => base) : of.bases;
  return seat.plan !== null || bases.every(({ project }) => project === seat.project);
}

/** The findings of these plans that the seat's resident may do something about. */
export function concerning(seat: Seat, plans: readonly PlanFacts[], findings: readonly Finding[]): Finding[] {
  const byId = new Map<string | null, PlanFacts>(plans.map((of) => [of.plan.id, of]));
  return findings.filter((finding) => {
    const of = byId.get(finding.plan);
    return of !== undefined && concerns(seat, of, finding);
  });
}

/** A task that is blocked anew in the same words is news again. A plan's own `since` moves with every event. */
function keyOf({ plan, kind, subject, tasks, since, meaning, fix }: Finding, hash: (value: unknown) => string): string {
  return `${plan} ${hash([kind, subject, tasks, tasks.length > 0 && since, meaning, fix]).slice(0, 16)}`;
}

/**
 * What a resident is to be told of some plans' findings: the sections that have a new actionable one, or nothing.
 * `seen` is what it then knows of. That keeps what it knew of other plans, and loses what has cleared.
 */
export function newsAmong(
  before: readonly string[],
  plans: readonly string[],
  findings: readonly Finding[],
  hash: (value: unknown) => string,
): { told: Told[]; seen: string[] } {
  const keys = new Map(
    findings.filter(({ actionable }) => actionable).map((finding) => [finding, keyOf(finding, hash)]),
  );
  const [present, known] = [new Set(keys.values()), new Set(before)];
  const fresh = [...keys].filter(([, key]) => !known.has(key)).slice(0, MOST_TOLD);
  const kept = before.filter((key) => present.has(key) || !plans.includes(key.split(" ")[0] ?? ""));
  const news = fresh.map(([finding]) => finding);
  const rest = findings.filter(
    (finding) =>
      !news.includes(finding) &&
      (!keys.has(finding) || known.has(keys.get(finding) ?? "")) &&
      news.some(({ section }) => section === finding.section),
  );
  const told = [...news, ...rest.slice(0, MOST_TOLD)].map(
    ({ kind, section, subject, plan, evidence, fix, alternatives, waiting }, index) => ({
      number: index < news.length ? index + 1 : null,
      kind,
      section,
      subject,
      plan,
      evidence,
      fix,
      alternatives,
      waiting,
    }),
  );
  return { told, seen: [...kept, ...fresh.map(([, key]) => key)] };
}
