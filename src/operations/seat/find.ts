import { TowlineError } from "../../core/errors.ts";
import type { Seat } from "../../core/seat.ts";
import { seatOfPlan } from "../../core/seat.ts";
import { oneLine } from "../../core/text.ts";
import { findProject } from "../../store/projects.ts";
import { seatOfProject, seats } from "../../store/seats.ts";
import type { Context } from "../context.ts";
import { findPlan } from "../find.ts";
import { findGivenProject } from "../find-project.ts";
import { type Field, text } from "../operation.ts";
import { requireRepository } from "../submit/load.ts";
import { repositoryOf } from "../submit/reload.ts";
import { readSeatSource, storeSeat } from "./store-seat.ts";

export const seatField: Field<string | undefined> = text("plan@<id> or project@<name> (default: this project's)");

/** A seat is stored the first time that it is named. */
export async function findSeat(context: Context, given: string | undefined): Promise<Seat> {
  const known = given === undefined ? undefined : seats.find(context.store, given.replace(/\/seat$/, ""));
  if (known) return known;
  const [, kind, name] = /^(plan|project)@(.+)$/.exec(given ?? "") ?? [];
  if (given !== undefined && !name)
    throw new TowlineError(
      "usage",
      `A seat is plan@<id> or project@<name>, not "${oneLine(given, 80)}".`,
      "towline seat list",
    );
  const plan = kind === "plan" ? await findPlan(context, name) : undefined;
  const folder = kind === "project" && name ? (await findGivenProject(context, name)).root : context.cwd;
  const repository = await (plan ? repositoryOf(context, plan) : requireRepository(context, folder));
  const project = findProject(context.store, repository.gitDir);
  const stored = plan
    ? seats.find(context.store, seatOfPlan(plan.id))
    : project && seatOfProject(context.store, project.id);
  if (stored) return stored;
  const source = await readSeatSource(context, repository);
  const store = context.createStore();
  return store.write(() => storeSeat(store, plan?.id ?? null, source));
}
