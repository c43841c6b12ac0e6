import { leavesWork } from "../../core/attempt.ts";
import { describeFailure } from "../../core/cause.ts";
import { blocked, unslotted } from "../../core/decide.ts";
import { DECISIONS_SCHEMA, readDecision } from "../../core/decision.ts";
import type { Launch } from "../../core/launch.ts";
import { LOCAL } from "../../core/machine.ts";
import type { Seat } from "../../core/seat.ts";
import { AT_REST, roleOfSeat } from "../../core/seat.ts";
import { buildSeatPacket } from "../../core/seat-packet.ts";
import { restForPlan } from "../../core/seat-rest.ts";
import { redact } from "../../core/secrets.ts";
import type { Task } from "../../core/task.ts";
import { agentOf } from "../../core/task.ts";
import type { TurnRequest } from "../../host/protocol.ts";
import { attempts, attemptsOf, sessionToResume } from "../../store/attempts.ts";
import { recordDecision } from "../../store/decisions.ts";
import { mailFor } from "../../store/messages.ts";
import { lastCounters } from "../../store/meters.ts";
import { plans } from "../../store/plans.ts";
import { dropTurn, seats, seatWithPlan } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import { readSkill } from "../../system/skills.ts";
import { attemptVariables, beginAttempt } from "../attempt.ts";
import { limitsOf } from "../budgets.ts";
import type { Controller } from "../controller.ts";
import { accountOn, siteOf } from "../controller.ts";
import { closeLaunch, launchHost, unchanged } from "../launching.ts";
import { afterUncommittedTurn } from "../unfinished.ts";
import { retireIfTroubled } from "../verify/results.ts";
import { reviewWorktree } from "../worktrees.ts";

/** Starts the turn of a seat's agent that has been given a slot. */
export function startSeatTurn(controller: Controller, seen: Task): Promise<void> {
  const { store, environments } = controller;
  return launchHost(controller, () => {
    const task = unchanged(store, seen);
    if (!task) return undefined;
    if (plans.get(store, task.plan).status !== "active" || task.held)
      return void moveTask(store, task, unslotted(task));
    const seat = seatWithPlan(store, task.plan);
    const rest = restForPlan(seat);
    if (rest) return void dropTurn(store, seat, `It takes no turn, since ${rest.reason}.`);
    const { order } = seat;
    const kind = order?.kind ?? "steer";
    const mail = mailFor(store, task.id);
    const agent = agentOf(task);
    const secrets = environments.secretsFor(task);
    const { whole, sequel } = buildSeatPacket({
      seat,
      task,
      mail,
      skill: kind === "steer" ? readSkill(roleOfSeat(seat)) : "",
    });
    // A session that has only been consulted knows nothing of steering.
    const isNewRole = !attemptsOf(store, task.id).some((attempt) => attempt.kind === kind);
    const session = sessionToResume(store, task);
    const turn: TurnRequest = {
      agent,
      packet: redact(session && !isNewRole ? sequel : whole, secrets),
      resume: session
        ? { session, counters: lastCounters(store, task, session), handover: redact(whole, secrets) }
        : null,
      ...limitsOf(store, task),
    };
    const { id, number } = beginAttempt(store, task, kind, turn);
    const { commit } = siteOf(controller, task.base).base;
    return {
      purpose: "attempt",
      worktree: reviewWorktree(controller, task, LOCAL),
      task,
      mail,
      attempt: id,
      account: accountOn(controller, LOCAL, task),
      variables: attemptVariables(number, kind),
      work: {
        kind: "seat",
        commit,
        turn,
        schema: order?.kind === "consult" ? order.schema : DECISIONS_SCHEMA,
        steers: kind === "steer",
      },
    };
  });
}

function takeAnswer(store: Store, { id, order }: Seat, value: unknown): void {
  const isConsult = order?.kind === "consult";
  seats.update(store, id, isConsult ? { answer: { value }, order: { ...order, isSent: true } } : { order: null });
  for (const { number, plan, subject, kind } of isConsult ? [] : (order?.findings ?? []))
    if (number !== null && plan)
      recordDecision(store, { seat: id, plan, subject, kind, ...readDecision(value, number) });
}

export function concludeSeatTurn({ store }: Controller, launch: Launch): void {
  retireIfTroubled(store, launch);
  closeLaunch(store, launch, (task) => {
    const attempt = attempts.get(store, launch.attempt);
    const { turn } = attempt;
    if (!turn || !leavesWork(turn)) return afterUncommittedTurn(store, task, attempt, launch);
    attempts.update(store, attempt.id, { endedAt: store.now() });
    if (turn.outcome === "failed")
      return void moveTask(store, task, blocked(task, { kind: "agent", message: describeFailure(turn.failure) }));
    const seat = seatWithPlan(store, task.plan);
    takeAnswer(store, seat, launch.progress.answer?.value ?? null);
    // It was kept from acting, so what is still stuck when the plan goes on is news to it.
    if (restForPlan(seat)) seats.update(store, seat.id, { seen: [] });
    moveTask(store, task, AT_REST);
  });
}
