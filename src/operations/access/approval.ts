import type { Grant } from "../../core/approval.ts";
import { agentGrants, commandGrants, isRaised, settingGrants, taskGrants, without } from "../../core/approval.ts";
import type { AgentSpec, LeadSettings } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { runCommandOf } from "../../core/plan.ts";
import { seatOfPlan, taskOfSeat } from "../../core/seat.ts";
import type { Task, TaskSpec } from "../../core/task.ts";
import { agentOf, isClosed } from "../../core/task.ts";
import type { Repository } from "../../git/repository.ts";
import type { Settings } from "../../intake/settings/table.ts";
import { grantsOfStartedPlans } from "../../store/approvals.ts";
import { basesOf, planLike, plans } from "../../store/plans.ts";
import { findProject } from "../../store/projects.ts";
import { hasSteered, seats } from "../../store/seats.ts";
import { seesPlan, seesProject } from "../../store/sight.ts";
import { hasTraces, tasks, tasksOfPlan } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { asItWouldRun } from "../submit/added.ts";
import type { LoadedPlan, PinnedTask } from "../submit/load.ts";
import { storedPlan } from "../submit/plan-id.ts";
import { repositoryOf, sourcesFor } from "../submit/project.ts";
import { needsUser } from "./needs-user.ts";

// An agent may start only what the user has allowed in that project: in settings, or in a plan that they started.

const MOST_SHOWN = 30;

/** Loaded only here, since the user's commands need none of it. */
async function settingsOf(context: Context, repository: Repository): Promise<Settings> {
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
    ...commandGrants([...settings.resources.values()].map((reset) => reset ?? null)),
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

/** It comes before anything is read or drafted for the project. */
export function requireOwnProject(context: Context, { name, gitDir }: Repository, dryRun: boolean | undefined): void {
  const { identity } = context;
  if (identity.role === "user") return;
  const project = findProject(context.store, gitDir);
  // A dry run registers no project, and of one that the home does not know there is nothing to hide.
  if (project ? !seesProject(context.store, identity, project.id) : !dryRun)
    throw needsUser(context, `The plan works on ${name}, which is not among your projects.`);
}

/** Before anything is said of the stored plans, of which an agent may see only its own. */
function refuseOutOfSight(context: Context, loaded: LoadedPlan, dryRun: boolean | undefined): void {
  const { store, identity } = context;
  for (const { repository } of [loaded, ...loaded.pins]) requireOwnProject(context, repository, dryRun);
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

async function faultsOfStored(context: Context, plan: Plan, some: readonly Task[]): Promise<string[]> {
  const faults: string[] = [];
  for (const { id, checkout, project } of basesOf(context.store, plan.id)) {
    const wanted = some
      .filter(({ base }) => base === id)
      .flatMap((task) => [...taskGrants(task.spec), ...agentGrants([agentOf(task)])]);
    if (wanted.length === 0) continue;
    const repository = await repositoryOf(context, { ...plan, checkout, project });
    faults.push(...unapproved(context, repository, await settingsOf(context, repository), wanted));
  }
  return faults;
}

/** For a plan that is read from its file or issues. A draft runs nothing but its lead, so its commands are checked when it starts. */
export async function requireApproved(
  context: Context,
  loaded: LoadedPlan,
  { draft, dryRun, retried }: { draft?: boolean; dryRun?: boolean; retried?: string } = {},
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
  const all = (stored ? asItWouldRun(context.store, stored.id, loaded, retried) : loaded).tasks.filter(mayRun);
  for (const pin of pins) {
    const own = all.filter((task) => task.pin === pin);
    const found = await faultsOfTasks(context, pin.repository, own, stored);
    faults.push(...(draft ? found.limits : [...found.commands, ...found.limits]));
  }
  if (stored?.status === "draft" && !draft) {
    // A task that the file has lost may stay in the plan, cancelled, and a retry would then run it.
    const listed = new Set(all.flatMap(({ id, ticked }) => (ticked ? [] : id)));
    const left = tasksOfPlan(context.store, stored.id).filter(
      ({ id, shortId, status }) => !listed.has(shortId) && (isClosed(status) || hasTraces(context.store, id)),
    );
    faults.push(...(await faultsOfStored(context, stored, left)));
  }
  refuse(context, faults);
}

/** Those of some commands that the caller may not bring into the plan, as they are to be shown. */
export async function unapprovedCommands(
  context: Context,
  plan: Plan,
  commands: readonly (string | null)[],
): Promise<string[]> {
  const wanted = commandGrants(commands);
  if (context.identity.role === "user" || wanted.length === 0) return [];
  const repository = await repositoryOf(context, plan);
  return unapproved(context, repository, await settingsOf(context, repository), wanted);
}

/** For `plan start`. */
export async function requireApprovedDraft(context: Context, plan: Plan): Promise<void> {
  if (context.identity.role === "user" || plan.status !== "draft") return;
  refuse(context, [
    ...(await unapprovedCommands(context, plan, [plan.notify])),
    ...(await faultsOfStored(context, plan, tasksOfPlan(context.store, plan.id))),
  ]);
}

/** For an agent that is named for one task. */
export async function requireApprovedAgent(context: Context, plan: Plan, agent: AgentSpec): Promise<void> {
  if (context.identity.role === "user") return;
  const repository = await repositoryOf(context, plan);
  refuse(context, unapproved(context, repository, await settingsOf(context, repository), agentGrants([agent])));
}
