import { describeDrift, explainDrift } from "../explain-forge.ts";
import type { TaskGate } from "../gate.ts";
import { describeGate } from "../gate.ts";
import { groupBy } from "../groups.ts";
import { nameOf } from "../issue.ts";
import { rereadCommandOf } from "../plan.ts";
import { hasBeenTried, isClosed, releasesDependents } from "../task.ts";
import { listOf, oneLine } from "../text.ts";
import type { Gate } from "../work.ts";
import type { PlanFacts, Standing } from "./facts.ts";
import { heldUpBy, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { forEach, namesOf, planFinding, sentence, taskFinding } from "./finding.ts";

/** A need that will not come, for the tasks that still wait for it. */
export function lostNeeds(of: PlanFacts): Finding[] {
  return tasksIn(of, "cancelled", "archived").flatMap((need) => {
    const { id, status, landed } = need.task;
    const waiting = need.followers.filter(({ task }) => task.status === "waiting" && !task.wait);
    if (landed !== null || waiting.length === 0) return [];
    const dependents = heldUpBy(need);
    const cancel = forEach(dependents, (each) => `towline task cancel ${each}`);
    const way = status === "cancelled" ? { fix: `towline task retry ${id}`, alternatives: [cancel] } : { fix: cancel };
    return taskFinding("lost-need", need, { evidence: `It is ${status}.`, dependents, ...way });
  });
}

/** A hold is the user's own doing, and is worth a row only for what else it stops. */
export function holds(of: PlanFacts): Finding[] {
  return tasksIn(of, "waiting", "ready").flatMap((standing) => {
    const { id, held, replicaOf } = standing.task;
    const isOwn = held && !of.tasks.get(replicaOf ?? "")?.task.held;
    const dependents = isOwn ? heldUpBy(standing) : [];
    const way = { fix: `towline task release ${id}`, waiting: "That was your choice." };
    return dependents.length > 0
      ? taskFinding("held", standing, { since: null, evidence: "It is held.", dependents, ...way })
      : [];
  });
}

/** Under `layout: wait`, a join waits until a person has landed its parents. */
export function unlandedParents(of: PlanFacts): Finding[] {
  const waiting = tasksIn(of, "waiting").filter(
    ({ task, needs, gates }) =>
      task.awaitsBase && task.parent === null && !task.drift && gates.length === 0 && needs.every(releasesDependents),
  );
  const parents = [
    ...new Set(
      waiting.flatMap(({ needs }) =>
        needs.flatMap(({ need, parent, landed }) => (parent && landed === null ? need : [])),
      ),
    ),
  ];
  const isLanding = of.requests.some(({ wish }) => wish.kind === "land");
  if (parents.length === 0 || isLanding) return [];
  const evidence = `It starts only once ${namesOf(parents)} have landed. After merging by hand, start the plan.`;
  return [
    planFinding("unlanded", of, waiting, {
      evidence,
      dependents: heldUpBy(...waiting),
      fix: `towline land ${of.plan.id}`,
    }),
  ];
}

export function gates(of: PlanFacts): Finding[] {
  const shut = ({ gates }: Standing): (TaskGate & { gate: Gate })[] =>
    gates.flatMap(({ gate, ...rest }) => (gate.kind === "question" ? [] : { ...rest, gate }));
  const gated = tasksIn(of, "waiting").filter(
    (each) => (!hasBeenTried(each.task) || each.task.parent === null) && shut(each).length > 0,
  );
  return [
    ...groupBy(gated, (each) =>
      shut(each)
        .map(({ key }) => key)
        .join(),
    ).values(),
  ].map((tasks) => {
    const [{ base }] = tasks;
    const names = shut(tasks[0]).map(({ gate, seen }) => describeGate(gate, seen, base.forge?.repo ?? "", base.name));
    return planFinding("gate", of, tasks, {
      evidence: `The gate is ${oneLine(names.join("; and "), 600)}. Release it only if that is done.`,
      dependents: heldUpBy(...tasks),
      fix: forEach(tasks, ({ task }) => `towline task release ${task.id}`),
    });
  });
}

/** One consent covers all that has not started. A task that has started keeps its packet, and is decided by itself. */
export function drift(of: PlanFacts): Finding[] {
  const drifted = [...of.tasks.values()].filter(({ task }) => task.drift && !isClosed(task.status));
  const unstarted = drifted.filter(({ task }) => !hasBeenTried(task));
  const repo = of.bases[0]?.forge?.repo ?? "";
  const changes = [
    ...of.added.map((ref) => `${nameOf(ref, repo)} is new`),
    ...unstarted.map(({ task }) => `that of ${task.shortId} ${describeDrift(task.drift ?? [])}`),
  ];
  const started = drifted.flatMap((standing) => {
    const { reason, fix } = (hasBeenTried(standing.task) && explainDrift(standing.task)) || {};
    return reason && fix ? taskFinding("drift", standing, { since: null, evidence: sentence(reason), fix }) : [];
  });
  if (changes.length === 0) return started;
  const row = {
    since: null,
    evidence: `The issues have changed, which needs your consent: ${listOf(changes)}.`,
    dependents: heldUpBy(...unstarted),
    fix: `${rereadCommandOf(of.plan)} --yes`,
  };
  return [planFinding("drift", of, unstarted, row), ...started];
}
