import { afterAnswer, afterFailedTurn, afterReport, DEFAULT_MODEL } from "../core/account.ts";
import type { TurnEnd } from "../core/attempt.ts";
import { TowlineError } from "../core/errors.ts";
import { advance, type HostEvent, type Launch } from "../core/launch.ts";
import type { Message } from "../core/message.ts";
import { afterMiss } from "../core/message.ts";
import { totalOf } from "../core/projection.ts";
import { PULSE_EVENTS } from "../core/pulse.ts";
import { PERMIT_CHOICES } from "../core/question.ts";
import { accountOf, changeAccount, endWaitsOn } from "../store/accounts.ts";
import { attempts } from "../store/attempts.ts";
import { noteTip } from "../store/collisions.ts";
import { recordEvent } from "../store/events.ts";
import { launches } from "../store/launches.ts";
import { messages, messagesInFlight } from "../store/messages.ts";
import { addUsage, meters } from "../store/meters.ts";
import { nudgePlan } from "../store/plans.ts";
import { askQuestion } from "../store/questions.ts";
import type { Store } from "../store/store.ts";
import { hasTimeBudget } from "./budgets.ts";
import { taskOf } from "./launching.ts";
import { logError } from "./log.ts";

/** These change what is shown, and no decision. */
const QUIET: HostEvent["type"][] = [
  "activity",
  "spawned",
  "job",
  "turn-started",
  "sending",
  "session",
  ...PULSE_EVENTS,
];

/** Whether all that these can call for is a look at the budgets and throttles. */
export function isOnlyMetering(events: readonly HostEvent[]): boolean {
  return events.every(({ type }) => type === "usage" || type === "worked" || QUIET.includes(type));
}

/**
 * Events and the offset past them are stored together, so each event counts exactly once. Says whether there may be
 * something new to decide.
 */
export function ingest(store: Store, id: string, events: readonly HostEvent[], offset: number): boolean {
  try {
    return ingestWhole(store, id, events, offset);
  } catch (error) {
    if (!isFaultOfEvent(error)) throw error;
  }
  // Every later controller would fail at the same line, and no plan of the home could move.
  return store.write(() => {
    for (const event of events) {
      try {
        ingestWhole(store, id, [event], offset);
      } catch (error) {
        if (!isFaultOfEvent(error)) throw error;
        logError(`launch ${id}: passed over a malformed "${event.type}"`, error);
        // It may have told of a failed check.
        ingestWhole(store, id, [{ type: "torn" }], offset);
      }
    }
    ingestWhole(store, id, [], offset);
    nudgePlan(store, launches.get(store, id).plan);
    return true;
  });
}

/** As against a fault of the store or the disk, after which the event must be tried again. */
function isFaultOfEvent(error: unknown): boolean {
  if (error instanceof TowlineError) return false;
  return !(error instanceof Error && "code" in error) || /^SQLITE_(CONSTRAINT|MISMATCH)/.test(String(error.code));
}

function ingestWhole(store: Store, id: string, events: readonly HostEvent[], offset: number): boolean {
  return store.write(() => {
    const launch = launches.get(store, id);
    if (!launch.open) return false;
    launches.update(store, id, { progress: events.reduce(advance, launch.progress), offset });
    for (const event of launch.attempt === null ? [] : events) {
      for (const apply of [applyToAttempt, applyToMeter, applyToAccount, applyToMail]) apply(store, launch, event);
    }
    const matters = events.some((event) => mayDecide(store, launch, event));
    if (matters) nudgePlan(store, launch.plan);
    return matters;
  });
}

function mayDecide(store: Store, launch: Launch, { type }: HostEvent): boolean {
  if (type !== "worked") return !QUIET.includes(type);
  // Even a quiet session tells its time, which only a budget can act on.
  const task = taskOf(store, launch);
  return task !== undefined && hasTimeBudget(store, task);
}

/** A limit that has reset already cannot be waited for, and retrying at once would spin. */
function settled(turn: TurnEnd, now: number): TurnEnd {
  const isOver =
    turn.outcome === "errored" && turn.provider?.class === "limit" && (turn.provider.resetsAt ?? Infinity) <= now;
  return isOver ? { ...turn, provider: { class: "transient", throttle: true } } : turn;
}

