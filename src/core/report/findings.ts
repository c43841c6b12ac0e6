import { availableWork } from "./available.ts";
import { blockedTasks } from "./blocked.ts";
import { collisions } from "./collisions.ts";
import { deliveredTasks } from "./delivered.ts";
import type { Facts, PlanFacts } from "./facts.ts";
import { isUnderWay } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { SECTION_NAMES } from "./finding.ts";
import { lateLaunches } from "./launches.ts";
import { awayMachineOf, awayMachines, lateWork, mayMislead } from "./machines.ts";
import { undeliveredMail } from "./mail.ts";
import type { Moment } from "./moment.ts";
import { parkedWorkers } from "./parked.ts";
import { planTroubles, unwatchedPlan } from "./plans.ts";
import { drift, gates, holds, lostNeeds, unlandedParents } from "./prerequisites.ts";
import { providerFindings } from "./provider.ts";
import { openQuestions } from "./questions.ts";
import { resourceFindings } from "./resources.ts";
import { spentWakes, unattendedPlan } from "./seats.ts";
import { runningWorkers } from "./workers.ts";

function findingsOfPlan(of: PlanFacts, available: readonly Finding[], facts: Facts, moment: Moment): Finding[] {
  const mail = [...of.tasks.values()].flatMap((standing) => undeliveredMail(standing, facts, moment));
  const resources = resourceFindings(of, facts);
  if (!isUnderWay(of)) return [...mail, ...resources];
  const launches = lateLaunches(of, facts, moment);
  const told = [...available.filter(({ plan }) => plan === of.plan.id), ...launches].flatMap(({ tasks }) => tasks);
  return [
    ...unwatchedPlan(of, facts, told, moment),
    ...unattendedPlan(of, facts),
    ...spentWakes(of, facts),
    ...planTroubles(of, moment),
    ...awayMachines(of, facts, moment),
    ...lateWork(of),
    ...openQuestions(of),
    ...blockedTasks(of, facts, mail, moment),
    ...lostNeeds(of),
    ...holds(of),
    ...unlandedParents(of),
    ...drift(of),
    ...gates(of),
    ...collisions(of),
    ...deliveredTasks(of, facts),
    ...parkedWorkers(of, moment),
    ...providerFindings(of, facts, moment),
    ...mail,
    ...launches,
    ...resources,
  ];
}

export function inSectionOrder(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((a, b) => SECTION_NAMES.indexOf(a.section) - SECTION_NAMES.indexOf(b.section));
}

/** All that there is to say of the plans. */
export function findingsOf(facts: Facts, moment: Moment): Finding[] {
  const available = availableWork(facts, moment);
  const away = new Set(
    facts.plans.flatMap(({ tasks }) =>
      [...tasks.values()].flatMap((each) => (awayMachineOf(each, facts) ? each.task.id : [])),
    ),
  );
  const all = inSectionOrder([
    ...available,
    ...runningWorkers(facts, moment),
    ...facts.plans.flatMap((of) => findingsOfPlan(of, available, facts, moment)),
  ]);
  return all.filter((finding) => !(away.has(finding.subject) && mayMislead(finding)));
}
