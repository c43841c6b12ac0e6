import { TowlineError } from "../../core/errors.ts";
import type { Seat } from "../../core/seat.ts";
import { taskOfSeat } from "../../core/seat.ts";
import { isAtRest, seats } from "../../store/seats.ts";
import type { Context } from "../context.ts";
import { ringIfMoving, watchPlan } from "../ring.ts";
import { outcomeOf } from "../task/outcome.ts";

/**
 * Waits until the seat's agent has answered its `consult`, and gives the answer, unchecked. Leaving cancels nothing.
 * Gives null once `isOvertaken`, as when another command has acted on the answer. Throws, with the fix, when the agent cannot go on.
 */
export async function awaitAnswer(
  context: Context,
  { id }: Pick<Seat, "id">,
  isOvertaken: () => boolean,
): Promise<Seat["answer"]> {
  const { store } = context;
  const hasAnswered = (): boolean => seats.get(store, id).answer !== null && isAtRest(store, { id });
  await ringIfMoving(context, id);
  await watchPlan(context, id, () => hasAnswered() || isOvertaken());
  const answer = store.read(() => (hasAnswered() ? seats.get(store, id).answer : null));
  if (isOvertaken()) return null;
  if (answer) return answer;
  const { reason, fix } = outcomeOf(store, taskOfSeat(id), [], null);
  throw new TowlineError(
    "refused",
    `The lead cannot go on: ${(reason ?? "the controller was stopped").replace(/\.$/, "")}. Once that is mended, run this command again.`,
    fix,
  );
}
