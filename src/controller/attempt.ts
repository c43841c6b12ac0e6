import { type Attempt, isWorkers } from "../core/attempt.ts";
import type { Worktree } from "../core/launch.ts";
import type { Message } from "../core/message.ts";
import { buildPacket, buildSequel, type DeliveredNeed, type PacketFacts } from "../core/packet.ts";
import type { Environment } from "../core/plan.ts";
import { MAX_RETRIES } from "../core/retry.ts";
import { redact } from "../core/secrets.ts";
import { type AttemptKind, agentOf, commitMessageOf, holdsUncollectedWork, type Task } from "../core/task.ts";
import { isHere, onMachine } from "../core/whereabouts.ts";
import type { TurnRequest } from "../host/protocol.ts";
import { attempts, attemptsOf, closingSummary, openAttempt, sessionToResume } from "../store/attempts.ts";
import { edgesFrom } from "../store/edges.ts";
import { hadTurn } from "../store/launches.ts";
import { mailFor, saidTo } from "../store/messages.ts";
import { lastCounters } from "../store/meters.ts";
import { bases, plans } from "../store/plans.ts";
import { candidatesToCombine } from "../store/replicas.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import { moveTask } from "../store/transitions.ts";
import { limitsOf } from "./budgets.ts";
import { accountOn, type Controller } from "./controller.ts";
import type { LaunchRequest } from "./launching.ts";
import { attemptUse } from "./resources/take.ts";
import { mergeMessage } from "./stack/resolve.ts";
import type { Spot } from "./worktrees.ts";
import { taskWorktree } from "./worktrees.ts";

/** Stores the task's next attempt, and says what its host is to do. */
export function attemptOf(controller: Controller, task: Task, rules: PacketFacts["rules"], spot: Spot): LaunchRequest {
  const { store } = controller;
  const worktree = taskWorktree(controller, task, spot);
  // An attempt is still open when its turn ended and its host did not get to commit. It needs no new worker.
  const unfinished = openAttempt(store, task.id);
  if (unfinished) moveTask(store, task, { status: "working" }, `collecting the work of attempt ${unfinished.number}`);
  const mail = unfinished ? [] : mailFor(store, task.id);
  const turn = unfinished ? null : turnOf(controller, task, rules, mail, worktree);
  const { id, number, kind } = unfinished ?? beginAttempt(store, task, task.next.kind, turn, worktree.machine);

  const { conflict } = task;
  const mayBeDone = task.next.interrupted !== undefined && !task.next.failure && mail.length === 0;
  return {
    purpose: "attempt",
    worktree,
    task,
    attempt: id,
    account: turn ? accountOn(controller, worktree.machine, task) : undefined,
    variables: attemptVariables(number, kind),
    mail,
    use: attemptUse(task),
    work: {
      kind: "attempt",
      branch: task.branch,
      parent: conflict?.ours ?? task.parent ?? "",
      head: conflict?.ours ?? task.head,
      merge: conflict ? { ...conflict, message: mergeMessage(task, conflict), mayBeDone } : undefined,
      drafts: !conflict && task.replicaOf === null && plans.get(store, task.plan).maxParallel > 1,
      holdsWork: unfinished !== undefined || (holdsUncollectedWork(task) && hadTurn(store, worktree)),
      turn,
      commitMessage: commitMessageOf(task, kind, number),
    },
  };
}

export function attemptVariables(number: number, kind: AttemptKind): Environment {
  return { TOWLINE_ATTEMPT: String(number), TOWLINE_ATTEMPT_KIND: kind };
}

export function beginAttempt(
  store: Store,
  task: Task,
  kind: AttemptKind,
  turn: TurnRequest | null,
  machine?: string,
): Attempt {
  const { next, retries } = task;
  const [number, agent] = [task.attempts + 1, turn?.agent ?? agentOf(task)];
  const id = attempts.insert(store, {
    task: task.id,
    number,
    kind,
    epoch: task.epoch,
    agent,
    session: turn?.resume?.session ?? null,
    contract: task.spec.contract,
    parent: task.parent ?? task.conflict?.ours ?? "",
    packet: turn?.packet ?? "",
    handover: turn?.resume?.handover ?? null,
    turn: null,
    head: kind === "review" ? task.head : null,
    startedAt: store.now(),
    endedAt: null,
  });
  const counted = next.retry && retries ? { ...retries, count: retries.count + 1 } : retries;
  const text = `attempt ${number} (${kind}) with ${agent.name}${onMachine(machine)}${next.retry ? `, retry ${counted?.count} of ${MAX_RETRIES}` : ""}`;
  moveTask(
    store,
    task,
    {
      status: task.status,
      attempts: number,
      retries: counted,
      next: { ...next, followUp: false, lifted: undefined, newSession: false },
    },
    text,
  );
  return attempts.get(store, id);
}

function turnOf(
  controller: Controller,
  task: Task,
  rules: PacketFacts["rules"],
  mail: Message[],
  worktree: Worktree,
): TurnRequest {
  const { store, environments } = controller;
  const agent = agentOf(task);
  const candidates = candidatesToCombine(store, task);
  const facts: PacketFacts = {
    task,
    number: task.attempts + 1,
    brief: plans.get(store, task.plan).brief,
    parent: task.parent ?? task.conflict?.ours ?? "",
    news: newsFor(store, task),
    others: task.conflict?.tasks.map((id) => ({ id, contract: tasks.get(store, id).spec.contract })) ?? [],
    rules,
    needs: needsOf(store, task),
    synthesis: candidates.length > 0 ? { candidates, said: saidTo(store, task.id) } : undefined,
    mail,
    history: historyOf(store, task),
    hasTools: agent.kind !== "command",
    isJoined: !isHere(worktree),
  };
  const secrets = environments.secretsFor(task);
  const whole = redact(buildPacket(facts), secrets);
  const session = sessionToResume(store, task);
  return {
    agent,
    packet: session ? redact(buildSequel(facts), secrets) : whole,
    resume: session ? { session, counters: lastCounters(store, task, session), handover: whole } : null,
    ...limitsOf(store, task),
  };
}

function workersAttempts(store: Store, task: Task): Attempt[] {
  return task.attempts === 0
    ? []
    : attemptsOf(store, task.id).filter((attempt) => attempt.epoch === task.epoch && isWorkers(attempt));
}

function newsFor(store: Store, task: Task): string | null {
  const attempts = workersAttempts(store, task);
  const last = attempts.at(-1);
  if (!last?.head || task.conflict) return null;
  if (attempts.every(({ kind }) => kind === "resolve")) return "The merge is committed. Now do the task itself.";
  return last.head === task.head
    ? null
    : `It has been restacked, or a person has committed to it. It is now built on ${task.parent}. See git log before you go on.`;
}

function needsOf(store: Store, task: Task): DeliveredNeed[] {
  const projectOf = ({ base }: Task): number => bases.get(store, base).project;
  return edgesFrom(store, task.replicaOf ?? task.id)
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
  // What the user has said holds wherever the task goes on.
  if (task.next.moved) return saidTo(store, task.id).length > 0 ? { attempts: [], said: saidTo(store, task.id) } : null;
  const earlier = workersAttempts(store, task);
  const isRerun = agent.kind === "command" && earlier.at(-1)?.agent.name === agent.name;
  const told = earlier.slice(isRerun ? earlier.findLastIndex(({ turn }) => turn?.outcome === "finished") + 1 : 0);
  const since = told[0]?.startedAt ?? Infinity;
  const said = saidTo(store, task.id, since);
  return told.length === 0 || (isRerun && said.length === 0) ? null : { attempts: told, said };
}
