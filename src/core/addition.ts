import type { Contract, Need, TaskDefinition } from "./definition.ts";
import { withResourcesOf } from "./resource.ts";
import { scopeEntry } from "./scope.ts";
import { hasStarted, isClosed, type Task } from "./task.ts";

/** A task that was added to a stored plan, and that its file or issues do not have. Ids are short. */
export interface Addition {
  id: number;
  plan: string;
  shortId: string;
  /** With its own checks alone. */
  contract: Contract;
  needs: Need[];
  /** The task whose first part it is. That task then needs it, and keeps its whole contract. */
  splits: string | null;
  /** The task whose project and settings it takes. */
  model: string;
}

const FOLDER = /^([^*?[{(!]+?)(?:\/\*\*(?:\/\*)?)?$/;

/** Whether every path of an entry lies in a scope. In doubt it says no. */
function isWithin(entry: string, scope: readonly string[]): boolean {
  const own = scopeEntry(entry);
  const folders = scope.flatMap((each) => FOLDER.exec(scopeEntry(each))?.[1] ?? []);
  const isPlain = !/\.\.|[{(]/.test(own);
  return (
    scope.map(scopeEntry).includes(own) || (isPlain && folders.some((folder) => `${own}/`.startsWith(`${folder}/`)))
  );
}

/**
 * The scope that a lead may give a new task, from what it asks for and the scopes that the user has approved. With no
 * wish, that is all of those. An approved task's exclusions go with its entries.
 */
export function scopeWithin(
  wanted: readonly string[],
  approved: readonly (readonly string[])[],
): { scope: string[] } | { outside: string } {
  if (approved.some((scope) => scope.length === 0)) return { scope: [...wanted] };
  const isExclusion = (entry: string): boolean => entry.startsWith("!");
  const entries = wanted.filter((entry) => !isExclusion(entry));
  if (entries.length === 0) return { scope: [...new Set([...approved.flat(), ...wanted])] };
  const homeOf = (entry: string): readonly string[] | undefined =>
    approved.find((scope) => scope.every(isExclusion) || isWithin(entry, scope));
  const outside = entries.find((entry) => !homeOf(entry));
  if (outside !== undefined) return { outside };
  return { scope: [...new Set([...wanted, ...entries.flatMap((entry) => homeOf(entry)?.filter(isExclusion) ?? [])])] };
}

export function needOnPart({ shortId }: Pick<Addition, "shortId">): Need {
  return { task: shortId, provenance: "declared", evidence: "split off it" };
}

/** The parts of a task, and theirs. `additions` are oldest first. */
export function partsOf(whole: string, additions: readonly Addition[]): Addition[] {
  const wholes = new Set<string | null>([whole]);
  for (const { shortId, splits } of additions) if (wholes.has(splits)) wholes.add(shortId);
  return additions.filter(({ splits }) => wholes.has(splits));
}

/**
 * A plan's tasks as they are written, with those that were added since. One that is written under the same id wins.
 * A part that has not started goes with its whole, and an addition that is closed goes with any of its needs.
 */
export function withAdditions<Written extends TaskDefinition>(
  written: readonly Written[],
  additions: readonly Addition[],
  stored: (shortId: string) => Task | undefined,
): Written[] {
  const all = new Map(written.map((task) => [task.id, task]));
  const isStarted = (id: string): boolean => {
    const task = stored(id);
    return task !== undefined && hasStarted(task);
  };
  const isGone = ({ shortId, splits, needs }: Addition): boolean => {
    if (isClosed(stored(shortId)?.status ?? "waiting") && needs.some(({ task }) => !all.has(task))) return true;
    if (splits === null || isStarted(shortId)) return false;
    const whole = all.get(splits);
    return !whole || (whole.ticked && !isStarted(splits));
  };
  for (const addition of additions) {
    const { shortId: id, contract, needs, splits, model } = addition;
    if (!all.has(id) && isGone(addition)) continue;
    const like = all.get(model) ?? written[0];
    const whole = all.get(splits ?? "");
    if (whole && !whole.needs.some(({ task }) => task === id))
      all.set(whole.id, { ...whole, needs: [...whole.needs, needOnPart(addition)] });
    if (all.has(id) || !like) continue;
    const checks = [...new Set([...like.settings.checks, ...contract.checks])];
    all.set(id, {
      ...like,
      id,
      contract: { ...contract, checks },
      settings: withResourcesOf(
        like.settings,
        contract,
        written.map(({ settings }) => settings),
      ),
      needs,
      tags: [],
      ticked: false,
      issue: null,
      gates: [],
      pr: null,
    });
  }
  return [...all.values()];
}
