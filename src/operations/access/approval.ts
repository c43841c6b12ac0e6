import type { Grant } from "../../core/approval.ts";
import { agentGrants, commandGrants, isRaised, settingGrants, taskGrants, without } from "../../core/approval.ts";
import type { AgentSpec, LeadSettings } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { runCommandOf } from "../../core/plan.ts";
import { seatOfPlan, taskOfSeat } from "../../core/seat.ts";
import type { TaskSpec } from "../../core/task.ts";
import { agentOf } from "../../core/task.ts";
import type { Repository } from "../../git/repository.ts";
import type { Settings } from "../../intake/settings/table.ts";
import { grantsOfStartedPlans } from "../../store/approvals.ts";
import { basesOf, planLike, plans } from "../../store/plans.ts";
import { findProject } from "../../store/projects.ts";
import { hasSteered, seats } from "../../store/seats.ts";
import { seesPlan, seesProject } from "../../store/sight.ts";
import { tasks, tasksOfPlan } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { storedPlan } from "../submit/identity.ts";
import type { LoadedPlan, PinnedTask } from "../submit/load.ts";
import { repositoryOf } from "../submit/reload.ts";
import { needsUser } from "./needs-user.ts";

// An agent may start only what the user has allowed in that project: in settings, or in a plan that they started.

const MOST_SHOWN = 30;

/** Loaded only here, since the user's commands need none of it. */
async function settingsOf(context: Context, repository: Repository): Promise<Settings> {
  const { sourcesFor } = await import("../submit/issues.ts");
  const { readProjectSettings } = await import("../../intake/issue-plan.ts");
  return readProjectSettings(await sourcesFor(context, repository, {}));
}

function unapproved(
  { store }: Context,
  { gitDir }: Repository,
  settings: Settings,
  wanted: readonly Grant[],
): string[] {
  const rest = without(wanted, [
    ...settingGrants(settings),
    ...agentGrants([...settings.agents.values()]),
    ...commandGrants([settings.smoke, settings.notify]),
  ]);
  const project = rest.length > 0 ? findProject(store, gitDir) : undefined;
  return without(rest, project ? grantsOfStartedPlans(store, project.id) : []).map(({ what }) => what);
}

/** `stored` has the tasks as the user last had them. */
async function faultsOfTasks(
  context: Context,
  repository: Repository,
  wanted: readonly (Pick<TaskSpec, "contract" | "settings"> & { id: string })[],
  stored: Plan | undefined,
): Promise<{ commands: string[]; limits: string[] }> {
  const settings = await settingsOf(context, repository);
  const limits = wanted.flatMap(({ id, settings: own }) => {
    const before = stored && tasks.find(context.store, `${stored.id}/${id}`)?.spec.settings;
    return [
      isRaised(own.taskBudget, settings.taskBudget, before?.taskBudget) && `a higher budget for ${id}`,
      own.usageCeiling > Math.max(settings.usageCeiling, before?.usageCeiling ?? 0) && "a higher usageCeiling",
    ].flatMap((fault) => fault || []);
  });
  return { commands: unapproved(context, repository, settings, wanted.flatMap(taskGrants)), limits };
}

function faultsOfLead(
  context: Context,
  repository: Repository,
  settings: Settings,
  lead: LeadSettings,
  stored: Plan | undefined,
): string[] {
  const { store } = context;
  const seat = stored && plans.find(store, seatOfPlan(stored.id));
  const before = seat && tasks.get(store, taskOfSeat(seat.id));
  // Once it has steered, an agent's `run` leaves it as it is.
  if (!lead.stays || (seat && hasSteered(store, seat.id))) return [];
  const grantsOf = ({ settings: own }: Pick<LeadSettings, "settings">): Grant[] => [
    ...agentGrants([own.agent]),
    ...settingGrants(own),
  ];
  const isHigher = isRaised(lead.budget, settings.leadBudget, seat?.budget);
  return [
    ...unapproved(context, repository, settings, without(grantsOf(lead), before ? grantsOf(before.spec) : [])),
    ...(isHigher ? ["a higher leadBudget"] : []),
    ...(lead.wakes > Math.max(settings.leadWakes, seat ? seats.get(store, seat.id).wakesLeft : 0)
      ? ["more leadWakes"]
      : []),
  ];
}