function applyToAttempt(store: Store, launch: Launch, event: HostEvent): void {
  const drafter = event.type === "draft" && taskOf(store, launch);
  if (drafter) noteTip(store, drafter, event.commit, "collect");
  if (event.type === "question" && launch.task && taskOf(store, launch)) {
    const { text, choices, request } = event;
    const permit = request === undefined ? null : { launch: launch.id, request };
    askQuestion(store, {
      plan: launch.plan,
      task: launch.task,
      text,
      choices: permit ? PERMIT_CHOICES : choices,
      askedBy: "worker",
      permit,
    });
  }
  if (event.type !== "session" && event.type !== "session-replaced" && event.type !== "turn-ended") return;
  const attempt = attempts.find(store, launch.attempt);
  if (attempt?.endedAt !== null) return;
  if (event.type === "session") attempts.update(store, attempt.id, { session: event.id });
  else if (event.type === "turn-ended") attempts.update(store, attempt.id, { turn: settled(event.turn, store.now()) });
  else
    attempts.update(store, attempt.id, { session: null, packet: attempt.handover ?? attempt.packet, handover: null });
}

function applyToMeter(store: Store, { attempt: id, plan, task }: Launch, event: HostEvent): void {
  if (id === null || task === null) return;
  // The journal's own time, since it may be read long afterwards.
  const lastAt = event.at ?? store.now();
  switch (event.type) {
    case "turn-started": {
      const unused = { reports: [], tokens: 0, cost: 0, worked: 0, counted: null, counters: null };
      meters.insert(store, {
        id,
        plan,
        task,
        session: attempts.get(store, id).session,
        ...unused,
        startedAt: lastAt,
        lastAt,
      });
      break;
    }
    case "session":
    case "session-replaced":
      meters.update(store, id, { session: event.type === "session" ? event.id : null });
      break;
    case "usage": {
      // A torn journal may lack the turn's start.
      const meter = meters.find(store, id);
      if (meter) addUsage(store, meter, event.delta, event.counters);
      break;
    }
    case "worked":
      meters.update(store, id, { worked: event.time, lastAt });
      break;
    case "turn-ended":
      meters.update(store, id, { counted: event.counted });
  }
}

function applyToAccount(store: Store, { account: id, attempt, startedAt }: Launch, event: HostEvent): void {
  if (id === null) return;
  const now = store.now();
  const turn = event.type === "turn-ended" ? settled(event.turn, now) : undefined;
  if (event.type === "limits") changeAccount(store, id, (account) => afterReport(account, event.report, now));
  if (turn?.outcome === "errored" && turn.provider) {
    const { agent } = attempts.get(store, attempt);
    const failed = {
      failure: turn.provider,
      message: turn.message,
      model: ("model" in agent && agent.model) || DEFAULT_MODEL,
      startedAt,
    };
    changeAccount(store, id, (account) => afterFailedTurn(account, failed, now, Math.random()));
  }
  if (turn?.outcome === "finished") changeAccount(store, id, (account) => ({ ...account, unclassified: 0 }));
  if (
    (turn?.outcome === "finished" || (event.type === "usage" && totalOf(event.delta) > 0)) &&
    accountOf(store, id).throttle
  ) {
    changeAccount(store, id, (account) => afterAnswer(account, startedAt, now));
    endWaitsOn(store, id);
  }
}

function applyToMail(store: Store, launch: Launch, event: HostEvent): void {
  if (event.type !== "sending" && event.type !== "received" && event.type !== "declined") return;
  // A steer is known by its id alone, since a crash can come between sending it to the host and noting that.
  const concerned: Message[] = event.message
    ? [messages.find(store, event.message) ?? []].flat()
    : messagesInFlight(store, launch).filter(({ via }) => via === "packet");
  for (const message of concerned) {
    const { id, plan, task, state } = message;
    const carried = { launch: launch.id, via: event.message ? "steer" : "packet" } as const;
    if (event.type === "sending") messages.update(store, id, { ...carried, state: "sending", written: true });
    else if (event.type === "received") {
      messages.update(store, id, { ...carried, state: "delivered", deliveredAt: event.at ?? store.now() });
      recordEvent(store, { plan, task, kind: "note", text: `the message ${id} was delivered` });
    } else if (event.type === "declined" && state !== "cancelled") {
      messages.update(store, id, { ...carried, state: "queued", note: event.why, ...afterMiss(message, event.why) });
      recordEvent(store, { plan, task, kind: "warning", text: `message ${id}: ${event.why}` });
    }
  }
}
