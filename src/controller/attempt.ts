import type { Attempt } from "../core/attempt.ts";
import { isLimited } from "../core/budget.ts";
import type { Message } from "../core/message.ts";
import { buildPacket, buildSequel, type DeliveredNeed, type PacketFacts } from "../core/packet.ts";
import { MAX_RETRIES } from "../core/retry.ts";
import { redact, secretsOf } from "../core/secrets.ts";
import { agentOf, branchOf, type Task } from "../core/task.ts";
import { fillTemplate } from "../core/text.ts";
import type { TurnRequest } from "../host/protocol.ts";
import { attempts, attemptsOf, closingSummary, openAttempt, sessionToResume } from "../store/attempts.ts";
import { edgesFrom } from "../store/edges.ts";
import { hadTurn } from "../store/launches.ts";
import { mailFor, messagesOf } from "../store/messages.ts";
import { lastCounters } from "../store/meters.ts";
import { bases, plans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { countByStatus, moveTask, tasks } from "../store/tasks.ts";
import { budgetsOf } from "./budgets.ts";
import { type Controller, profileFor } from "./controller.ts";
import type { LaunchRequest } from "./launching.ts";
import { taskWorktree } from "./worktrees.ts";

/** Stores the task's next attempt, and says what its host is to do. */
export function attemptOf(
  controller: Controller,
  task: Task,
  rules: PacketFacts["rules"],
  port: number | null,
): LaunchRequest {
  const { store } = controller;
  const { contract, settings } = task.spec;
  const worktree = taskWorktree(controller, task, port);
  // An attempt is still open when its turn ended and its host did not get to commit. It needs no new worker.
  const unfinished = openAttempt(store, task.id);
  if (unfinished) moveTask(store, task, { status: "working" }, `collecting the work of attempt ${unfinished.number}`);
  const mail = unfinished ? [] : mailFor(store, task.id);
  const turn = unfinished ? null : turnOf(controller, task, rules, mail);
  const { id, number, kind } = unfinished ?? beginAttempt(store, task, turn);

  const mayHoldWork = task.next.interrupted !== undefined || task.next.woken !== undefined;
  const values = { title: contract.title, task: task.shortId, plan: task.plan, attempt: String(number), kind };
  return {
    purpose: "attempt",
    worktree,
    task,
    attempt: id,
    account: turn && turn.agent.kind !== "command" ? profileFor(controller, task).account : undefined,
    variables: { TOWLINE_ATTEMPT: String(number), TOWLINE_ATTEMPT_KIND: kind },
    mail,
    work: {
      kind: "attempt",
      branch: branchOf(task),
      parent: task.parent ?? "",
      head: task.head,
      holdsWork: unfinished !== undefined || (mayHoldWork && hadTurn(store, worktree)),
      turn,
      commitMessage: fillTemplate(settings.commitMessage, values),
    },
  };
}

function beginAttempt(store: Store, task: Task, turn: TurnRequest | null): Attempt {
  const { next, retries } = task;
  const [number, agent] = [task.attempts + 1, agentOf(task)];
  const id = attempts.insert(store, {
    task: task.id,
    number,
    kind: next.kind,
    epoch: task.epoch,
    agent,
    session: turn?.resume?.session ?? null,
    contract: task.spec.contract,
    parent: task.parent ?? "",
    packet: turn?.packet ?? "",
    handover: turn?.resume?.handover ?? null,
    turn: null,
    head: null,
    startedAt: store.now(),
    endedAt: null,
  });
  const counted = next.retry && retries ? { ...retries, count: retries.count + 1 } : retries;
  const text = `attempt ${number} (${next.kind}) with ${agent.name}${next.retry ? `, retry ${counted?.count} of ${MAX_RETRIES}` : ""}`;
  moveTask(
    store,
    task,
    {
      status: "working",
      attempts: number,
      retries: counted,
      next: { ...next, followUp: false, lifted: undefined, newSession: false },
    },
    text,
  );
  return attempts.get(store, id);
}

function turnOf(controller: Controller, task: Task, rules: PacketFacts["rules"], mail: Message[]): TurnRequest {
  const { store, environments } = controller;
  const agent = agentOf(task);
  const facts: PacketFacts = {
    task,
    number: task.attempts + 1,
    brief: plans.get(store, task.plan).brief,
    parent: task.parent ?? "",
    rules,
    needs: needsOf(store, task),
    mail,
    history: historyOf(store, task),
    hasTools: agent.kind !== "command",
  };
  const secrets = secretsOf({ ...environments.of(task.plan), ...task.spec.settings.env });
  const whole = redact(buildPacket(facts), secrets);
  const session = sessionToResume(store, task);
  const budgets = budgetsOf(store, task).filter(({ budget }) => isLimited(budget));
  // Turns that run side by side cannot see each other's cost, so each gets a share, and another when that is spent.
  const costsLeft = budgets.flatMap(({ of, budget, spent }) =>
    budget.cost === null ? [] : (budget.cost - spent().cost) / (of === "plan" ? turnsAtOnce(store, task.plan) : 1),
  );
  return {
    agent,
    packet: session ? redact(buildSequel(facts), secrets) : whole,
    resume: session ? { session, counters: lastCounters(store, task, session), handover: whole } : null,
    costLimit: costsLeft.length > 0 ? Math.min(...costsLeft) : null,
    timed: budgets.some(({ budget }) => budget.time !== null),
  };
}

function turnsAtOnce(store: Store, plan: string): number {
  const { working = 0, ready = 0 } = countByStatus(store, plan);
  return Math.max(1, Math.min(plans.get(store, plan).maxParallel, working + ready));
}

function needsOf(store: Store, task: Task): DeliveredNeed[] {
  const projectOf = ({ base }: Task): number => bases.get(store, base).project;
  return edgesFrom(store, task.id)
    .filter(({ kind }) => kind === "need")
    .map(({ need: id }) => {
      const need = tasks.get(store, id);
      const inWorktree = projectOf(need) === projectOf(task);
      return {
        id,
        title: need.spec.contract.title,
        inWorktree,
        changes: need.changes,
        summary: closingSummary(store, need),
      };
    });
}

/** A command that is simply run again is told only of its attempts that did not finish, and of the mail in those. */
function historyOf(store: Store, task: Task): PacketFacts["history"] {
  const agent = agentOf(task);
  const earlier = task.attempts === 0 ? [] : attemptsOf(store, task.id).filter(({ epoch }) => epoch === task.epoch);
  const isRerun = agent.kind === "command" && earlier.at(-1)?.agent.name === agent.name;
  const told = earlier.slice(isRerun ? earlier.findLastIndex(({ turn }) => turn?.outcome === "finished") + 1 : 0);
  const since = told[0]?.startedAt ?? Infinity;
  const said = messagesOf(store, task.id).filter(({ deliveredAt }) => deliveredAt !== null && deliveredAt >= since);
  return told.length === 0 || (isRerun && said.length === 0)
    ? null
    : { attempts: told, said: said.map(({ text }) => text) };
}
