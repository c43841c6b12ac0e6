import type { SettingFlags } from "../../core/definition.ts";
import type { Project } from "../../core/plan.ts";
import { UNSTARTED } from "../../core/plan.ts";
import type { Seat, SeatSettings } from "../../core/seat.ts";
import { AT_REST, SEAT_TASK, seatOfPlan, taskOfSeat } from "../../core/seat.ts";
import { newTask } from "../../core/task.ts";
import type { Repository } from "../../git/repository.ts";
import { slug } from "../../intake/ids.ts";
import { readSeatSettings } from "../../intake/issue-plan.ts";
import { bases, plans } from "../../store/plans.ts";
import { registerProject } from "../../store/projects.ts";
import { seatOfProject, seats, taskIn } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import type { Pin } from "../submit/bases.ts";
import { pinBase, storeBase } from "../submit/bases.ts";
import { sourcesFor } from "../submit/project.ts";

/** What a seat is made from. */
export interface SeatSource {
  settings: SeatSettings;
  /** The commit that its agent reads. */
  pin: Pin;
}

/** From the project's and the home's settings. */
export async function readSeatSource(
  context: Context,
  repository: Repository,
  flags: SettingFlags = {},
): Promise<SeatSource> {
  const settings = readSeatSettings(await sourcesFor(context, repository, flags));
  return { settings, pin: await pinBase(repository, settings.lead.settings.base) };
}

/** Two projects may have one name. */
function projectSeatId(store: Store, { id, name }: Project): string {
  const plain = `project@${slug(name)}`;
  return seatOfProject(store, id)?.id ?? (plans.find(store, plain) ? `${plain}-${id}` : plain);
}

/** Makes the seat of a plan, or with null that of the project, or brings it up to date. It belongs inside a transaction. */
export function storeSeat(store: Store, plan: string | null, { settings, pin }: SeatSource): Seat {
  const { disk, keepAwake, notify, thresholds, lead } = settings;
  const project = registerProject(store, pin.repository);
  const id = plan === null ? projectSeatId(store, project) : seatOfPlan(plan);
  const title = `The seat of ${plan ?? project.name}`;
  const head = { checkout: pin.repository.checkout, disk, keepAwake, notify, thresholds, budget: lead.budget };
  const contract = { title, goal: "", scope: [], acceptance: [], checks: [], smoke: null };
  const spec = { contract, tags: [], settings: lead.settings, overrides: [] };
  const known = seats.find(store, id);
  if (known) {
    plans.update(store, id, head);
    bases.update(store, taskIn(store, known).base, { name: pin.name, commit: pin.commit, checkout: head.checkout });
    tasks.update(store, taskOfSeat(id), { spec });
    return known;
  }
  const now = store.now();
  const identity = { id, name: id, project: project.id, file: "", selector: null, flags: {}, title, brief: "" };
  plans.insert(store, {
    ...identity,
    ...head,
    ...UNSTARTED,
    maxParallel: 1,
    maxChecks: 1,
    status: "active",
    createdAt: now,
  });
  const place = {
    plan: id,
    shortId: SEAT_TASK,
    base: storeBase(store, id, { ...pin, forge: null }),
    position: 0,
    priority: 0,
    rank: 1,
  };
  tasks.insert(store, { ...newTask({ ...place, spec, branch: "", issue: null }, now), ...AT_REST, held: true });
  seats.insert(store, {
    id,
    project: project.id,
    plan,
    holder: null,
    since: now,
    order: null,
    answer: null,
    seen: [],
    wakesLeft: 0,
  });
  return seats.get(store, id);
}