function refuse(context: Context, faults: readonly string[]): void {
  const all = [...new Set(faults)];
  if (all.length === 0) return;
  const lines = [
    ...all.slice(0, MOST_SHOWN),
    ...(all.length > MOST_SHOWN ? [`and ${all.length - MOST_SHOWN} more`] : []),
  ];
  throw needsUser(
    context,
    `The user has not approved these, in settings or in a plan that they started:\n${lines.map((line) => `  ${line}\n`).join("")}Nothing was started.`,
  );
}

/** Before anything is said of the stored plans, of which an agent may see only its own. */
function refuseOutOfSight(context: Context, loaded: LoadedPlan, dryRun: boolean | undefined): void {
  const { store, identity } = context;
  for (const { name, gitDir } of [loaded.repository, ...loaded.pins.map(({ repository }) => repository)]) {
    const project = findProject(store, gitDir);
    // A dry run registers no project, and of one that the home does not know there is nothing to hide.
    if (project ? !seesProject(store, identity, project.id) : !dryRun)
      throw needsUser(context, `The plan works on ${name}, which is not among your projects.`);
  }
  const own = storedPlan(store, loaded);
  if (own && !seesPlan(store, identity, own.id))
    throw needsUser(context, `${own.id} also has work in a project that is not yours.`);
  const rival = own || loaded.idIsDefault ? undefined : planLike(store, loaded.id);
  if (rival && !seesPlan(store, identity, rival.id))
    throw new TowlineError(
      "plan_id_taken",
      `The id "${loaded.id}" is taken.`,
      `${runCommandOf(loaded)} --id ${loaded.id}-2`,
    );
}

/** For a plan that is read from its file or issues. A draft runs nothing but its lead, so its commands are checked when it starts. */
export async function requireApproved(
  context: Context,
  loaded: LoadedPlan,
  { draft, dryRun }: { draft?: boolean; dryRun?: boolean } = {},
): Promise<void> {
  if (context.identity.role === "user") return;
  refuseOutOfSight(context, loaded, dryRun);
  if (dryRun) return;
  const { repository, lead, notify, budget, pins } = loaded;
  const stored = storedPlan(context.store, loaded);
  const settings = await settingsOf(context, repository);
  const faults = [
    ...faultsOfLead(context, repository, settings, lead, stored),
    ...(draft && !lead.stays ? [] : unapproved(context, repository, settings, commandGrants([notify]))),
    ...(isRaised(budget, settings.budget, stored?.budget) ? ["a higher budget"] : []),
  ];
  const mayRun = ({ id, ticked }: PinnedTask): boolean =>
    !ticked || (stored !== undefined && tasks.find(context.store, `${stored.id}/${id}`) !== undefined);
  for (const pin of pins) {
    const own = loaded.tasks.filter((task) => task.pin === pin && mayRun(task));
    const found = await faultsOfTasks(context, pin.repository, own, stored);
    faults.push(...(draft ? found.limits : [...found.commands, ...found.limits]));
  }
  refuse(context, faults);
}

/** For `plan start`. */
export async function requireApprovedDraft(context: Context, plan: Plan): Promise<void> {
  const { store, identity } = context;
  if (identity.role === "user" || plan.status !== "draft") return;
  const home = await repositoryOf(context, plan);
  const faults = unapproved(context, home, await settingsOf(context, home), commandGrants([plan.notify]));
  const all = tasksOfPlan(store, plan.id);
  for (const { id, checkout, project } of basesOf(store, plan.id)) {
    const repository = await repositoryOf(context, { ...plan, checkout, project });
    const wanted = all
      .filter(({ base }) => base === id)
      .flatMap((task) => [...taskGrants(task.spec), ...agentGrants([agentOf(task)])]);
    faults.push(...unapproved(context, repository, await settingsOf(context, repository), wanted));
  }
  refuse(context, faults);
}

/** For an agent that is named for one task. */
export async function requireApprovedAgent(context: Context, plan: Plan, agent: AgentSpec): Promise<void> {
  if (context.identity.role === "user") return;
  const repository = await repositoryOf(context, plan);
  refuse(context, unapproved(context, repository, await settingsOf(context, repository), agentGrants([agent])));
}
