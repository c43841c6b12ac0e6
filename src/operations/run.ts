import type { SettingFlags } from "../core/definition.ts";
import { TowlineError } from "../core/errors.ts";
import { describeCounts } from "../core/explain.ts";
import { runCommandOf } from "../core/plan.ts";
import { seatOfPlan } from "../core/seat.ts";
import { isClosed } from "../core/task.ts";
import { plural } from "../core/text.ts";
import { lastEventId } from "../store/events.ts";
import { plans } from "../store/plans.ts";
import { findProject } from "../store/projects.ts";
import { countByStatus } from "../store/tasks.ts";
import { realPath } from "../system/home.ts";
import { requireApproved, requireOwnProject } from "./access/approval.ts";
import type { Context } from "./context.ts";
import type { Asking } from "./draft/put-question.ts";
import type { DraftReview } from "./draft/review.ts";
import { choice, count, flag, list, OPERATING, operation, text } from "./operation.ts";
import { currentSummary, followPlan, requireDone } from "./plan/follow.ts";
import type { PlanSummary } from "./plan/summary.ts";
import { ringForOthers, ringIfMoving } from "./ring.ts";
import { settleLead } from "./seat/resident.ts";
import { type Activation, activate, readUntil, refuseIfEnded, untilField } from "./submit/activate.ts";
import { asItWouldRun } from "./submit/added.ts";
import { clearAgents, usesOf, warnOfBlindBudgets } from "./submit/agents.ts";
import { announceBases } from "./submit/bases.ts";
import { refuseTaken } from "./submit/claims.ts";
import type { Comparison } from "./submit/compare.ts";
import {
  comparePlan,
  describeEdit,
  editFix,
  isEditOfStarted,
  refuseEditsOfStarted,
  refuseLostNeeds,
} from "./submit/compare.ts";
import { describeUnread } from "./submit/issue-preview.ts";
import { announceIssues } from "./submit/issue-talk.ts";
import type { LoadedPlan } from "./submit/load.ts";
import { NAMING_FIELDS, PUBLISHING_FIELDS, readNaming } from "./submit/naming.ts";
import { type Obtained, obtainPlan } from "./submit/obtain.ts";
import { planIdFor, storedPlan } from "./submit/plan-id.ts";
import { type PlanPreview, previewPlan } from "./submit/preview.ts";
import { requireRepository } from "./submit/project.ts";
import { refuseUnpublishable } from "./submit/remote-base.ts";
import { createPlan, revisePlan } from "./submit/revise.ts";

export type RunResult =
  | (((PlanSummary & { draft?: DraftReview }) | PlanPreview) & { warnings: string[] })
  | Asking
  /** Shown on the way. */
  | { review: DraftReview };

const SETTING_FLAGS = ["id", "agent", "base", "layout", "maxParallel", "repairs"] as const;

export const run = operation({
  input: {
    file: text("A plan's file, the URL of an issue or a board, or a sentence or document for a lead to plan"),
    ...NAMING_FIELDS,
    ...PUBLISHING_FIELDS,
    approve: list("Run this command from an issue as a check; --dry-run gives the ids"),
    infer: flag("Have a lead add contracts, needs and a layout to the issues, or plan from a Markdown file's text"),
    change: text("Ask the lead for this change to its draft"),
    dryRun: flag("Show the tasks with their parents, agents and checks, and change nothing"),
    draft: flag("Store the plan, for `plan start` to start later"),
    detach: flag("Start the plan and return at once"),
    yes: flag(
      "Agree to run the plan's agents, to a lead's draft and to changes in its issues, and go on even if the base fails its checks",
    ),
    until: untilField,
    id: text("The plan's id, in place of the one in its file"),
    agent: text("The agent for every task: claude, codex, an ACP preset or a name from `agents`"),
    base: text("The branch, tag or commit to build on"),
    layout: choice("How a task with several needs gets its parent", ["join", "chain", "wait"]),
    maxParallel: count("How many agents work at once", 1),
    repairs: count("How many times a failed check goes back to the agent", 0),
  },
  positionals: ["file"],
  details:
    "It returns when nothing more can move without a person: with 0 if every task is delivered and no pull request is red, and otherwise with 1. Ctrl-C leaves the plan running. Running the file again resumes the plan, and takes in edits to tasks that have not started. A lead's draft starts only once you approve it, in a terminal or with --yes.",
  example: "towline run plan.yaml --max-parallel 4",
  roles: OPERATING,
  async run(input, context): Promise<RunResult> {
    const { dryRun, detach, yes, until: time } = input;
    const until = readUntil(time, Date.now());
    if (input.draft && time)
      throw new TowlineError("usage", "A draft starts nothing. Give --until to `towline plan start`.");
    const { work, flags: publishing } = readNaming(input);
    const settings = SETTING_FLAGS.flatMap((name) => (input[name] === undefined ? [] : [[name, input[name]]]));
    const flags: SettingFlags = { ...Object.fromEntries(settings), ...publishing };
    const repository = await requireRepository(context, context.cwd);
    requireOwnProject(context, repository, dryRun);
    const obtain = (): Promise<Obtained> => obtainPlan(context, repository, work, flags, input);
    const { again, review, isApproved, isDrafted, ...obtained } = await obtain();
    let { loaded } = obtained;
    const draft = input.draft || !isApproved;
    await requireApproved(context, loaded, { draft, dryRun });
    if (dryRun) {
      const warnings = await announce(context, loaded);
      const id = planIdFor(context.store, loaded);
      warnings.push(...compareDryRun(context, id, loaded));
      return { ...previewPlan(id, asItWouldRun(context.store, id, loaded)), warnings };
    }
    if (!draft && !yes && !isDrafted && (await offerInit(context, loaded))) ({ loaded } = await obtain());
    const wanted = planIdFor(context.store, loaded);
    await refuseUnpublishable(context, wanted, loaded.pins);
    const whole = asItWouldRun(context.store, wanted, loaded);
    if (loaded.issues) announceIssues(context, previewPlan(wanted, whole), loaded.issues.kept);
    if (!draft) await clearPlan(context, whole, yes, again);
    const warnings = [...(await announce(context, loaded)), ...warnOfBlindBudgets(context, whole)];
    const { id, since, others } = submit(context, loaded, { draft, yes, until });
    await ringForOthers(context, others);

    await ringIfMoving(context, id);
    const rest = { warnings, ...(review && { draft: review }) };
    if (!draft && !detach) return requireDone({ ...(await followPlan(context, id, since)), ...rest });
    const result = { ...(await currentSummary(context, id)), ...rest };
    if (input.draft || isApproved) return result;
    throw new TowlineError("unfinished", `${id} is a draft, which needs the user's approval.`, review?.approve, result);
  },
});

