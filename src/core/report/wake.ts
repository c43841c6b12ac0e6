import { explainBlock, explainPlan } from "../explain.ts";
import { explainWaitFor, wayPast } from "../explain-provider.ts";
import { forMail } from "../parking.ts";
import { isSeat } from "../seat.ts";
import { restDespite } from "../seat-rest.ts";
import type { Instant } from "../task.ts";
import { isClosed } from "../task.ts";
import { withoutStop } from "../text.ts";
import { takesSteer } from "./activity.ts";
import type { Standing } from "./facts.ts";
import { runningTurn } from "./facts.ts";

export interface WakeRefusal {
  code: "refused";
  message: string;
  fix: string;
}

/** `steer` and `interrupt` reach a running turn. `resume` starts one. With `ring`, one is due already. */
export type Wake = { way: "steer" | "interrupt" | "resume" | "ring" } | { way: "refused"; refusal: WakeRefusal };

export function hasEnded({ task, of }: Standing): boolean {
  return isClosed(task.status) || of.plan.status === "cancelled" || of.plan.status === "archived";
}

/** How a task's mail can be forced through. The report offers `session wake` by the same answer that it then gets. */
export function wakeOf(standing: Standing, now: Instant): Wake {
  const { task, of, mail } = standing;
  const { id, block, wait } = task;
  const refused = (why: string, fix: string | null): Wake => ({
    way: "refused",
    refusal: {
      code: "refused",
      message: `${id} cannot be woken: ${withoutStop(why)}.`,
      fix: fix ?? `towline task show ${id}`,
    },
  });
  if (mail.length === 0) return refused("it has no undelivered mail", `towline message list --task ${id}`);
  if (hasEnded(standing))
    return refused(
      isClosed(task.status) ? `it is ${task.status}` : `its plan is ${of.plan.status}`,
      `towline message cancel --task ${id}`,
    );
  if (task.conflict && !block)
    return refused("it is resolving a conflict, and its mail waits until that is done", null);
  const turn = runningTurn(standing);
  const queued = mail.filter(({ state }) => state === "queued");
  const rest = of.seat?.holder?.kind === "resident" ? restDespite(of.seat, queued) : undefined;
  // A turn that is due has been paid for.
  if (rest && (turn || block || wait)) return refused(rest.reason, rest.fix);
  if (turn && takesSteer(turn) && queued.length > 0 && queued.every(({ failures }) => failures === 0))
    return { way: "steer" };
  // An interrupt would leave what is on its way in doubt, and only an agent that takes a steer is sure to be read back.
  const isOnItsWay = turn && queued.length < mail.length && !(takesSteer(turn) && turn.launch.progress.packetReceived);
  if (isOnItsWay)
    return refused("it has been given mail, and its receipt is awaited", `towline message list --task ${id}`);
  const { reason, fix } = explainPlan(of.plan, true);
  if (of.plan.status !== "active" && reason) return refused(reason, fix);
  if (task.held && isSeat(task.plan))
    return refused("Towline runs no agent in this seat", `towline seat take ${task.plan}`);
  if (task.held) return refused("it is held", `towline task release ${id}`);
  if (turn?.launch.purpose === "attempt") return { way: "interrupt" };
  if (queued.length > 0 && forMail(task, { isNew: true })) return { way: "resume" };
  const stop = block && explainBlock(id, block);
  if (stop) return refused(stop.reason, stop.fix);
  if (wait) return refused(explainWaitFor(task, wait, now), wayPast(task, wait));
  return task.status === "waiting"
    ? refused("it waits for its needs, and its mail goes into its next packet", null)
    : { way: "ring" };
}
