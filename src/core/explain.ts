import { describeOverrun, raiseFlag } from "./budget.ts";
import { type Block, type Cause, describeFailure } from "./cause.ts";
import { formatTime } from "./clock-time.ts";
import { describeClash } from "./combination.ts";
import type { Verdict } from "./evidence.ts";
import type { ForgeFacts } from "./explain-forge.ts";
import { explainDrift, explainGates, explainPull, explainReverted } from "./explain-forge.ts";
import { explainClosure, explainProvider, explainWaitFor, wayPast } from "./explain-provider.ts";
import { explainFailedReplicas } from "./explain-replicas.ts";
import type { MachineRecord } from "./machine.ts";
import { explainMismatch } from "./mismatch.ts";
import type { Plan } from "./plan.ts";
import type { Question } from "./question.ts";
import { explainQuestion } from "./question.ts";
import type { ArchiveMode } from "./request.ts";
import type { Clash } from "./stack.ts";
import {
  hasBeenTried,
  type Instant,
  isClosed,
  isLive,
  releasesDependents,
  shortIdOf,
  type Task,
  type TaskStatus,
} from "./task.ts";
import { formatSize, grouped, listOf, oneLine, plural, shellWord } from "./text.ts";
import { afterRemedy } from "./trouble.ts";
import { explainPause } from "./watch.ts";
import { describeAbsence, describePath, isUnknown } from "./whereabouts.ts";

/** Why something stands where it does, and the command line that moves it on. */
export interface Explanation {
  reason: string | null;
  fix: string | null;
}

export interface TaskFacts {
  task: Task;
  plan: Plan;
  baseName: string;
  /** Everything that it comes after. */
  needs: (Pick<Task, "id" | "status" | "landed"> & { parent: boolean })[];
  verdict: Verdict | null;
  /** It lacks only a review, and none is running. */
  awaitsReview: boolean;
  /** Its oldest open question. */
  question: Question | undefined;
  /** What it is in line for, if anything. */
  resourceWait?: Explanation;
  /** Undefined for a task that has no forge. */
  forge?: ForgeFacts;
  /** The joined machine that has its work, if one has. */
  machine?: MachineRecord;
  controllerRunning: boolean;
  now: Instant;
}

const NOTHING: Explanation = { reason: null, fix: null };

export function explainCause(id: string, cause: Cause): Explanation & { reason: string } {
  const fix = `towline task retry ${id}`;
  switch (cause.kind) {
    case "failed": {
      const after = cause.repairs > 0 ? `, after ${plural(cause.repairs, "repair")}` : "";
      const reason = describeFailure(cause.failure) + after;
      if (cause.failure.kind === "ci") return { reason: `${reason}; retry the task, or accept it`, fix };
      if (cause.failure.kind === "review")
        return { reason: `${reason}; retry the task, send it your view, or accept it`, fix };
      if (cause.failure.kind !== "guard") return { reason, fix };
      return { reason: `${reason}; accept that if it is meant, or retry the task`, fix: `towline task accept ${id}` };
    }
    case "inherited": {
      const whose = `${listOf(cause.owners)}${cause.owners.length > 1 ? " together" : ""}`;
      return {
        reason: `${describeFailure(cause.failure)}, and fails the same way on its parent, so the fault lies with ${whose}; mend it there, or a retry has this task do so`,
        fix,
      };
    }
    case "delivery":
      return explainMismatch(id, cause.mismatch);
    case "unreviewed":
      return { reason: `no review came to a verdict. The last time: ${oneLine(cause.message, 300)}`, fix };
    case "outdated":
      return {
        reason: `${listOf(cause.parents.map(shortIdOf))} moved or landed, and \`restack\` is manual; update its branch yourself, or a retry restacks it`,
        fix,
      };
    case "replicas":
      return explainFailedReplicas(id, cause, explainCause);
    case "no-change":
      return { reason: "the agent changed nothing; accept that, or retry the task", fix: `towline task accept ${id}` };
    case "setup":
      return { reason: describeFailure(cause.failure), fix };
    case "agent":
      return { reason: `the agent failed: ${oneLine(cause.message, 300)}`, fix };
    case "interruptions":
      return { reason: `it was interrupted too often in a row. The last time: ${oneLine(cause.message, 300)}`, fix };
    case "branch-taken": {
      const what = cause.moved ? "has commits that Towline did not put there" : "exists, and this home did not make it";
      const rename = ["git", "-C", cause.repository, "branch", "-m", cause.branch, cause.spareName];
      return { reason: `the branch ${cause.branch} ${what}`, fix: `${rename.map(shellWord).join(" ")}; ${fix}` };
    }
    case "machine":
      return {
        reason: `no machine can take it: ${oneLine(cause.why, 600)}; join one that can, or change the task`,
        fix,
      };
    case "folder-taken":
      return {
        reason: `the folder ${describePath(cause)} exists, and this home did not make it, or it has lost its .git`,
        fix: `${fix} --fresh`,
      };
    case "stray": {
      const processes = listOf(cause.processes.map(({ pid, command }) => `${pid} (${oneLine(command, 40)})`));
      return {
        reason: `process ${processes} in ${describePath(cause)} may be the last writer; end it and run \`towline task reconcile ${id}\`, or start over`,
        fix: `${fix} --fresh`,
      };
    }
    case "disagreement":
      return { reason: oneLine(cause.message, 500), fix };
    case "error":
      return { reason: oneLine(cause.message, 500), fix: afterRemedy(cause, fix) };
    case "question":
      return explainQuestion(cause);
    case "parked":
      return { reason: `its worker is parked, and awaits ${oneLine(cause.awaits, 300)}`, fix };
    case "impossible":
      return { reason: `its worker says that it cannot be done: ${oneLine(cause.reason, 500)}`, fix };
    case "interrupted":
      return { reason: "you interrupted its turn; a message or a retry resumes it", fix };
    case "stopped":
      return { reason: "you stopped its session, and mail waits until it is retried", fix };
    case "opened":
      return { reason: "it was opened by hand, and goes on once that is closed", fix: `towline task reconcile ${id}` };
    case "provider":
      return { reason: explainProvider(cause), fix };
    case "account":
      return explainClosure(id.slice(0, id.indexOf("/")), cause);
    case "budget":
      return { reason: `its ${describeOverrun(cause.overrun)}`, fix: `${fix} ${raiseFlag(cause.overrun)}` };
  }
}

