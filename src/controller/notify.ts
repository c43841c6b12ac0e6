import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Cause } from "../core/cause.ts";
import { describeCounts, explainCause, explainPlan } from "../core/explain.ts";
import { AS_USER } from "../core/identity.ts";
import type { Environment, Plan } from "../core/plan.ts";
import { combinedProblem } from "../store/combinations.ts";
import { eventsToNotify, type PlanEvent, recordEvent } from "../store/events.ts";
import { forgeProblem } from "../store/forge-status.ts";
import { plans } from "../store/plans.ts";
import { questions } from "../store/questions.ts";
import type { Store } from "../store/store.ts";
import { countByStatus, hasUnfinishedTask, tasks } from "../store/tasks.ts";
import { awakeTimeout } from "../system/awake.ts";
import { effect } from "../system/effect.ts";
import { endTree, identify, LAUNCH_MARKER } from "../system/process-tree.ts";
import type { Controller } from "./controller.ts";

const TIMEOUT = 30_000;
/** The user did these themselves, or is told of them by the question. */
const NO_NEWS: Cause["kind"][] = ["question", "interrupted", "stopped", "opened"];

interface Notice {
  event: "question" | "blocked" | "plan-stuck" | "plan-ended" | "alarm" | "clear";
  message: string;
  fix: string | null;
}

/** Undefined when the matter has been dealt with in the meantime. */
function noticeOf(store: Store, plan: Plan, { kind, task: id, text, alarm }: PlanEvent): Notice | undefined {
  if (alarm && (kind === "alarm" || kind === "clear")) return { event: kind, message: text, ...alarm };
  if (kind === "settled") {
    const together = combinedProblem(store, plan) ?? forgeProblem(store, plan);
    const isStuck = hasUnfinishedTask(store, plan.id) || together !== undefined;
    const { reason, fix } = together ?? (isStuck ? explainPlan(plan, true) : { reason: null, fix: null });
    const message = `${plan.id} ${isStuck ? "needs you" : "has ended"}: ${describeCounts(countByStatus(store, plan.id))}${reason ? `; ${reason}` : ""}`;
    return {
      event: isStuck ? "plan-stuck" : "plan-ended",
      message,
      fix: isStuck ? (fix ?? `towline plan show ${plan.id}`) : null,
    };
  }
  if (kind === "question") {
    const question = questions.find(store, Number.parseInt(text, 10));
    return question?.state === "open"
      ? { event: "question", message: question.text, fix: `towline question show ${question.id}` }
      : undefined;
  }
  const cause = tasks.find(store, id)?.block?.cause;
  if (!id || !cause || NO_NEWS.includes(cause.kind)) return undefined;
  const { reason, fix } = explainCause(id, cause);
  return { event: "blocked", message: reason, fix };
}

/** Gives the problem, if there was one. */
function runCommand(
  command: string,
  input: string,
  cwd: string,
  env: Environment,
  marker: string,
): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = spawn("/bin/sh", ["-c", command], {
      cwd,
      env: { ...env, ...AS_USER, [LAUNCH_MARKER]: marker },
      detached: true,
      stdio: ["pipe", "ignore", "inherit"],
    });
    const timer = awakeTimeout(
      TIMEOUT,
      () => void endTree({ marker, leaders: child.pid ? [identify(child.pid)] : [] }),
    );
    const end = (problem: string | undefined): void => {
      timer.cancel();
      resolve(problem);
    };
    child.once("error", ({ message }) => end(message));
    child.once("exit", (code) =>
      end(code === 0 ? undefined : code === null ? "did not finish in time" : `exited with ${code}`),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** An event is marked after its command has run, so a crash repeats it rather than loses it. Its `id` stays the same. */
export async function notify({ store, environments, home }: Controller, plan: Plan): Promise<void> {
  const command = plan.notify;
  const told = new Set<string>();
  for (const event of eventsToNotify(store, plan.id, plan.notified)) {
    const notice = noticeOf(store, plan, event);
    // A closed account blocks many tasks at once, with one fix for all.
    const key = event.alarm ? String(event.id) : `${notice?.message}\0${notice?.fix}`;
    if (notice && command && !told.has(key)) {
      told.add(key);
      const body = JSON.stringify({
        id: event.id,
        ...notice,
        plan: plan.id,
        task: event.task,
        at: new Date(event.at).toISOString(),
      });
      const cwd = existsSync(plan.checkout) ? plan.checkout : home.root;
      const problem = await effect("send.notify", () =>
        runCommand(command, `${body}\n`, cwd, environments.of(plan.id) ?? {}, `notify-${process.pid}-${event.id}`),
      );
      if (problem)
        recordEvent(store, {
          plan: plan.id,
          task: null,
          kind: "warning",
          text: `The notify command ${problem}. See ${home.controllerLog}`,
        });
    }
    plans.update(store, plan.id, { notified: event.id });
  }
}
