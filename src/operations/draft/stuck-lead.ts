import type { Draft } from "../../core/draft.ts";
import { TowlineError } from "../../core/errors.ts";
import { explainBlock, explainPlan } from "../../core/explain.ts";
import { seatOfPlan } from "../../core/seat.ts";
import { agentOf } from "../../core/task.ts";
import { oneLine, withoutStop } from "../../core/text.ts";
import { attemptsOf } from "../../store/attempts.ts";
import { plans } from "../../store/plans.ts";
import { seats, taskIn } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";

/** Why a lead that is to draft cannot go on. */
export interface Stuck {
  reason: string;
  /** What must be run before it can take a turn. Null when asking it again is enough. */
  first: string | null;
}

export function stuckLead(store: Store, { id, state }: Draft): Stuck | undefined {
  if (state !== "drafting") return undefined;
  const seat = seats.get(store, seatOfPlan(id));
  if (seat.answer || seat.order?.kind !== "consult") return undefined;
  const [task, plan] = [taskIn(store, seat), plans.get(store, seat.id)];
  if (plan.stop && !plan.moving) {
    const { reason, fix } = explainPlan(plan, true);
    return reason ? { reason, first: fix } : undefined;
  }
  if (!task.block || task.block.cause.kind === "question") return undefined;
  const { reason, fix } = explainBlock(task.id, task.block);
  const turn = attemptsOf(store, task.id).at(-1)?.turn;
  const lastLine = turn?.outcome === "failed" && turn.failure.excerpt.trim().split("\n").at(-1);
  return {
    reason: lastLine ? `${reason}. Its last line: ${oneLine(lastLine, 300)}` : reason,
    first: fix === `towline task retry ${task.id}` ? null : fix,
  };
}

/** A `task retry` would neither read the settings anew nor take the answer, so the fix ends in the `run`. */
export function stuckError(store: Store, { id }: Draft, { reason, first }: Stuck, again: string): TowlineError {
  const seat = seatOfPlan(id);
  const lines = [
    `The lead of ${id}, ${agentOf(taskIn(store, { id: seat })).name}, cannot go on: ${withoutStop(reason)}.`,
    first
      ? "This command lets it go on, and returns to the draft."
      : `\`towline task logs ${seat}\` has its output. Mend that, or set another \`leadAgent\`, and this command asks again.`,
  ];
  return new TowlineError("refused", lines.join("\n"), first ? `${first} && ${again}` : again);
}