/** While a task is verified, the only agent at work is its reviewer. */
export function explainBlock(id: string, { cause, during }: Block): Explanation & { reason: string } {
  const { reason, fix } = explainCause(id, cause);
  const isReviewers = during === "verifying" && ["agent", "provider", "account"].includes(cause.kind);
  return { reason: isReviewers ? `it could not be reviewed: ${reason}` : reason, fix };
}

/** Why a plan starts nothing. */
export function explainPlan(plan: Plan, controllerRunning: boolean): Explanation {
  const fix = `towline plan start ${plan.id}`;
  if (plan.status === "draft") return { reason: "the plan is a draft", fix };
  if (plan.status === "cancelled") return { reason: "the plan was cancelled", fix: null };
  if (plan.status === "archived") return { reason: "the plan is archived", fix: null };
  if (plan.stop?.kind === "disk") {
    const lack = `${plan.stop.path} has ${formatSize(plan.stop.free)} free, and \`minFreeDisk\` is ${formatSize(plan.disk.minFreeDisk)}`;
    return { reason: `the disk is low: ${lack}. Make room, as with \`towline archive\`, then start the plan`, fix };
  }
  if (plan.stop?.kind === "user") return { reason: "the plan was stopped", fix };
  if (plan.stop?.kind === "until")
    return { reason: `the plan was to start nothing after ${formatTime(plan.stop.at, plan.stop.at)}`, fix };
  if (plan.stop?.kind === "budget")
    return {
      reason: `the plan's ${describeOverrun(plan.stop.overrun)}`,
      fix: `${fix} ${raiseFlag(plan.stop.overrun)}`,
    };
  if (plan.stop?.kind === "unready") return { reason: plan.stop.message, fix: afterRemedy(plan.stop, fix) };
  if (plan.stop?.kind === "baseline") {
    const failure = describeFailure(plan.stop.failure);
    return { reason: `${plan.stop.base} already fails, so no agent was started: ${failure}`, fix: `${fix} --yes` };
  }
  if (plan.lacks === "environment") return { reason: "the controller no longer holds the plan's environment", fix };
  if (plan.lacks === "slots") return { reason: "tasks with an unknown writer hold every slot", fix };
  return plan.moving && !controllerRunning ? { reason: "the controller is not running", fix } : NOTHING;
}

const ARCHIVED: Record<ArchiveMode, string> = {
  landed: "its work has landed",
  abandoned: "its work was given up",
  forced: "it was archived by force, which proves no delivery",
};

export function explainTask(facts: TaskFacts): Explanation {
  const { task } = facts;
  const own = explainStatus(facts);
  const drift = hasBeenTried(task) && !isClosed(task.status) ? explainDrift(task) : undefined;
  if (!drift || !own.fix) return drift ?? own;
  return {
    reason: `${own.reason}; also, ${drift.reason}`,
    fix: own.fix === `towline task retry ${task.id}` ? drift.fix : own.fix,
  };
}