async function announce(context: Context, { pins, file, issues }: LoadedPlan): Promise<string[]> {
  const unread = issues ? describeUnread(issues.work) : [];
  for (const warning of unread) context.surface.warn(warning);
  return [...unread, ...(await announceBases(context, pins, [realPath(file)]))];
}

/** What a real run would make of the plans that are stored already. */
function compareDryRun({ store, surface }: Context, id: string, loaded: LoadedPlan): string[] {
  if (storedPlan(store, loaded))
    surface.note(`${id} is stored already, and a run would resume it: ${describeCounts(countByStatus(store, id))}.`);
  try {
    refuseTaken(store, id, loaded);
    if (storedPlan(store, loaded)) refuseEdits(id, loaded, comparePlan(store, id, loaded.tasks));
    return [];
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    surface.warn(`A run would be refused. ${error.message}`);
    return [error.message];
  }
}

/** Other people edit issues, so a task that has started is flagged, and does not stop the plan from resuming. */
function refuseEdits(id: string, { issues }: LoadedPlan, comparison: Comparison): void {
  const listed = comparison.listed.filter(({ wanted }) => !issues?.kept.has(wanted.id));
  refuseEditsOfStarted(id, { ...comparison, listed });
  refuseLostNeeds(comparison);
}

/** On a project's first run with a model agent, where someone can answer. Says whether settings were written. */
async function offerInit(context: Context, { repository, tasks }: LoadedPlan): Promise<boolean> {
  if (!context.surface.confirm || findProject(context.store, repository.gitDir)?.consents.length) return false;
  if (tasks.every(({ settings }) => [settings.agent, ...settings.replicas].every(({ kind }) => kind === "command")))
    return false;
  return (await import("./init.ts")).offerSettings(context, repository);
}

function clearPlan(context: Context, loaded: LoadedPlan, yes: boolean | undefined, again: string): Promise<void> {
  const stored = storedPlan(context.store, loaded);
  if (stored) refuseIfEnded(stored);
  const environment = context.environment(
    loaded.pins.flatMap(({ repository }) => [repository.checkout, repository.root]),
  );
  return clearAgents(context, usesOf(loaded), environment, { yes, again });
}

/** One transaction, so that two runs at once share one plan. `since` is the last event from before this run. */
function submit(
  context: Context,
  loaded: LoadedPlan,
  { draft, ...activation }: Activation & { draft?: boolean },
): { id: string; since: number; others: string[] } {
  const store = context.createStore();
  const { notes, ...submitted } = store.write(() => {
    const id = planIdFor(store, loaded);
    const stored = plans.find(store, id);
    context.subject = { plan: id, task: null };
    if (stored) refuseIfEnded(stored);
    if (draft && stored && stored.status !== "draft") {
      throw new TowlineError(
        "usage",
        `${id} has been started, and cannot become a draft again. Leave out --draft, or give a new --id.`,
        `${runCommandOf(loaded)} --draft --id ${id}-2`,
      );
    }
    if (!stored) createPlan(store, id, loaded);
    const since = lastEventId(store, id);
    const comparison = comparePlan(store, id, loaded.tasks);
    refuseEdits(id, loaded, comparison);
    const total = comparison.listed.length;
    if (total === 0)
      throw new TowlineError(
        "bad_plan",
        "Every task in the plan is ticked, so there is nothing to run. Untick one, or add one.",
      );
    const left = comparison.listed.filter(
      (task) => isEditOfStarted(task) && !isClosed(task.stored?.status ?? "waiting"),
    );
    const notes = [
      ...revisePlan(store, id, loaded, comparison),
      ...settleLead(context, id, loaded),
      ...left.map((task) => `${describeEdit(task)}\n  To take that in: ${editFix(task)}`),
    ];
    const others = draft ? [] : activate(context, plans.get(store, id), [], activation);

    const opening = draft ? "Storing" : stored && stored.status !== "draft" ? "Resuming" : "Starting";
    const seat = seatOfPlan(id);
    return {
      id,
      since,
      others: plans.find(store, seat)?.moving ? [...others, seat] : others,
      notes: [`${opening} ${id}: ${plural(total, "task")}, up to ${loaded.maxParallel} at once.`, ...notes],
    };
  });
  for (const note of notes) context.surface.note(note);
  return submitted;
}
