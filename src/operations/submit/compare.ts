import { TowlineError } from "../../core/errors.ts";
import {
  changesFooting,
  type Difference,
  describeDifference,
  frozenDifferences,
  type Terms,
  withAgent,
} from "../../core/revision.ts";
import { type Edge, hasStarted, isClosed, shortIdOf, type Task, type TaskSpec } from "../../core/task.ts";
import { listOf, plural } from "../../core/text.ts";
import { edgesOfPlan } from "../../store/edges.ts";
import { basesOf } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import type { Store } from "../../store/store.ts";
import { tasksOfPlan } from "../../store/tasks.ts";
import { wantedTasks } from "./added.ts";
import type { PinnedTask } from "./load.ts";

/** One task of the plan's file, beside what is stored for it. */
export interface Compared {
  id: string;
  wanted: PinnedTask;
  spec: TaskSpec;
  /** Full ids, less the ticked tasks that never started. */
  needs: string[];
  stored: Task | undefined;
  differences: Difference[];
}

export interface Comparison {
  listed: Compared[];
  /** Stored, and no longer in the file. */
  dropped: Task[];
  edges: Map<string, Edge[]>;
  /** For each stored task, the short ids of those in the file that have come right after it. */
  dependents: Map<string, string[]>;
  /** The added tasks that have yet to start, each with a need that the plan no longer has. */
  lostNeeds: Edge[];
}

const SHOWN_REFUSALS = 10;

/** `edited` is the started task whose edits the user has asked for. */
export function comparePlan(store: Store, plan: string, written: readonly PinnedTask[], edited?: string): Comparison {
  const all = wantedTasks(store, plan, written, edited);
  const storedTasks = new Map(tasksOfPlan(store, plan).map((task) => [task.shortId, task]));
  const edges = new Map<string, Edge[]>([...storedTasks.values()].map(({ id }) => [id, []]));
  for (const edge of edgesOfPlan(store, plan)) edges.get(edge.task)?.push(edge);
  const places = new Map(
    basesOf(store, plan).map(({ id, name, project }) => [
      id,
      { base: name, project: projects.get(store, project).gitDir },
    ]),
  );
  const termsOf = ({ id, spec, base }: Task): Terms => {
    const needs = edges.get(id)?.filter(({ kind }) => kind === "need") ?? [];
    return { spec, needs: needs.map(({ need }) => shortIdOf(need)), base: "", project: "", ...places.get(base) };
  };

  const isStarted = (shortId: string): boolean => {
    const stored = storedTasks.get(shortId);
    return stored !== undefined && hasStarted(stored);
  };
  const kept = new Map(all.filter(({ id, ticked }) => !ticked || isStarted(id)).map((task) => [task.id, task]));
  const listed = [...kept.values()].map((wanted): Compared => {
    const { contract, tags, settings, overrides, pin } = wanted;
    const id = `${plan}/${wanted.id}`;
    const stored = storedTasks.get(wanted.id);
    const needs = wanted.needs.map(({ task }) => task).filter((need) => kept.has(need));
    const written = { contract, tags, settings, overrides };
    const differences = stored
      ? frozenDifferences(termsOf(stored), { spec: written, needs, project: pin.repository.gitDir, base: pin.name })
      : [];
    const spec =
      stored && hasStarted(stored) && id !== edited ? withAgent(written, stored.spec.settings.agent) : written;
    return { id, wanted, spec, needs: needs.map((need) => `${plan}/${need}`), stored, differences };
  });
  const dependents = new Map<string, string[]>([...edges.keys()].map((id) => [id, []]));
  for (const { id, wanted } of listed)
    for (const { need } of edges.get(id) ?? []) dependents.get(need)?.push(wanted.id);
  // A written task cannot name a need that is gone, since its file would be refused.
  const known = new Set(all.map(({ id }) => id));
  const lostNeeds = listed.flatMap(({ id, wanted, stored }) => {
    if (!stored || hasStarted(stored) || isClosed(stored.status)) return [];
    const gone = wanted.needs.filter(({ task }) => !known.has(task) && storedTasks.get(task)?.landed === null);
    return edges.get(id)?.filter(({ need }) => gone.some(({ task }) => task === shortIdOf(need))) ?? [];
  });
  const dropped = [...storedTasks.values()].filter(({ shortId }) => !kept.has(shortId));
  return { listed, dropped, edges, dependents, lostNeeds };
}

export function isEditOfStarted({ stored, differences }: Compared): boolean {
  return stored !== undefined && hasStarted(stored) && differences.length > 0;
}

export function describeEdit({ id, differences }: Compared): string {
  return [
    `${id} has started, and the plan now says something else:`,
    ...differences.flatMap(describeDifference).map((line) => `  ${line}`),
  ].join("\n");
}

export function editFix({ id, differences }: Compared): string {
  return `towline task retry ${id} --edit${changesFooting(differences) ? " --fresh" : ""}`;
}

/** An added task is in no file, so the user cannot have meant it to go on without its need. */
export function refuseLostNeeds({ lostNeeds }: Comparison): void {
  const shown = lostNeeds.slice(0, SHOWN_REFUSALS);
  if (shown.length === 0) return;
  const lines = [
    ...shown.map(
      ({ task, need }) =>
        `${task} was added with \`task add\`, and needs ${shortIdOf(need)}, which is no longer in the plan.`,
    ),
    ...(lostNeeds.length > shown.length ? [`And ${lostNeeds.length - shown.length} more.`] : []),
    "Nothing was changed. Put the need back, write the task into the plan under its id, or cancel it.",
  ];
  const fixes = new Set(shown.map(({ task }) => `towline task cancel ${task}`));
  throw new TowlineError("bad_plan", lines.join("\n"), [...fixes].join(" && "));
}

/** Throws unless every started task is still in the file, as it was. */
export function refuseEditsOfStarted(plan: string, { listed, dropped, dependents }: Comparison): void {
  const edits = listed.filter(isEditOfStarted).map((task) => ({
    text: `${describeEdit(task)}\n  To go on from its work: ${editFix(task)}${changesFooting(task.differences) ? "" : "  (add --fresh to start over from its parent)"}`,
    fix: editFix(task),
  }));
  const removals = dropped
    .filter((task) => hasStarted(task) && !isClosed(task.status))
    .map(({ id }) => {
      const after = dependents.get(id) ?? [];
      const effect = after.length > 0 ? ` ${listOf(after)} came after it, and would go on without it.` : "";
      return {
        text: `${id} has started, and is no longer in the plan.${effect}\n  To remove it and keep its work: towline task cancel ${id}`,
        fix: `towline task cancel ${id}`,
      };
    });
  const refusals = [...edits, ...removals];
  if (refusals.length === 0) return;
  const more = refusals.length - SHOWN_REFUSALS;
  const lines = [
    ...refusals.slice(0, SHOWN_REFUSALS).map(({ text }) => text),
    ...(more > 0 ? [`And ${plural(more, "more started task")}.`] : []),
    `Nothing was changed. \`towline plan start ${plan}\` resumes the plan as it is stored, and --id runs this file as a new plan.`,
  ];
  throw new TowlineError("task_started", lines.join("\n"), refusals[0]?.fix);
}
