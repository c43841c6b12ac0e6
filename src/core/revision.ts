import type { AgentSpec, Contract, TaskSettings } from "./definition.ts";
import type { TaskSpec } from "./task.ts";
import { oneLine } from "./text.ts";

/** All that a plan says about a task's work. */
export interface Terms {
  spec: TaskSpec;
  needs: readonly string[];
  project: string;
  base: string;
}

export interface Difference {
  key: string;
  before: string;
  after: string;
}

/** A change to one of these gives the task another parent. */
const FOOTING = ["needs", "project", "base", "layout"];
const CONTRACT_KEYS: (keyof Contract)[] = ["title", "goal", "scope", "acceptance", "checks", "smoke"];
/** Settings that are not compared even where the task's own entry sets them. `base` is, by the branch that it names. */
const UNCOMPARED: (keyof TaskSettings)[] = [
  "base",
  "taskBudget",
  "resume",
  "usageCeiling",
  "extraUsage",
  "review",
  "reviewer",
  "synthesis",
  "restack",
  "branch",
  "prTitle",
  "reviews",
  "ciTimeout",
];

function show(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

function namesOf(agents: readonly AgentSpec[]): string {
  return show(agents.map(({ name }) => name));
}

/**
 * The edits that a started task does not take by itself: its contract, what it is built on, the settings that its own
 * entry sets, and its agent's definition. Settings that it inherits, such as `setup` or `repairs`, follow the plan.
 */
export function frozenDifferences(before: Terms, after: Terms): Difference[] {
  const [old, next] = [before.spec, after.spec];
  const settings = new Set<keyof TaskSettings>([...old.overrides, ...next.overrides]);
  if (old.settings.agent.name === next.settings.agent.name) settings.add("agent");
  if (namesOf(old.settings.replicas) === namesOf(next.settings.replicas)) settings.add("replicas");
  for (const key of UNCOMPARED) settings.delete(key);
  const pairs: [string, unknown, unknown][] = [
    ...CONTRACT_KEYS.map((key): [string, unknown, unknown] => [key, old.contract[key], next.contract[key]]),
    ["needs", before.needs.toSorted(), after.needs.toSorted()],
    ["project", before.project, after.project],
    ["base", before.base, after.base],
    ...[...settings].map((key): [string, unknown, unknown] => [key, old.settings[key], next.settings[key]]),
  ];
  return pairs
    .map(([key, from, to]) => ({ key, before: show(from), after: show(to) }))
    .filter(({ before, after }) => before !== after);
}

export function changesFooting(differences: readonly Difference[]): boolean {
  return differences.some(({ key }) => FOOTING.includes(key));
}

/** A started task keeps its agent when the plan's default becomes another, since its session is with that one. */
export function withAgent(spec: TaskSpec, agent: AgentSpec): TaskSpec {
  return { ...spec, settings: { ...spec.settings, agent } };
}

/** Two lines that show the part where a long value changed. */
export function describeDifference({ key, before, after }: Difference): string[] {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const from = same > 60 ? same - 40 : 0;
  const part = (text: string): string => (from > 0 ? "…" : "") + oneLine(text.slice(from), 200);
  return [`- ${key}: ${part(before)}`, `+ ${key}: ${part(after)}`];
}
