import { TowlineError } from "../../core/errors.ts";
import type { Seat } from "../../core/seat.ts";
import { seatOfPlan } from "../../core/seat.ts";
import { oneLine } from "../../core/text.ts";
import { plans } from "../../store/plans.ts";
import { findProject } from "../../store/projects.ts";
import { seatOfProject, seats } from "../../store/seats.ts";
import { seesPlan, seesProject } from "../../store/sight.ts";
import { notFound } from "../access/unseen.ts";
import type { Context } from "../context.ts";
import { findPlan } from "../find.ts";
import { findGivenProject } from "../find-project.ts";
import { type Field, text } from "../operation.ts";
import { repositoryOf, requireRepository } from "../submit/project.ts";
import { readSeatSource, storeSeat } from "./store-seat.ts";

export const seatField: Field<string | undefined> = text("plan@<id> or project@<name> (default: this project's)");

/** A lead has its own seat, and `forMail` that of its project too. */
export function seesSeat(
  { store, identity }: Context,
  { plan, project }: Pick<Seat, "plan" | "project">,
  forMail = false,
): boolean {
  if (identity.role === "lead")
    return plan === identity.plan || (forMail && plan === null && project === seats.get(store, identity.seat).project);
  // A plan that is being drafted has its seat before it exists.
  return plan !== null && plans.find(store, plan)
    ? seesPlan(store, identity, plan)
    : seesProject(store, identity, project);
}

/** A seat is stored the first time that it is named. */
export async function findSeat(context: Context, given: string | undefined, { forMail = false } = {}): Promise<Seat> {
  const unseen = (): TowlineError => notFound(context, `seat "${oneLine(given ?? "here", 80)}"`, "towline seat list");
  const known = given === undefined ? undefined : seats.find(context.store, given.replace(/\/seat$/, ""));
  if (known && seesSeat(context, known, forMail)) return known;
  if (known) throw unseen();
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
  if (!seesSeat(context, { plan: plan?.id ?? null, project: project?.id ?? 0 }, forMail)) throw unseen();
  const stored = plan
    ? seats.find(context.store, seatOfPlan(plan.id))
    : project && seatOfProject(context.store, project.id);
  if (stored) return stored;
  const source = await readSeatSource(context, repository);
  const store = context.createStore();
  return store.write(() => storeSeat(store, plan?.id ?? null, source));
}
