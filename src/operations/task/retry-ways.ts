import { ciFailure } from "../../core/ci.ts";
import { describeRemarks } from "../../core/comments.ts";
import { edited, mendingClash, retried } from "../../core/decide.ts";
import type { AgentSpec } from "../../core/definition.ts";
import { isReplicating } from "../../core/replica.ts";
import type { Difference } from "../../core/revision.ts";
import type { Clash } from "../../core/stack.ts";
import { hasStarted, shortIdOf, type Task } from "../../core/task.ts";
import { listOf, oneLine } from "../../core/text.ts";
import { deliveryOf, isCurrent } from "../../store/deliveries.ts";
import { handOverComments, restackOnBase, startRepair } from "../../store/delivery-turns.ts";
import { stackOn } from "../../store/edges.ts";
import { bases } from "../../store/plans.ts";
import { withdrawQuestions } from "../../store/questions.ts";
import { dropReplicas, redirectTask, startTaskOver } from "../../store/redirect.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import { refusal } from "./outcome.ts";
import { retryReplicas } from "./replicas.ts";

export function switchAgent(store: Store, seen: Task, { name }: AgentSpec): string {
  const task = dropReplicas(store, seen, `its task goes on with ${name} alone`);
  const change = retried(task);
  const next = { ...change.next, kind: change.next?.kind ?? "work", none: false, followUp: false };
  withdrawQuestions(store, task.id);
  redirectTask(
    store,
    task,
    { ...change, status: task.parent === null ? "waiting" : "ready", next, retries: null },
    `It goes on with ${name}.`,
  );
  return isReplicating(seen)
    ? `${task.id} goes on with ${name} alone, from its parent. The work of its replicas is kept.`
    : `${task.id} goes on with ${name}, on the same branch.`;
}

export function startOver(store: Store, task: Task): string {
  startTaskOver(store, task, "It starts over from its parent.");
  if (isReplicating(task)) return `${task.id} starts over from its parent. The work of its earlier replicas is kept.`;
  return `${task.id} starts over from its parent. Its earlier work will be saved under refs/towline/saved/${task.id}/.`;
}

function mendClash(store: Store, task: Task, clash: Clash): string {
  for (const other of clash.with) stackOn(store, task.id, other, "added to mend a clash");
  const onto = listOf(clash.with.map(shortIdOf)) || bases.get(store, task.base).name;
  redirectTask(store, task, mendingClash(clash), `It is built on ${onto} from now on.`);
  return `${task.id} will be built on ${onto}, and its worker will mend the clash.`;
}

function mendPull(store: Store, task: Task): string | undefined {
  const delivery = deliveryOf(store, task);
  if (delivery?.task !== task.id || !isCurrent(store, delivery)) return undefined;
  const { name } = bases.get(store, task.base);
  if (delivery.ci.verdict?.kind === "conflict") {
    restackOnBase(store, task, `It is built on ${name} as that is now.`);
    return `${task.id} will be built on ${name}, and its worker will resolve the conflict.`;
  }
  const { verdict } = delivery.ci;
  const { checks } = delivery.reported ?? {};
  if (delivery.comments.offered.length === 0) {
    if ((verdict?.kind !== "stopped" && verdict?.kind !== "inherited") || !checks || !("checks" in checks))
      return undefined;
    const failed = checks.checks.filter((check) => verdict.names.includes(check.name));
    startRepair(store, delivery, ciFailure(failed.map((check) => ({ ...check, log: null }))), {
      text: "It is retried.",
    });
    return `The worker of ${task.id} is asked to mend ${oneLine(listOf(verdict.names), 200)}.`;
  }
  handOverComments(store, delivery);
  return `The worker of ${task.id} gets ${describeRemarks(delivery.comments.offered)}.`;
}

export function goOn(store: Store, task: Task, differences: readonly Difference[], wasRead: boolean): string {
  const { id, status } = task;
  const byReplicas = retryReplicas(store, task, differences);
  if (byReplicas) return byReplicas;
  if (differences.length > 0 && hasStarted(task)) {
    const after = redirectTask(
      store,
      task,
      edited(
        task,
        differences.map(({ key }) => key),
      ),
      "It was edited.",
    );
    return after.status === "verifying" ? `${id} will be checked again.` : `${id} goes on from its work, as edited.`;
  }
  if (task.clash) return mendClash(store, task, task.clash);
  const mended = mendPull(store, task);
  if (mended) return mended;
  if (status === "blocked" || status === "cancelled" || task.wait) {
    withdrawQuestions(store, id);
    moveTask(store, task, retried(task), "It is retried.");
    return `${id} will be tried again.`;
  }
  if (wasRead && !hasStarted(task)) return `${id} has not started, and will run as the file says.`;
  if (!hasStarted(task) || status === "ready") throw refusal(task, `is ${status}, and needs no retry`);
  const edit = wasRead ? "its entry in the plan has not changed" : "--edit takes in a change to its entry in the plan";
  throw refusal(task, `is ${status}: ${edit}, and --fresh starts it over`, `towline task retry ${id} --fresh`);
}
