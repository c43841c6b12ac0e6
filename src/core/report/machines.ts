import { groupBy } from "../groups.ts";
import { type MachineRecord, marginOf } from "../machine.ts";
import { describeAbsence } from "../whereabouts.ts";
import type { Facts, PlanFacts, Standing } from "./facts.ts";
import { heldUpBy } from "./facts.ts";
import type { Finding, Row } from "./finding.ts";
import { namesOf, planFinding } from "./finding.ts";
import type { Moment } from "./moment.ts";

const named = (some: readonly Standing[]): string => namesOf(some.map(({ task }) => task.id));

/** With no controller nobody listens, so a stored silence says nothing, and the plan has a row for that. */
export function awayMachineOf({ away }: Standing, { controllerRunning }: Facts): MachineRecord | undefined {
  return away?.state === "silent" && !controllerRunning ? undefined : away;
}

function awayRow(machine: MachineRecord, some: readonly Standing[], moment: Moment): Row {
  const { id, state, heardAt, profile } = machine;
  const lapsesAt = heardAt + profile.lease;
  const evidence = `The machine ${id} ${describeAbsence(machine)}, so the state of ${named(some)} is unknown. Its lease may run out at ${moment.format(lapsesAt)}, and it then stops and saves its work.`;
  const row = { subject: id, machine: id, since: machine.since, meaning: state };
  if (state === "silent") {
    const movesAt = moment.format(lapsesAt + marginOf(profile.lease));
    return {
      ...row,
      evidence,
      waiting: `It may be back. If not, its tasks move to another machine, from ${movesAt} on.`,
    };
  }
  const mend =
    state === "cut-off"
      ? "No task moves until the server can be reached. Start it, or mend the home's `nats`."
      : `Install this version on ${id}, and join it again.`;
  return {
    ...row,
    evidence: `${evidence} ${mend}`,
    dependents: heldUpBy(...some),
    fix: state === "cut-off" ? "towline doctor" : "towline machine list",
  };
}

/** One row for each machine, however many of the plan's tasks it has. */
export function awayMachines(of: PlanFacts, facts: Facts, moment: Moment): Finding[] {
  const groups = groupBy([...of.tasks.values()], (standing) => awayMachineOf(standing, facts));
  return [...groups].flatMap(([machine, some]) =>
    machine ? planFinding("machine-away", of, some, awayRow(machine, some, moment)) : [],
  );
}

export function lateWork(of: PlanFacts): Finding[] {
  const left = [...of.tasks.values()].flatMap((standing) => standing.leftOn.map((machine) => ({ machine, standing })));
  return [...groupBy(left, ({ machine }) => machine)].map(([{ id, since }, group]) => {
    const some = group.map(({ standing }) => standing);
    return planFinding("late-work", of, some, {
      subject: id,
      machine: id,
      since,
      evidence: `The machine ${id} has lost its lease, and may hold work on ${named(some)} that was never collected.`,
      waiting: "That is saved under refs/towline/saved/ when the machine is back. No task waits for it.",
    });
  });
}

/** These read a silence as the worker's, and their fixes could not reach it. */
export function mayMislead({ kind, section }: Finding): boolean {
  if (section === "mail") return kind !== "mail-ended" && kind !== "mail-stopped" && kind !== "mail-seat";
  return kind === "no-session" || section === "available";
}
