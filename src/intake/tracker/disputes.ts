import { type Graph, invert, reachable, sortGraph } from "../../core/graph.ts";
import { groupBy } from "../../core/groups.ts";
import { listOf } from "../../core/text.ts";
import type { Choice, WorkQuestion } from "../../core/work.ts";
import type { Claim, Prerequisites } from "./prerequisites.ts";
import { ask, choice, sorted } from "./questions.ts";

const MAX_CYCLE_CHOICES = 12;
const SOURCES = { native: "a native link", text: "the text", diagram: "the diagram" };

const pairOf = ({ task, need }: Claim): string => `${task} ${need.task}`;
const needsOf = (claims: readonly Claim[]): Choice["needs"] => claims.map(({ task, need }) => ({ task, need }));

export function graphOf(claims: readonly Claim[]): Graph {
  const graph = new Map<string, string[]>(
    claims.flatMap(({ task, need }) => [
      [task, []],
      [need.task, []],
    ]),
  );
  for (const { task, need } of claims) graph.get(task)?.push(need.task);
  return graph;
}

/** One claim for each need that is beyond dispute, with no cycle among them, and a question for each dispute. */
export function settleDisputes({ claims, free }: Prerequisites): { agreed: Claim[]; questions: WorkQuestion[] } {
  const stated = groupBy(claims, pairOf);
  const all = sorted([...stated.keys()]).flatMap((pair) => stated.get(pair)?.[0] ?? []);
  const questions: WorkQuestion[] = [];
  const disputed = new Set<Claim>();
  for (const knot of knotsOf(all)) {
    for (const claim of knot) disputed.add(claim);
    const [one, other] = knot;
    questions.push(
      one && other && knot.length === 2 && one.source !== other.source ? whichWay(one, other) : cycle(knot),
    );
  }
  // An empty native list cancels nothing, but a body that says "none" does contradict a native link.
  const denied = all.filter(
    (claim) =>
      free.has(claim.task) &&
      !disputed.has(claim) &&
      stated.get(pairOf(claim))?.every(({ source }) => source === "native"),
  );
  for (const [task, native] of groupBy(denied, (claim) => claim.task)) {
    for (const claim of native) disputed.add(claim);
    questions.push(
      ask("contradiction", native.map(pairOf).join(), {
        text: `The text says that ${task} needs nothing, but native links say ${listOf(native.map(({ need }) => need.task))}. Which is right?`,
        evidence: [free.get(task) ?? "", ...native.map(({ need }) => need.evidence)],
        choices: [choice("The native links", needsOf(native)), choice("The text")],
        holds: [task],
      }),
    );
  }
  return { agreed: all.filter((claim) => !disputed.has(claim)), questions };
}

/** The claims within each set of tasks that all lead to each other. */
function knotsOf(claims: readonly Claim[]): Claim[][] {
  const graph = graphOf(claims);
  const dependents = invert(graph);
  const knotOf = new Map<string, string>();
  // Kosaraju's second pass: what leads to a task and is not yet placed is in one knot with it.
  for (const root of sortGraph(graph).order.reverse()) {
    if (knotOf.has(root)) continue;
    const found = new Set([root]);
    for (const id of found) {
      knotOf.set(id, root);
      for (const next of dependents.get(id) ?? []) if (!knotOf.has(next)) found.add(next);
    }
  }
  const inside = claims.filter(({ task, need }) => knotOf.get(task) === knotOf.get(need.task));
  return [...groupBy(inside, ({ task }) => knotOf.get(task) ?? "").values()];
}

function whichWay(one: Claim, other: Claim): WorkQuestion {
  const says = ({ source, task, need }: Claim): string => `${SOURCES[source]} says that ${task} needs ${need.task}`;
  return ask("contradiction", `${pairOf(one)},${pairOf(other)}`, {
    text: `Which comes first? While ${says(one)}, ${says(other)}.`,
    evidence: [one.need.evidence, other.need.evidence],
    choices: [one, other].map((claim) => choice(`${claim.task} needs ${claim.need.task}`, needsOf([claim]))),
    holds: [one.task, other.task],
  });
}

/** Its choices are the needs whose removal alone ends every cycle of the knot. Each lies on any one of them. */
function cycle(knot: readonly Claim[]): WorkQuestion {
  const [path = []] = sortGraph(graphOf(knot)).cycles;
  const steps = new Set(path.slice(0, MAX_CYCLE_CHOICES).map((task, index) => `${task} ${path[index + 1]}`));
  const choices = knot
    .filter((claim) => steps.has(pairOf(claim)))
    .flatMap((dropped) => {
      const rest = knot.filter((claim) => claim !== dropped);
      if (sortGraph(graphOf(rest)).cycles.length > 0) return [];
      return [choice(`${dropped.task} does not need ${dropped.need.task}`, needsOf(rest))];
    });
  const holds = sorted(knot.map(({ task }) => task));
  const what =
    choices.length > 0 ? "Which need is wrong?" : "No single need is to blame, so correct them in the issues.";
  return ask("cycle", knot.map(pairOf).join(), {
    text: `${listOf(holds, 10)} need each other in a cycle. ${what}`,
    evidence: knot.map(({ need }) => need.evidence),
    choices,
    holds,
  });
}

/** Whether a task already comes after another, directly or not. */
export function followsIn(claims: readonly Claim[]): (task: string, other: string) => boolean {
  const graph = graphOf(claims);
  const before = new Map<string, Set<string>>();
  return (task, other) => {
    if (!before.has(task)) before.set(task, new Set(reachable(graph, task)));
    return before.get(task)?.has(other) ?? false;
  };
}
