import { setTimeout as sleep } from "node:timers/promises";
import { describeClash, describeLeftOut } from "../core/combination.ts";
import { TowlineError } from "../core/errors.ts";
import { footsOf, type LandingStep } from "../core/landing.ts";
import { isAwaitingRelease } from "../core/launch.ts";
import type { PlanStatus } from "../core/plan.ts";
import { isClosed, isWorkDone, releasesDependents, shortIdOf, type Task, type TaskStatus } from "../core/task.ts";
import { listOf, oneLine, shellWord } from "../core/text.ts";
import { tipOfBase } from "../git/base-branch.ts";
import { buildLanding } from "../git/landing.ts";
import { notLocal, refuseIfInTheWay, refuseIfRewritten } from "../git/landing-refusals.ts";
import { withScratch } from "../git/scratch.ts";
import { worktreesLeft } from "../store/archive.ts";
import { combinations } from "../store/combinations.ts";
import { deliveryOf } from "../store/deliveries.ts";
import { edgesFrom } from "../store/edges.ts";
import type { PlanEvent } from "../store/events.ts";
import { eventsAfter, lastEventId } from "../store/events.ts";
import { clashOf, landersOf } from "../store/landing.ts";
import { bases, basesOf, plans } from "../store/plans.ts";
import { openRequest } from "../store/requests.ts";
import { ancestorsOf, inLandingOrder, tasks, tasksOfPlan } from "../store/tasks.ts";
import type { Context } from "./context.ts";
import { findTarget, type Target } from "./find.ts";
import { withLandings } from "./landings.ts";
import { flag, operation, text, USER_ONLY } from "./operation.ts";
import { repositoriesOf } from "./repositories.ts";
import { request } from "./request.ts";
import { watchPlan } from "./ring.ts";
import { outcomeOf } from "./task/outcome.ts";

/** How long to stay for the worktrees to be removed, so as to tell of one that is kept. */
const TIDYING = 10_000;

export interface LandResult {
  plan: string;
  /** The plan's. */
  status: PlanStatus;
  dryRun: boolean;
  squash: boolean;
  /** It goes through the tasks' pull requests. */
  onForge: boolean;
  /** `to` is null in a dry run, whose commits are not kept. */
  bases: {
    name: string;
    project: string;
    from: string;
    to: string | null;
    tasks: { id: string; title: string; head: string; commit: string | null; pullRequest: number | null }[];
  }[];
  /** The plan's tasks that are still open, and were not part of this. */
  left: { id: string; status: TaskStatus }[];
  warnings: string[];
  next: string | null;
}

export const land = operation({
  input: {
    target: text("A plan, or a task with all that it needs; not needed when this project has one plan"),
    squash: flag("One commit for each task, in place of merges"),
    dryRun: flag("Show what would land, and change nothing"),
  },
  positionals: ["target"],
  details:
    "It builds the result, runs the tasks' checks on exactly that, and moves the base only if they pass and the base has not moved. Your unrelated edits stay. It pushes nothing. A plan with pull requests has those merged instead, from the bottom up, each once it is green. Ctrl-C leaves it running, and the same command joins it again.",
  example: "towline land tags --squash",
  roles: USER_ONLY,
  async run({ target: given, squash = false, dryRun = false }, context): Promise<LandResult> {
    const { store } = context;
    const target = await findTarget(context, given);
    const plan = target.plan.id;
    const key = `towline land ${shellWord(target.id)}${squash ? " --squash" : ""}`;
    const since = lastEventId(store, plan);
    const joined = openRequest(store, plan, key)?.wish;
    const chosen =
      joined?.kind === "land" && !dryRun
        ? joined.tasks.map((id) => tasks.get(store, id))
        : await choose(context, target);
    const due = chosen.filter(({ landed }) => landed === null);
    const onForge = target.plan.flags.pr === true;
    if (due.length > 0 && !dryRun && !onForge)
      context.surface.note(
        `Checking the result of landing ${listOf(
          due.map(({ shortId }) => shortId),
          10,
        )}.`,
      );
    for (const { id } of due.filter(({ landingDoubt }) => landingDoubt === "reverted"))
      context.surface.warn(`${id} had landed and was reverted. Landing applies it again.`);
    const landed = onForge
      ? await mergePulls(context, plan, { key, chosen, squash, dryRun })
      : await (dryRun ? preview(context, key, due, squash) : carryOut(context, plan, key, chosen, squash));

    const { status } = plans.get(store, plan);
    const left = tasksOfPlan(store, plan).filter(
      (task) => !isClosed(task.status) && !chosen.some(({ id }) => id === task.id),
    );
    const warnings = eventsAfter(store, plan, since).flatMap(({ kind, text }) => (kind === "warning" ? text : []));
    const after = status === "completed" ? `towline archive ${plan} --landed` : `towline plan show ${plan}`;
    return {
      plan,
      status,
      dryRun,
      squash,
      onForge,
      bases: landed,
      left: left.map(({ id, status }) => ({ id, status })),
      warnings,
      next: dryRun && due.length > 0 ? key : after,
    };
  },
});

/** A task that was delivered, and is only being restacked or verified again, is waited for. */
function isLandable(task: Task): boolean {
  return (
    releasesDependents(task) || (task.copied !== null && isWorkDone(task) && !task.block && !isClosed(task.status))
  );
}

