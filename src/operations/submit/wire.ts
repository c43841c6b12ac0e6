import { isDeepStrictEqual } from "node:util";
import type { Need } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import { sortGraph } from "../../core/graph.ts";
import { groupBy } from "../../core/groups.ts";
import type { LayoutTask, Placement } from "../../core/layout.ts";
import { layOut } from "../../core/layout.ts";
import { changesFooting } from "../../core/revision.ts";
import type { Edge } from "../../core/task.ts";
import { hasStarted, shortIdOf } from "../../core/task.ts";
import { removedAdditions } from "../../store/additions.ts";
import { edgesOfPlan, hasUnmetNeed, replaceEdges } from "../../store/edges.ts";
import { basesOf } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import type { Store } from "../../store/store.ts";
import { tasks, tasksOfPlan } from "../../store/tasks.ts";
import { refreshReadiness } from "../../store/transitions.ts";
import type { Compared } from "./compare.ts";

/** As much of a task as decides its edges. */
export type Wirable = Pick<Compared, "id" | "spec" | "needs" | "stored" | "differences"> & {
  wanted: { needs: Need[]; pin: { repository: { gitDir: string } } };
};

/** A task that has been given its parent keeps it, and the edges that led to it. */
export function keepsParent({ stored, differences }: Wirable): boolean {
  return stored !== undefined && (hasStarted(stored) || stored.parent !== null) && !changesFooting(differences);
}

export function placeTasks<Listed extends Wirable>(
  { listed, edges }: { listed: readonly Listed[]; edges: Map<string, Edge[]> },
  isLeft: (task: Listed) => boolean,
): Map<string, Placement> {
  const ids = new Set(listed.map(({ id }) => id));
  const stored = (id: string, kind: Edge["kind"]): string[] =>
    edges.get(id)?.flatMap((edge) => (edge.kind === kind && ids.has(edge.need) ? edge.need : [])) ?? [];
  const layout = listed.map((task): LayoutTask => {
    const { id, wanted, spec } = task;
    const needs = isLeft(task) ? stored(id, "need") : task.needs;
    const keptOrder = isLeft(task) || keepsParent(task) ? stored(id, "order") : undefined;
    return { id, project: wanted.pin.repository.gitDir, layout: spec.settings.layout, needs, keptOrder };
  });
  const [cycle] = sortGraph(
    new Map(layout.map(({ id, needs, keptOrder = [] }) => [id, [...needs, ...keptOrder]])),
  ).cycles;
  if (!cycle) return layOut(layout);
  const message = `With the tasks that have started, these needs make a cycle: ${cycle.map(shortIdOf).join(" → ")}. Run it as a new plan, with --id.`;
  throw new TowlineError("task_started", message);
}

export function wireTask(
  store: Store,
  { id, wanted, needs, stored }: Wirable,
  { order, parents, awaitsBase }: Placement,
  before: Edge[] | undefined,
): void {
  const declared = new Map(wanted.needs.map((need) => [need.task, need]));
  const onto = new Set(parents);
  const edges = [
    ...needs.map((need): Edge => {
      const { provenance = null, evidence = "" } = declared.get(shortIdOf(need)) ?? {};
      return { task: id, need, kind: "need", provenance, evidence, parent: onto.has(need) };
    }),
    ...order.map(
      (need): Edge => ({
        task: id,
        need,
        kind: "order",
        provenance: null,
        evidence: "layout: chain",
        parent: onto.has(need),
      }),
    ),
  ];
  if (!isDeepStrictEqual(edges, before)) replaceEdges(store, id, edges);
  if ((stored?.awaitsBase ?? false) !== awaitsBase) tasks.update(store, id, { awaitsBase });
  // Most tasks of a large plan just go on waiting, and need not be read.
  if ((stored?.status ?? "waiting") !== "waiting" || !hasUnmetNeed(store, id))
    refreshReadiness(store, tasks.get(store, id));
}

/** Lays the stored plan out anew. Its file is not read, since nobody has agreed to what that says now. */
export function rewire(store: Store, plan: string, more: ReadonlyMap<string, Need[]> = new Map()): void {
  const edges = groupBy(edgesOfPlan(store, plan), ({ task }) => task);
  const places = new Map(
    basesOf(store, plan).map(({ id, project }) => [id, { repository: projects.get(store, project) }]),
  );
  const removed = removedAdditions(store, plan);
  for (const { task } of [...more.values()].flat()) removed.delete(task);
  const standing = tasksOfPlan(store, plan).filter(({ shortId }) => !removed.has(shortId));
  const listed = standing.map((stored): Wirable => {
    const { id, spec, base } = stored;
    const own =
      edges
        .get(id)
        ?.flatMap(({ kind, need, provenance, evidence }) =>
          kind === "need" ? { task: shortIdOf(need), provenance: provenance ?? "declared", evidence } : [],
        ) ?? [];
    const needs = [...own, ...(more.get(id) ?? [])];
    const pin = places.get(base) ?? { repository: { gitDir: "" } };
    return {
      id,
      spec,
      stored,
      differences: [],
      needs: needs.map(({ task }) => `${plan}/${task}`),
      wanted: { needs, pin },
    };
  });
  const placements = placeTasks({ listed, edges }, () => false);
  for (const task of listed) {
    const placement = placements.get(task.id);
    if (placement && placement.rank !== task.stored?.rank) tasks.update(store, task.id, { rank: placement.rank });
    if (placement && !keepsParent(task)) wireTask(store, task, placement, edges.get(task.id));
  }
}
