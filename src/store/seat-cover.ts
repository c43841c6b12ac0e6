import type { Seat } from "../core/seat.ts";
import { coveringSeat, isSeat } from "../core/seat.ts";
import { nudgePlan, plans } from "./plans.ts";
import { heldSeats } from "./seats.ts";
import type { Store } from "./store.ts";

/**
 * For a seat that has changed hands. A resident hears only of plans that are moving, so this nudges those of the seat's
 * plans that one now covers. Gives them, and the controller must be rung with their environments.
 */
export function nudgeCovered(store: Store, { plan, project }: Seat): string[] {
  const held = heldSeats(store);
  const among =
    plan === null
      ? plans.all(store, "WHERE status = 'active' AND project = ?", project)
      : plans.all(store, "WHERE status = 'active' AND id = ?", plan);
  const covered = among.filter((each) => !isSeat(each.id) && coveringSeat(held, each)?.holder?.kind === "resident");
  for (const { id } of covered) nudgePlan(store, id);
  return covered.map(({ id }) => id);
}