/** The tasks to land, in order. Those that git already shows as landed are among them, marked so. */
async function choose(context: Context, { plan, task: named }: Target): Promise<Task[]> {
  const { store } = context;
  const all = await withLandings(context, inLandingOrder(store, tasksOfPlan(store, plan.id)));
  const wanted = named && new Set([named, ...ancestorsOf(store, named.id)].map(({ id }) => id));
  const chosen = new Map<string, Task>();
  for (const task of all.filter(({ id }) => wanted?.has(id) ?? true)) {
    const hasNeeds = task.landed !== null || edgesFrom(store, task.id).every(({ need }) => chosen.has(need));
    if (hasNeeds && (isLandable(task) || (named && task.status === "verifying"))) chosen.set(task.id, task);
  }
  if (named ? chosen.has(named.id) : chosen.size > 0) return [...chosen.values()];

  const lacking = all.find(({ id, status }) => !chosen.has(id) && (wanted?.has(id) ?? !isClosed(status)));
  const { reason, fix } = lacking ? outcomeOf(store, lacking.id, [], null) : { reason: null, fix: null };
  const why = lacking
    ? `${lacking.id} is ${lacking.status}${reason ? `: ${reason.replace(/\.$/, "")}` : ""}`
    : "no task is delivered";
  throw new TowlineError("refused", `There is nothing to land, since ${why}.`, fix ?? `towline plan show ${plan.id}`);
}

function describe(
  context: Context,
  baseId: number,
  from: string,
  to: string | null,
  steps: readonly LandingStep[],
): LandResult["bases"][number] {
  const { base, project } = repositoriesOf(context, baseId);
  const titleOf = (id: string): string => tasks.get(context.store, id).spec.contract.title;
  const landed = steps.map(({ task: id, head, commit }) => ({
    id,
    title: titleOf(id),
    head,
    commit: to && commit,
    pullRequest: deliveryOf(context.store, tasks.get(context.store, id))?.number ?? null,
  }));
  return { name: base.name, project: project.name, from, to, tasks: landed };
}

async function preview(
  context: Context,
  key: string,
  due: readonly Task[],
  squash: boolean,
): Promise<LandResult["bases"]> {
  const previews: LandResult["bases"] = [];
  for (const id of new Set(due.map(({ base }) => base))) {
    const { base, project, mirror, repository } = repositoriesOf(context, id);
    const tip = await tipOfBase(repository, base);
    if (!tip?.isLocal) throw notLocal(base, project);
    const order = due.filter((task) => task.base === id);
    const steps = await withScratch(mirror, repository, async (git) => {
      if (!squash) await refuseIfRewritten(git, base.name, tip.commit, footsOf(order), `${key} --squash`);
      const built = await buildLanding(git, tip.commit, landersOf(order, { squash }), { squash, scratch: true });
      if ("conflict" in built) {
        const clash = describeClash(built.conflict.task, base.name, clashOf(context.store, order, built.conflict));
        throw new TowlineError(
          "refused",
          `It would not land: ${clash}. Starting the plan checks its tasks against ${base.name} as it is now, and gives the fix.`,
          `towline plan start ${base.plan}`,
        );
      }
      await refuseIfInTheWay(repository, git, base.name, tip.commit, built.to);
      return built.steps;
    });
    previews.push(describe(context, id, tip.commit, null, steps));
  }
  return previews;
}

async function carryOut(
  context: Context,
  plan: string,
  key: string,
  chosen: readonly Task[],
  squash: boolean,
): Promise<LandResult["bases"]> {
  const { store } = context;
  const ids = chosen.map(({ id }) => id);
  const { progress } = await request(context, plan, key, { kind: "land", tasks: ids, squash });
  const checked = (progress.landings ?? []).flatMap(({ combination }) => combinations.get(store, combination).checks);
  for (const line of describeLeftOut(checked)) context.surface.warn(line);
  await awaitTidying(context, plan, ids);
  return (progress.landings ?? []).map(({ base, from, to, steps }) => describe(context, base, from, to, steps));
}

async function awaitTidying(context: Context, plan: string, ids: readonly string[]): Promise<void> {
  const isTidy = (): boolean => !worktreesLeft(context.store, ids).some(isAwaitingRelease);
  await watchPlan(context, plan, isTidy, sleep(TIDYING, undefined, { ref: false }));
}

async function mergePulls(
  context: Context,
  plan: string,
  { key, chosen, squash, dryRun }: { key: string; chosen: readonly Task[]; squash: boolean; dryRun: boolean },
): Promise<LandResult["bases"]> {
  const { store, surface } = context;
  const ids = chosen.map(({ id }) => id);
  const due = chosen.filter(({ landed }) => landed === null);
  const before = basesOf(store, plan).filter(({ id }) => due.some(({ base }) => base === id));
  const left = tasksOfPlan(store, plan).find(({ id, status }) => !isClosed(status) && !ids.includes(id));
  if (left && before.some(({ forge }) => forge?.pullRequests === "single"))
    throw new TowlineError(
      "refused",
      `Nothing was landed: the plan has one pull request, and ${left.id} would be left out.`,
      `towline plan show ${plan}`,
    );
  if (!dryRun) {
    if (due.length > 0)
      surface.note(
        `Merging ${listOf(
          due.map(({ shortId }) => shortId),
          10,
        )} on the forge, each once it is green.`,
      );
    const tell = ({ task, text }: PlanEvent): void =>
      surface.note(`  ${task ? `${shortIdOf(task)}: ` : ""}${oneLine(text, 300)}`);
    await request(
      context,
      plan,
      key,
      { kind: "land", tasks: ids, squash },
      (event) => event.kind !== "warning" && tell(event),
    );
    await awaitTidying(context, plan, ids);
  }
  return before.map(({ id, commit: from }) => {
    const own = due.filter(({ base }) => base === id).map((task) => tasks.get(store, task.id));
    const steps = own.map(({ id: task, head, landed }) => ({ task, head: head ?? "", commit: landed ?? "" }));
    return describe(context, id, from, dryRun ? null : bases.get(store, id).commit, steps);
  });
}