function explainStatus(facts: TaskFacts): Explanation {
  const { task, plan, forge, controllerRunning } = facts;
  if (task.fate) return { reason: task.fate.reason, fix: null };
  if (task.block) return explainBlock(task.id, task.block);
  if (task.wait?.kind === "choice") return { reason: explainWaitFor(task, task.wait, facts.now), fix: null };
  if (task.status === "delivered") return explainDelivery(facts);
  if (task.archived) return { reason: ARCHIVED[task.archived.how], fix: null };
  if (task.status === "cancelled" && task.issue?.closed) return { reason: "its issue was closed", fix: null };
  if (task.status === "cancelled" && task.issue?.closed === false)
    return { reason: "its issue was closed, and is open again", fix: `towline task retry ${task.id}` };
  if (isClosed(task.status)) return NOTHING;
  const gated = forge && explainGates(task, forge, facts.baseName);
  if (gated) return gated;
  const pause = task.status === "verifying" && forge?.delivery?.pause;
  if (pause) return explainPause(plan.id, "publishing", pause, facts.now);
  if (task.held && (!isLive(task.status) || facts.awaitsReview)) {
    return { reason: "it is held", fix: `towline task release ${task.id}` };
  }
  if (facts.question && task.status !== "waiting") return explainQuestion(facts.question);
  const paused = explainPlan(plan, controllerRunning);
  if (task.wait)
    return paused.reason
      ? paused
      : { reason: explainWaitFor(task, task.wait, facts.now), fix: wayPast(task, task.wait) };
  if (task.status === "waiting") return explainWait(facts);
  if (facts.resourceWait && (facts.resourceWait.fix || !paused.reason)) return facts.resourceWait;
  const { machine } = facts;
  if (machine && isUnknown(machine) && controllerRunning && !paused.reason) {
    const reason = isLive(task.status) ? "its state is unknown, since" : "waits for its machine, since";
    return { reason: `${reason} ${machine.id} ${describeAbsence(machine)}`, fix: null };
  }
  if (task.status === "ready" || facts.awaitsReview) {
    const reason = plan.awaitsMachine ? "waits for a machine that can take it, and has a slot" : "waits for a slot";
    return paused.reason ? paused : { reason, fix: null };
  }
  return plan.moving && controllerRunning ? NOTHING : paused;
}

export function explainClash(id: string, baseName: string, clash: Clash): { reason: string; fix: string } {
  const onto = clash.with.length > 0 ? listOf(clash.with.map(shortIdOf)) : baseName;
  return {
    reason: `${describeClash(id, baseName, clash)}; a retry builds it on ${onto}, and has its worker mend that`,
    fix: `towline task retry ${id}`,
  };
}

export function explainDelivery({
  task,
  plan,
  verdict,
  baseName,
  forge,
}: Pick<TaskFacts, "task" | "plan" | "verdict" | "baseName"> & { forge?: Pick<ForgeFacts, "delivery"> }): Explanation {
  if (task.clash) return explainClash(task.id, baseName, task.clash);
  if (task.landingDoubt === "reverted" && forge?.delivery?.number) return explainReverted(task.id, baseName);
  if (task.landingDoubt === "reverted")
    return { reason: `it was in ${baseName}, and has been reverted`, fix: `towline land ${task.id}` };
  // An open pull request has not been merged, whatever else has happened to its lines.
  if (task.landingDoubt && forge?.delivery?.reported?.state !== "open")
    return { reason: `${baseName} has changed its lines, and whether it has landed is unknown`, fix: null };
  if (task.copied !== task.head) {
    const reason =
      "its branch is checked out in your repository, so it was not moved; switch away, or rename it if you have committed to it";
    return { reason, fix: `towline plan start ${plan.id}` };
  }
  const pull = forge?.delivery && explainPull(task, forge.delivery);
  if (pull) return pull;
  if (verdict === "unchecked") return { reason: "it has no checks, so it is unchecked", fix: null };
  return verdict === "accepted" ? { reason: "accepted by the user", fix: null } : NOTHING;
}

function explainWait({ task, plan, needs, baseName }: TaskFacts): Explanation {
  const names = (some: TaskFacts["needs"]): string => listOf(some.map((need) => shortIdOf(need.id)));
  const unmet = needs.filter((need) => !releasesDependents(need));
  const dead = unmet.find(({ status }) => status === "blocked" || isClosed(status));
  if (dead) {
    const cancel = dead.status === "archived" ? `towline task cancel ${task.id}` : null;
    const fix = dead.status === "cancelled" ? `towline task retry ${dead.id}` : cancel;
    return { reason: `waits for ${shortIdOf(dead.id)}, which is ${dead.status}`, fix };
  }
  if (unmet.length > 0) return { reason: `waits for ${names(unmet)}`, fix: null };
  const unlanded = needs.filter((need) => need.parent && need.landed === null);
  return {
    reason: `waits until ${baseName} holds ${names(unlanded)}; after merging by hand, start the plan`,
    fix: `towline land ${plan.id}`,
  };
}

/** "3 delivered, 1 blocked" */
export function describeCounts(counts: Partial<Record<TaskStatus, number>>): string {
  const order: TaskStatus[] = [
    "landed",
    "delivered",
    "verifying",
    "working",
    "ready",
    "waiting",
    "blocked",
    "cancelled",
    "archived",
  ];
  return (
    order.flatMap((status) => (counts[status] ? `${grouped(counts[status])} ${status}` : [])).join(", ") || "no tasks"
  );
}
