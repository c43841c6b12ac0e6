import { randomBytes } from "node:crypto";
import { MAX_INTERRUPTIONS } from "../core/decide.ts";
import { type Launch, variablesOf, type Worktree } from "../core/launch.ts";
import type { Message } from "../core/message.ts";
import { afterMiss, whyUnreceived } from "../core/message.ts";
import type { Environment } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import type { LaunchSpec, Work } from "../host/protocol.ts";
import { lastLaunchesLike, launches } from "../store/launches.ts";
import { messages, messagesInFlight, noticesFor } from "../store/messages.ts";
import { meters } from "../store/meters.ts";
import { withdrawQuestions } from "../store/questions.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import { worktrees } from "../store/worktrees.ts";
import { effect } from "../system/effect.ts";
import { hashOf } from "../system/hash.ts";
import { type Controller, siteOf } from "./controller.ts";
import { takeResources, type Use, writeOrWait } from "./resources/take.ts";

export interface LaunchRequest {
  purpose: Launch["purpose"];
  worktree: Worktree;
  task?: Task;
  attempt?: number;
  combination?: number;
  account?: string;
  variables?: Environment;
  /** The messages in its packet. */
  mail?: readonly Message[];
  /** The resources that it takes. If it cannot have them all, it is put in line, and nothing else is stored. */
  use?: Use;
  /** Is told the launch's id, in the transaction that stores it. */
  stored?(id: string): void;
  work: Work;
}

/**
 * Stores a launch and starts its host. `prepare` runs in the same transaction, where it checks the facts again, and
 * gives undefined if they no longer call for the launch.
 */
export async function launchHost(controller: Controller, prepare: () => LaunchRequest | undefined): Promise<void> {
  const spec = writeOrWait(controller.store, () => {
    const request = prepare();
    return request && storeLaunch(controller, request);
  });
  if (spec) await controller.hosts.start(spec);
}

function storeLaunch(
  controller: Controller,
  { purpose, worktree, task, attempt, combination, account, variables, mail = [], use, stored, work }: LaunchRequest,
): LaunchSpec {
  const { store, environments } = controller;
  const { plan, settings } = worktree;
  const environment = environments.of(plan);
  if (!environment) throw new Error("the plan's environment is not held");
  const id = randomBytes(8).toString("hex");
  launches.insert(store, {
    id,
    plan,
    task: task?.id ?? null,
    generation: task?.generation ?? 0,
    purpose,
    worktree: worktree.id,
    machine: worktree.machine,
    attempt: attempt ?? null,
    combination: combination ?? null,
    commit: work.kind === "verify" ? work.commit : null,
    environmentHash: environmentHash(environment),
    offset: 0,
    progress: { jobs: [] },
    open: true,
    account: account ?? null,
    halt: null,
    startedAt: store.now(),
    expired: false,
  });
  if (use) takeResources(store, id, use);
  stored?.(id);

  for (const message of mail)
    messages.update(store, message.id, { state: "sending", launch: id, via: "packet", written: false });

  return {
    id,
    plan,
    environment,
    variables: { ...variablesOf(worktree, task?.shortId), ...variables },
    worktree: specOf(controller, worktree),
    settings,
    work,
  };
}

export function specOf(controller: Controller, { path, token, name, base: id }: Worktree): LaunchSpec["worktree"] {
  const { base, source, mirror } = siteOf(controller, id);
  return { path, token, name, mirror: mirror.cwd, source, base };
}

/** Brings a ref of a worktree into its mirror, and gives its commit. Undefined when the worktree has no such ref. */
export function collectRef(
  controller: Controller,
  worktree: Worktree,
  ref: string,
  mirrorRef: string,
): Promise<string | undefined> {
  const { mirror } = siteOf(controller, worktree.base);
  const from = { ...specOf(controller, worktree), at: worktree.at };
  return effect("commit.collect", () =>
    controller.machines.get(worktree.machine).collect(from, ref, mirror, mirrorRef),
  );
}

export function environmentHash(environment: Environment): string {
  return hashOf(Object.entries(environment).sort());
}

/** The task as it is now, unless the user has redirected it since `task` was read. */
export function unchanged(store: Store, task: Task): Task | undefined {
  const now = tasks.find(store, task.id);
  return now?.generation === task.generation && now.status === task.status ? now : undefined;
}

/** The launch's task, unless the launch was superseded. */
export function taskOf(store: Store, launch: Launch): Task | undefined {
  const task = tasks.find(store, launch.task);
  return task?.generation === launch.generation ? task : undefined;
}

/**
 * A message with no receipt goes back to the queue if it cannot have arrived. Otherwise its session is
 * read back first.
 */
export function endLaunch(store: Store, launch: Launch): void {
  launches.update(store, launch.id, { open: false });
  worktrees.update(store, launch.worktree, { usedAt: store.now() });
  if (launch.purpose !== "attempt" || !launch.task) return;
  if (launch.progress.askedPermit) withdrawQuestions(store, launch.task, { onlyPermits: true });
  for (const message of messagesInFlight(store, launch)) {
    const { id, written, mode, via } = message;
    const why = via === "packet" ? whyUnreceived(launch) : undefined;
    const doubt = (written && mode !== "notice" && meters.find(store, launch.attempt)?.session) || null;
    messages.update(store, id, {
      state: doubt ? "unknown" : "queued",
      doubt,
      ...(why !== undefined && afterMiss(message, why)),
    });
  }
  for (const { id } of noticesFor(store, launch.task)) messages.update(store, id, { expiresAt: store.now() });
}

/**
 * Whether work that keeps no count of its own is simply done again. A host that died, or that a crash of the controller
 * kept from starting, says nothing about its work, unless that keeps happening.
 */
export function isWorthRepeating(store: Store, launch: Launch): boolean {
  const isLost = ({ progress: { ended, obstacle, lapse } }: Launch): boolean => ended === "lost" && !obstacle && !lapse;
  return (
    isLost(launch) && lastLaunchesLike(store, launch, MAX_INTERRUPTIONS + 1).filter(isLost).length <= MAX_INTERRUPTIONS
  );
}

/** Closes a launch and acts on its result, both or neither. A superseded launch changes nothing. */
export function closeLaunch(store: Store, launch: Launch, act: (task: Task) => void): void {
  store.write(() => {
    endLaunch(store, launch);
    const task = taskOf(store, launch);
    if (task) act(task);
  });
}
