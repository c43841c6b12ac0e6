import { type CriticalPath, criticalPathOf } from "./critical-path.ts";
import { describeGate, nameOfGate, type TaskGate } from "./gate.ts";
import type { Base } from "./plan.ts";
import type { Edge, Instant, Task } from "./task.ts";
import { oneLine } from "./text.ts";
import type { TimelineFacts } from "./timeline/facts.ts";

export interface GraphGate extends Pick<TaskGate, "id" | "task" | "state">, Pick<Edge, "provenance" | "evidence"> {
  name: string;
  reason: string;
  url: string | null;
}

export interface PlanGraph {
  edges: Edge[];
  gates: GraphGate[];
  criticalPath: CriticalPath;
}

function graphGate({ id, task, gate, state, seen }: TaskGate, base: Base | undefined): GraphGate {
  if (gate.kind === "question") {
    const reason = state === "open" ? `question ${gate.id} needs an answer` : `question ${gate.id} no longer holds it`;
    return { id, task, state, name: `question ${gate.id}`, reason, provenance: null, evidence: gate.text, url: null };
  }
  const repo = base?.forge?.repo ?? "";
  const name = oneLine(nameOfGate(gate, repo), 300);
  const reason =
    state === "released" ? `${name}, which was cleared by hand` : describeGate(gate, seen, repo, base?.name ?? "");
  const { provenance, evidence } = gate;
  return { id, task, state, name, reason, provenance, evidence, url: "url" in gate ? gate.url : null };
}

export function graphOf(
  facts: Pick<TimelineFacts, "edges" | "gates" | "activities"> & { tasks: Task[] },
  bases: readonly Base[],
  now: Instant,
): PlanGraph {
  const baseOf = new Map(facts.tasks.map(({ id, base }) => [id, bases.find((each) => each.id === base)]));
  return {
    edges: facts.edges,
    gates: facts.gates.map((gate) => graphGate(gate, baseOf.get(gate.task))),
    criticalPath: criticalPathOf(facts, now),
  };
}
