import { isAcceptable } from "./cause.ts";
import type { Plan } from "./plan.ts";
import { isSeat } from "./seat.ts";
import type { Task, TaskStatus } from "./task.ts";
import { isClosed, isLive } from "./task.ts";

/** The commands that make sense for a task as it stands. Each still checks the facts when it is run. */
export function offersFor(task: Task, plan: Pick<Plan, "status">): string[] {
  const { id, status, held, head, fate, replicaOf, block, conflict, clash } = task;
  if (fate || status === "archived" || isSeat(id)) return [];
  const isOwn = replicaOf === null;
  const isStuck = status === "blocked" || status === "cancelled" || clash !== null;
  const offers: [boolean, string][] = [
    [isStuck && plan.status !== "cancelled" && block?.cause.kind !== "opened", `task retry ${id}`],
    [block !== null && isAcceptable(block.cause) && head !== null && !conflict, `task accept ${id}`],
    [held && !isClosed(status), `task release ${id}`],
    [!held && (status === "waiting" || status === "ready"), `task hold ${id}`],
    [isOwn && status === "delivered" && !clash, `land ${id}`],
    [!isClosed(status), `task cancel ${id}`],
    [isOwn && !isLive(status), `archive ${id} ${status === "landed" ? "--landed" : "--abandon"}`],
  ];
  return offers.flatMap(([applies, command]) => (applies ? `towline ${command}` : []));
}

/** The same for a plan. */
export function offersForPlan({ id, status }: Plan, counts: Partial<Record<TaskStatus, number>>): string[] {
  if (status === "archived" || isSeat(id)) return [];
  const isOpen = status === "draft" || status === "active" || status === "stopped";
  const mayLand = isOpen && Boolean(counts.delivered);
  const offers: [boolean, string][] = [
    [status === "draft" || status === "stopped", `plan start ${id}`],
    [mayLand, `land ${id}`],
    [mayLand, `land ${id} --squash`],
    [status === "active", `plan stop ${id}`],
    [isOpen, `plan cancel ${id}`],
    [!counts.working && !counts.verifying, `archive ${id} ${status === "completed" ? "--landed" : "--abandon"}`],
  ];
  return offers.flatMap(([applies, command]) => (applies ? `towline ${command}` : []));
}
