import { blocked, retried } from "../../core/decide.ts";
import type { Worktree } from "../../core/launch.ts";
import { LOCAL } from "../../core/machine.ts";
import type { Placement } from "../../core/placement.ts";
import { isDueReplicas, isReplicating, pickerFor } from "../../core/replica.ts";
import { reviewerOf } from "../../core/reviewer.ts";
import type { Task } from "../../core/task.ts";
import { agentOf } from "../../core/task.ts";
import { leaveMachine, unplacedTasks } from "../../store/machines.ts";
import { moveTask } from "../../store/transitions.ts";
import { worktreeOf, worktrees } from "../../store/worktrees.ts";
import type { Controller } from "../controller.ts";
import type { Demand, Placer, Reservation } from "./placer.ts";
import { likenessOf } from "./placer.ts";

/** How far down a queue to look for a task that some free machine can take. */
const LOOK_AHEAD = 200;

/** What a task that has an agent's slot is to run. */
export function demandOf(task: Task): Demand {
  const picker = isReplicating(task) && pickerFor(task.spec.settings);
  const reviewer = picker || (task.status === "verifying" && reviewerOf(task));
  if (reviewer) return { task, agent: reviewer };
  return { task, agent: agentOf(task), isOwn: true };
}

/** It needs no machine for that. */
function onlyBeginsReplicas(task: Task): boolean {
  return isDueReplicas(task) && !task.conflict;
}

/** One plan's use of the machines, in one turn of the loop. */
export class Placing {
  /** Some of its work waits for a machine, so the plan is not at rest. */
  isWaiting = false;

  constructor(
    private readonly controller: Controller,
    private readonly placer: Placer,
  ) {}

  /** False for work that must wait. Work that no machine can take passes, to be blocked when it starts. */
  mayGo(demand: Demand): boolean {
    const isWaiting = "wait" in this.find(demand);
    this.isWaiting ||= isWaiting;
    return !isWaiting;
  }

  /** The first tasks of a queue that need not wait, so that those which must do not hold up the rest. */
  fromQueue(queue: (limit: number) => Task[], limit: number): Task[] {
    const first = queue(limit);
    if (!this.controller.machines.areSeveral) return first;
    const answers = new Map<string, boolean>();
    const mayGo = (task: Task): boolean => {
      const key = likenessOf(task);
      answers.set(key, answers.get(key) ?? this.mayGo(demandOf(task)));
      return answers.get(key) === true;
    };
    const able = first.filter(mayGo);
    if (able.length === first.length || !this.placer.hasFreeSlot) return able;
    return queue(limit + LOOK_AHEAD)
      .filter(mayGo)
      .slice(0, limit);
  }

  /** Takes a machine's slot, or says why there is none. Undefined while it must wait. */
  reserve(demand: Demand): Reservation | { refusal: string } | undefined {
    const placement = this.find(demand);
    if ("machine" in placement)
      return this.placer.take({ machine: placement.machine, kind: demand.agent ? "agent" : "check" });
    this.isWaiting ||= "wait" in placement;
    return "wait" in placement ? undefined : placement;
  }

  /** The same for a task's own step, which is blocked if no machine can take it. */
  reserveOrBlock(demand: Demand): Reservation | undefined {
    const found = this.reserve(demand);
    if (!found || "machine" in found) return found;
    const { task, agent } = demand;
    moveTask(this.controller.store, task, blocked(task, { kind: "machine", why: found.refusal, agent }));
    return undefined;
  }

  /** Gives the task as it is once it has left a worktree that is not on this machine. */
  moveTo(task: Task, machine: string): Task {
    const { store } = this.controller;
    const worktree = worktreeOf(store, task);
    if (!worktree || onlyBeginsReplicas(task)) return task;
    const from = worktree.machine;
    if (this.placer.isStranded(worktree)) return leaveMachine(store, task, `${from} has joined from another home`);
    if (from === machine) return task;
    return leaveMachine(
      store,
      task,
      this.placer.stateOf(from) === "lost" ? `${from} has lost its lease` : `${from} can no longer take it`,
    );
  }

  /** Lets the tasks go on that a machine can now take. */
  unblock(plan: string): void {
    const { store, machines } = this.controller;
    for (const task of machines.areSeveral ? unplacedTasks(store, plan) : []) {
      const agent = task.block?.cause.kind === "machine" ? task.block.cause.agent : null;
      const placement = this.find({ task, agent, isOwn: task.block?.during === "working" && !isReplicating(task) });
      if ("wait" in placement && placement.wait === "unknown") this.isWaiting = true;
      else if (!("refusal" in placement))
        moveTask(store, task, { ...retried(task), repairsUsed: task.repairsUsed }, "a machine can take it now");
    }
  }

  /** Whether a host can be started in the worktree. If its machine is away, what it is owed waits for its return. */
  reaches(worktree: Worktree): boolean {
    const { id, machine } = worktree;
    const [state, isStranded] = [this.placer.stateOf(machine), this.placer.isStranded(worktree)];
    if (state === "live" && !isStranded) return true;
    const why = isStranded ? "has joined from another home" : "is away";
    if (state === "silent" && !isStranded) this.isWaiting = true;
    else worktrees.update(this.controller.store, id, { warning: `its machine, ${machine}, ${why}` });
    return false;
  }

  private find(demand: Demand): Placement {
    return demand.isOwn && onlyBeginsReplicas(demand.task) ? { machine: LOCAL } : this.placer.find(demand);
  }
}
