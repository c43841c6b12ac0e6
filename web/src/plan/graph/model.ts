import { createContext, useContext } from "react";
import type { GraphGate, PlanGraph } from "../../../../src/core/plan-graph.ts";
import { type Edge, shortIdOf } from "../../../../src/core/task.ts";
import type { TaskSummary } from "../../../../src/operations/plan/summary.ts";
import type { Topology } from "./layout.ts";

/** An edge, or the line from a gate to its task. */
export interface Line extends Pick<Edge, "provenance" | "evidence" | "parent"> {
  id: string;
  source: string;
  target: string;
  kind: Edge["kind"] | "gate";
  isCritical: boolean;
}

/** The graph by the ids that the URL holds: a task's short id, `gate:<number>`, and `<source>~<target>` for a line. */
export interface Model {
  tasks: Map<string, TaskSummary>;
  gates: Map<string, GraphGate>;
  lines: Map<string, Line>;
  critical: Set<string>;
}

export function modelOf(tasks: readonly TaskSummary[], { edges, gates, criticalPath }: PlanGraph): Model {
  const path = criticalPath.tasks.map(({ id }) => shortIdOf(id));
  const steps = new Set(path.map((id, index) => `${path[index - 1]}~${id}`));
  const known = new Map(tasks.map((task) => [shortIdOf(task.id), task]));
  const lineOf = (
    source: string,
    task: string,
    rest: Pick<Line, "kind" | "provenance" | "evidence" | "parent">,
  ): Line => {
    const id = `${source}~${shortIdOf(task)}`;
    return { ...rest, id, source, target: shortIdOf(task), isCritical: steps.has(id) };
  };
  // The tasks are read a moment before the edges, and a revision may come between.
  const has = (id: string): boolean => known.has(shortIdOf(id));
  const held = gates.filter(({ task }) => has(task));
  const lines = [
    ...edges.flatMap(({ task, need, ...rest }) => (has(task) && has(need) ? lineOf(shortIdOf(need), task, rest) : [])),
    ...held.map(({ id, task, provenance, evidence }) =>
      lineOf(`gate:${id}`, task, { kind: "gate", provenance, evidence, parent: false }),
    ),
  ];
  return {
    tasks: known,
    gates: new Map(held.map((gate) => [`gate:${gate.id}`, gate])),
    lines: new Map(lines.map((line) => [line.id, line])),
    critical: new Set(path),
  };
}

export function topologyOf({ tasks, gates, lines }: Model): Topology {
  return {
    boxes: [
      ...[...tasks.keys()].map((id) => ({ id, width: 208, height: 62 })),
      ...[...gates.keys()].map((id) => ({ id, width: 168, height: 36 })),
    ],
    lines: [...lines.values()].map(({ id, source, target }) => ({ id, source, target })),
  };
}

/** What changes while the layout stands. It goes round React Flow, which then has nothing to work out again. */
export interface Scene extends Model {
  selected: string | undefined;
  /** The one node that Tab stops at. */
  entry: string | undefined;
}

export const SceneContext = createContext<Scene | undefined>(undefined);

export function useScene(): Scene {
  const scene = useContext(SceneContext);
  if (!scene) throw new Error("A part of the graph is drawn outside it");
  return scene;
}
