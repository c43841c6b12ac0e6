import { profileOf } from "../../agents/profiles.ts";
import { type Attempt, isWorkers } from "../../core/attempt.ts";
import { projectUsage } from "../../core/projection.ts";
import { retryState } from "../../core/retry.ts";
import type { Instant, Task } from "../../core/task.ts";
import { attemptsOf, lastAttemptsOfSessions } from "../../store/attempts.ts";
import { launchesOf, machineOfAttempt, openLaunchOf } from "../../store/launches.ts";
import { mailFor } from "../../store/messages.ts";
import { usageOfAttempts } from "../../store/meters.ts";
import { openQuestionOf } from "../../store/questions.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { findPlan, findTask } from "../find.ts";
import { count, operation, STEERING, text } from "../operation.ts";
import { outcomeOf, refusal } from "../task/outcome.ts";
import { currentSessionOf, findSession, sessionField } from "./find.ts";

export interface SessionSummary {
  /** The agent's own id, or `<task>#<attempt>` where there is none. */
  id: string;
  task: string;
  agent: string;
  /** Where its last attempt ran. */
  machine: string | null;
  /** An `idle` one has no process, and a message resumes it. An `ended` one cannot be resumed. */
  state:
    | "starting"
    | "running"
    | "waiting"
    | "retrying"
    | "parked"
    | "interrupted"
    | "stopped"
    | "opened"
    | "idle"
    | "ended"
    | "replaced";
  lastAttempt: number;
  lastActiveAt: Instant;
}

function stateOf(store: Store, task: Task, last: Attempt): SessionSummary["state"] {
  if (!isWorkers(last)) return last.endedAt === null ? "running" : "ended";
  if (currentSessionOf(store, task)?.id !== last.id || last.epoch !== task.epoch)
    return last.session ? "replaced" : "ended";
  const launch = openLaunchOf(store, task.id);
  if (launch?.attempt === last.id && !last.turn) {
    if (openQuestionOf(store, task.id)?.permit) return "waiting";
    return launch.progress.packetReceived ? "running" : "starting";
  }
  const cause = task.block?.cause.kind;
  if (cause === "interrupted" || cause === "stopped" || cause === "opened") return cause;
  if (cause === "question") return "waiting";
  if (cause === "parked" || task.wait?.kind === "task" || task.wait?.kind === "time") return "parked";
  if (retryState(task)) return "retrying";
  return last.session ? "idle" : "ended";
}

function summarise(store: Store, last: Attempt): SessionSummary {
  const { session, task, number, agent, endedAt } = last;
  const state = stateOf(store, tasks.get(store, task), last);
  return {
    id: session ?? `${task}#${number}`,
    task,
    agent: agent.name,
    machine: machineOfAttempt(store, last),
    state,
    lastAttempt: number,
    lastActiveAt: endedAt ?? store.now(),
  };
}

export const list = operation({
  input: {
    plan: text("Only this plan's"),
    task: text("Only this task's"),
    limit: count("How many of the newest to show (default 20)", 1, 100),
  },
  example: "towline session list --plan tags",
  roles: STEERING,
  effect: "reads",
  async run({ plan, task, limit = 20 }, context) {
    const { store } = context;
    const filter = {
      plan: plan && (await findPlan(context, plan)).id,
      task: task && (await findTask(context, task)).id,
      reader: context.identity,
    };
    return store.read(() => {
      const found = lastAttemptsOfSessions(store, filter, limit + 1);
      return { sessions: found.slice(0, limit).map((last) => summarise(store, last)), more: found.length > limit };
    });
  },
});

export const show = operation({
  input: { session: sessionField },
  positionals: ["session"],
  example: "towline session show tags/search",
  roles: STEERING,
  effect: "reads",
  async run(input, context) {
    const { store } = context;
    const { task, last, isCurrent } = await findSession(context, input.session);
    if (!last) throw refusal(task, "has had no session yet");
    const own = attemptsOf(store, task.id).filter(
      ({ id, session }) => id === last.id || (session !== null && session === last.session),
    );
    const { product, capabilities } = profileOf(last.agent, task.spec.settings, context.environment());
    const { reason, fix, activity } = isCurrent
      ? outcomeOf(store, task.id, [], null)
      : { reason: null, fix: null, activity: null };
    return {
      ...summarise(store, last),
      product,
      account:
        launchesOf(store, task.id).find(({ attempt, account }) => attempt === last.id && account)?.account ?? null,
      capabilities,
      attempts: own.map(({ number }) => number),
      queued: isCurrent ? mailFor(store, task.id).map(({ id }) => id) : [],
      usage: projectUsage(
        usageOfAttempts(store, { plan: task.plan, task: task.id }).filter(({ id }) =>
          own.some((attempt) => attempt.id === id),
        ),
      ),
      activity,
      reason,
      fix,
    };
  },
});
