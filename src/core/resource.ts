import type { Contract, TaskSettings } from "./definition.ts";
import type { Launch } from "./launch.ts";
import type { Instant } from "./task.ts";

/** Each is absent when it is empty, so a task that takes no resource has the spec that it would have without them. */
export interface ResourceSettings {
  /** Taken by each of its attempts and verifications. */
  resource?: string[];
  /** Taken only by a verification that runs the command. */
  checkResources?: { command: string; resources: string[] }[];
  /** Of the resources above, those that have a reset. */
  resets?: Reset[];
}

export interface Reset {
  resource: string;
  command: string;
}

/** One use of a resource, from its launch until its reset has passed. */
export interface Lock {
  /** The resource's name. */
  id: string;
  plan: string;
  /** Whose settings the reset runs with. For a baseline or a combination, a task whose check names the resource. */
  task: string;
  purpose: Waiter["purpose"];
  /** The launch that took it. */
  launch: string;
  /** The base's commit at that time, which the mirror is sure to have. */
  commit: string;
  reset: string | null;
  /** `failed` needs a person. */
  state: "used" | "owed" | "resetting" | "failed";
  resetLaunch: string | null;
  /** The worktrees in which a process that uses it is not proved gone. */
  doubts: number[];
  failures: number;
  /** Why the last try failed. */
  failure: string | null;
  /** When the next try may start. */
  dueAt: Instant;
  since: Instant;
}

/** A launch that is put off until it can have all its resources. */
export interface Waiter {
  /** A task, or else the subject of a baseline or a combination. */
  id: string;
  plan: string;
  /** The plan's, since an edit may change what it needs. */
  revision: number;
  purpose: Extract<Launch["purpose"], "attempt" | "verify" | "baseline" | "combine">;
  resources: string[];
  /** The lowest goes first. */
  place: number;
  /** Its resources are kept for it. */
  granted: boolean;
  since: Instant;
}

const RESET_PAUSES = [1000, 4000];
export const RESET_TRIES = RESET_PAUSES.length + 1;

/** What a verification takes to run these commands of a task. */
export function resourcesFor(settings: ResourceSettings, commands: readonly string[]): string[] {
  const own = settings.checkResources?.flatMap((each) => (commands.includes(each.command) ? each.resources : []));
  return [...new Set([...(settings.resource ?? []), ...(own ?? [])])];
}

/** The checks that need a resource which the task's attempts do not have. */
export function commandsNotToRun({ resource = [], checkResources = [] }: ResourceSettings): string[] {
  return checkResources.flatMap(({ command, resources }) =>
    resources.every((name) => resource.includes(name)) ? [] : command,
  );
}

export function resetOf({ resets }: ResourceSettings, name: string): string | undefined {
  return resets?.find(({ resource }) => resource === name)?.command;
}

/** Leaves out what none of `commands` or the attempts would take. Of two resets for one resource, the first counts. */
export function resourceSettings(all: ResourceSettings, commands: readonly (string | null)[]): ResourceSettings {
  const resource = all.resource ?? [];
  const checkResources = [...new Set(commands)].flatMap((command) => {
    const resources = command === null ? [] : resourcesFor({ checkResources: all.checkResources }, [command]);
    return command !== null && resources.length > 0 ? { command, resources } : [];
  });
  const resets = [...new Set([...resource, ...checkResources.flatMap(({ resources }) => resources)])].flatMap(
    (name) => {
      const command = resetOf(all, name);
      return command === undefined ? [] : { resource: name, command };
    },
  );
  return {
    ...(resource.length > 0 && { resource }),
    ...(checkResources.length > 0 && { checkResources }),
    ...(resets.length > 0 && { resets }),
  };
}

/** For a task that is added to a plan: a check takes the resources that it takes elsewhere in the plan. */
export function withResourcesOf(
  settings: TaskSettings,
  { checks, smoke }: Pick<Contract, "checks" | "smoke">,
  others: readonly ResourceSettings[],
): TaskSettings {
  const { resource, checkResources: _checks, resets: _resets, ...rest } = settings;
  const all = [settings, ...others];
  const known = {
    resource,
    checkResources: all.flatMap((each) => each.checkResources ?? []),
    resets: all.flatMap((each) => each.resets ?? []),
  };
  return { ...rest, ...resourceSettings(known, [...settings.checks, ...checks, smoke, ...settings.finalChecks]) };
}

/**
 * The waiters that may have their resources now. Nobody passes an earlier waiter that wants one of the same, so one that
 * wants several is not starved. One that wants a `stuck` resource, which only a person can free, holds nobody back.
 */
export function grantable<Each extends Pick<Waiter, "resources" | "place" | "granted">>(
  waiters: readonly Each[],
  locked: ReadonlySet<string>,
  stuck: ReadonlySet<string>,
): Each[] {
  const taken = new Set([...locked, ...waiters.flatMap(({ granted, resources }) => (granted ? resources : []))]);
  return waiters
    .toSorted((a, b) => a.place - b.place)
    .filter(({ granted, resources }) => {
      if (granted || resources.some((name) => stuck.has(name))) return false;
      const isFree = !resources.some((name) => taken.has(name));
      for (const name of resources) taken.add(name);
      return isFree;
    });
}

/** A host that ends by itself has ended its processes. One that died, or met a stray in a task's worktree, proves nothing. */
export function leavesDoubt({ purpose, progress }: Pick<Launch, "purpose" | "progress">): boolean {
  const hasEnded = progress.ended === "done" || progress.ended === "stopped";
  return !hasEnded || (purpose === "attempt" && progress.obstacle?.kind === "stray");
}

export function afterFailedReset(
  lock: Pick<Lock, "failures">,
  failure: string,
  now: Instant,
): Pick<Lock, "state" | "failures" | "failure" | "dueAt"> {
  const pause = RESET_PAUSES[lock.failures];
  const state = pause === undefined ? "failed" : "owed";
  return { state, failures: lock.failures + 1, failure, dueAt: now + (pause ?? 0) };
}
