import type { CiVerdict } from "../../core/ci.ts";
import type { Remark } from "../../core/comments.ts";
import type { Adoption, Delivery, ForgeLink, Reported, Verification } from "../../core/delivery.ts";
import { standingVerification } from "../../core/delivery.ts";
import type { Task, TaskStatus } from "../../core/task.ts";
import { deliveries, deliveryOf } from "../../store/deliveries.ts";
import { bases } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { findTask, taskField } from "../find.ts";
import { operation, STEERING } from "../operation.ts";
import { outcomeOf, refusal } from "../task/outcome.ts";
import { refuseReplica } from "../task/replicas.ts";

export interface DeliveryShown {
  task: string;
  status: TaskStatus;
  repo: string;
  branch: string;
  pullRequest: { number: number; url: string | null } | null;
  /** What Towline read back when it last published. `voidedBy` says what has contradicted that since. */
  verified: Verification | null;
  /** The verifications before that, oldest first. */
  earlier: Verification[];
  /** What the forge said when it was last read. */
  reported: Reported | null;
  checks: CiVerdict | null;
  adoptions: Adoption[];
  notes: { issue: string; url: string; onBoard: boolean }[];
  /** Review comments that no worker has had. */
  comments: Remark[];
  reason: string | null;
  fix: string | null;
}

export async function findDelivery(
  context: Context,
  given: string,
): Promise<{ task: Task; delivery: Delivery; link: ForgeLink }> {
  const task = await findTask(context, given);
  refuseReplica(task, (owner) => `towline delivery show ${owner}`);
  const { forge: link } = bases.get(context.store, task.base);
  const delivery = deliveryOf(context.store, task);
  if (!link?.pullRequests)
    throw refusal(task, "is in a plan that opens no pull requests", `towline plan publish ${task.plan}`);
  if (!delivery) throw refusal(task, `is ${task.status}, and has not been published yet`);
  return { task, delivery, link };
}

export function showDelivery(store: Store, id: string): DeliveryShown {
  const task = tasks.get(store, id);
  const delivery = deliveries.get(store, deliveryOf(store, task)?.id ?? null);
  const { branch, number, url, verifications, reported, ci, adoptions, notes, onBoard, comments } = delivery;
  const { reason, fix } = outcomeOf(store, delivery.task, [], null);
  return {
    task: id,
    status: task.status,
    repo: bases.get(store, task.base).forge?.repo ?? "",
    branch,
    pullRequest: number === null ? null : { number, url },
    verified: verifications.at(-1) ?? null,
    earlier: verifications.slice(0, -1),
    reported,
    checks: standingVerification(delivery) ? ci.verdict : null,
    adoptions,
    notes: Object.entries(notes).map(([issue, note]) => ({ issue, url: note.url, onBoard: onBoard.includes(issue) })),
    comments: comments.offered,
    reason,
    fix,
  };
}

export const show = operation({
  input: { task: taskField },
  positionals: ["task"],
  details: "It reads only the store. `towline delivery verify` asks the forge.",
  example: "towline delivery show tags/search",
  roles: STEERING,
  effect: "reads",
  run: async ({ task }, context): Promise<DeliveryShown> =>
    showDelivery(context.store, (await findDelivery(context, task)).task.id),
});
