import type { Need } from "../core/definition.ts";
import { sortGraph } from "../core/graph.ts";
import { grouped, listOf } from "../core/text.ts";
import { quote, type Report } from "./faults.ts";
import type { NeedEntry } from "./need-entries.ts";
import type { TaskEntry } from "./task-entries.ts";
import { bare, TaskNames } from "./task-names.ts";

const SEPARATOR = /( ?[,;、，] ?(?:and |& )?| and | & )/i;
const NOTHING = /^(|none|nothing|n\/a|[-–—])$/i;
/** The most commas and "and"s that a title can have and still be found among other names. */
const MAX_SEPARATORS = 8;
const MAX_CYCLE_SHOWN = 12;

/** For each task's id, its needs. Reports clashing ids, needs that name no one task, and cycles. */
export function resolveNeeds(tasks: readonly TaskEntry[], report: Report): Map<string, Need[]> {
  const names = new TaskNames(tasks, report);
  const graph = new Map<string, string[]>();
  const resolved = new Map<string, Need[]>();
  for (const task of tasks) {
    const needs = placeNeeds(task, names, report);
    if (names.byId.get(task.id) !== task) continue;
    graph.set(task.id, [...needs.keys()]);
    resolved.set(
      task.id,
      [...needs].map(([id, { provenance, evidence }]) => ({ task: id, provenance, evidence })),
    );
  }
  for (const cycle of sortGraph(graph).cycles) {
    const [id = "", need = ""] = cycle;
    const task = names.byId.get(id);
    const at = (task && placeNeeds(task, names, report).get(need)?.at) ?? 0;
    if (id === need) report(at, `task ${quote(id)} needs itself.`, "Remove this need.");
    else report(at, `these tasks need each other in a cycle: ${pathOf(cycle)}.`, "Remove one of these needs.");
  }
  return resolved;
}

/** The ids that `task` needs, each with the entry that names it. */
function placeNeeds(task: TaskEntry, names: TaskNames, report: Report): Map<string, NeedEntry> {
  const places = new Map<string, NeedEntry>();
  for (const entry of task.needs) {
    const { text, at } = entry;
    for (const name of splitNames(text, (candidate) => names.find(candidate).length > 0)) {
      const found = names.find(name);
      const [need] = found;
      if (need && found.length === 1) places.set(need.id, entry);
      else if (need) {
        const message = `task ${quote(task.id)} needs ${quote(name)}, which is the title of ${found.length} tasks.`;
        report(at, message, () => `Name one by its id. They are ${listOf(found.map(({ id }) => quote(id)))}.`);
      } else if (!NOTHING.test(bare(name))) {
        const message = `task ${quote(task.id)} needs ${quote(bare(name))}, which is not in this plan.`;
        report(at, message, () => names.suggest(name, task));
      }
    }
  }
  return places;
}

/**
 * Splits "a, b and c" into names, keeping together a title that has a comma or an "and" of its own. Of all ways to
 * split, it takes the one with the fewest unknown names, then the fewest names.
 */
export function splitNames(text: string, isKnown: (name: string) => boolean): string[] {
  if (isKnown(text)) return [text];
  const list = /^\[([^[\]]*)\]$/.exec(text)?.[1] ?? text;
  // Pieces are at even indexes, with the separators between them.
  const parts = list.replace(/\s+/g, " ").split(SEPARATOR);
  const best = new Map<number, { cost: number; name: string; next: number }>();
  for (let start = parts.length - 1; start >= 0; start -= 2) {
    for (let end = start; end < parts.length && end <= start + 2 * MAX_SEPARATORS; end += 2) {
      const name = parts.slice(start, end + 1).join("");
      const known = isKnown(name);
      if (!known && end > start) continue;
      const cost = (known ? 1 : parts.length) + (best.get(end + 2)?.cost ?? 0);
      if (cost <= (best.get(start)?.cost ?? cost)) best.set(start, { cost, name, next: end + 2 });
    }
  }
  const found: string[] = [];
  for (let step = best.get(0); step; step = best.get(step.next)) found.push(step.name);
  return found;
}

function pathOf(cycle: readonly string[]): string {
  if (cycle.length <= MAX_CYCLE_SHOWN) return cycle.join(" → ");
  const hidden = grouped(cycle.length - MAX_CYCLE_SHOWN + 1);
  return [...cycle.slice(0, MAX_CYCLE_SHOWN - 3), `… ${hidden} more …`, ...cycle.slice(-2)].join(" → ");
}
