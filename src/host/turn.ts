import { setTimeout as sleep } from "node:timers/promises";
import type { Place, ToolServer, TurnResult } from "../agents/driver.ts";
import { driverFor } from "../agents/drivers.ts";
import { leavesWork, type TurnEnd } from "../core/attempt.ts";
import type { AgentSpec } from "../core/definition.ts";
import { excerptOf } from "../core/excerpt.ts";
import { formatDuration } from "../core/text.ts";
import { Stopwatch } from "../system/awake.ts";
import { effect } from "../system/effect.ts";
import type { Host } from "./host.ts";
import { Lender } from "./lender.ts";
import { readLog } from "./log.ts";
import type { ReadBackWork, TurnRequest } from "./protocol.ts";
import { WorkerTools } from "./tools.ts";
import { turnEnd } from "./turn-end.ts";
import { becomeWriter } from "./workplace.ts";

/** How long an agent whose turn has ended may take to store its session and exit. */
const EXIT_GRACE = 2000;
/** How long an agent may take to end a turn that it was asked to interrupt. */
const INTERRUPT_GRACE = 5000;
const READ_BACK_TIMEOUT = 120_000;
const REPORT_TIME_EVERY = { timed: 0, untimed: 30_000 };

/** What makes a turn one that only reads, as a reviewer's or a lead's. */
export interface Reviewing {
  schema: object;
  tools?: ToolServer;
  /** Called for a turn that finished, before its end is recorded. */
  answered(answer: unknown): void;
}

function placeOf({ spec, environment }: Host, agent: AgentSpec): Place {
  return { agent, worktree: spec.worktree.path, environment };
}

/** A stopwatch, and a promise that settles when it passes `limit`. */
function timeLimit(
  limit: number,
  onTick: (elapsed: number) => void = () => {},
): { stopwatch: Stopwatch; expired: Promise<undefined> } {
  let expire = (_nothing: undefined): void => {};
  const expired = new Promise<undefined>((resolve) => {
    expire = resolve;
  });
  const stopwatch = new Stopwatch((elapsed) => (elapsed >= limit ? expire(undefined) : onTick(elapsed)));
  return { stopwatch, expired };
}

async function converse(
  host: Host,
  lender: Lender,
  tools: WorkerTools,
  { agent, packet, resume, costLimit }: TurnRequest,
  reviewing: Reviewing | undefined,
): Promise<TurnResult> {
  const driver = await driverFor(agent);
  const { permissions, network } = host.spec.settings;
  const turn = {
    ...placeOf(host, agent),
    permissions,
    network,
    costLimit,
    tools: agent.kind === "command" || reviewing ? (reviewing?.tools ?? null) : await tools.open(),
    review: reviewing && { schema: reviewing.schema },
  };
  const anew = (text: string): Promise<TurnResult> =>
    driver.run({ ...turn, packet: host.redact(text), resume: null, counters: null }, lender);
  if (!resume) return anew(packet);
  const result = await driver.run(
    { ...turn, packet: host.redact(packet), resume: resume.session, counters: resume.counters },
    lender,
  );
  if (result.outcome !== "unresumable") return result;
  await lender.endProcesses(0);
  lender.transcript(`! The session could not be resumed, so a new one takes over: ${result.message}`);
  host.record({ type: "session-replaced" });
  return anew(resume.handover);
}

/**
 * Runs the agent's turn, records how it ended, and says whether its work is to be committed. When this returns, nothing
 * that the agent started is running.
 */
export async function takeTurn(host: Host, request: TurnRequest, reviewing?: Reviewing): Promise<boolean> {
  const { agent, packet, resume, timed } = request;
  const { inbox } = host;
  const command = agent.kind === "command" ? agent.command : agent.name;
  host.throwIfStopped();
  host.record({ type: "turn-started", command });
  host.record({ type: "pulse-began" });
  host.activity(`running ${agent.kind === "command" ? "the command" : agent.name}`);

  let reported = 0;
  const { stopwatch, expired } = timeLimit(host.spec.settings.timeout, (time) => {
    if (time - reported <= REPORT_TIME_EVERY[timed ? "timed" : "untimed"]) return;
    reported = time;
    host.record({ type: "worked", time });
  });
  const lender = new Lender(host, stopwatch, reviewing !== undefined);
  const tools = new WorkerTools(host, host.redact(resume?.handover ?? packet));
  const forced = inbox.interruption.then(() => sleep(inbox.canInterrupt ? INTERRUPT_GRACE : 0, "forced" as const));
  // An agent that is asked to stop still tells what the turn has cost.
  let isLate = false;
  void expired.then(() => {
    isLate = !inbox.interrupted;
    inbox.interrupt("timed out");
  });
  const result = await Promise.race([
    effect("dispatch.turn", () => converse(host, lender, tools, request, reviewing)),
    forced,
  ])
    .finally(() => {
      host.record({ type: "worked", time: stopwatch.stop() });
      tools.close();
    })
    .catch(async (error: unknown) => {
      await lender.takeBack(0, { reason: host.stopped ? "stopped" : "host error" });
      throw error;
    });

  const returned = result === "forced" ? undefined : result;
  const end = ((): TurnEnd => {
    // A program that is asked to end may well exit with 0.
    if (host.stopped && (agent.kind === "command" || returned?.outcome !== "finished"))
      return { outcome: "interrupted", message: "It was stopped." };
    if (isLate && returned?.outcome !== "finished") return timedOut(host, command, lender.log);
    if (returned?.outcome === "interrupted" && !inbox.interrupted && request.costLimit !== null) {
      return { outcome: "interrupted", message: "It had spent its share of the budget.", atCostLimit: true };
    }
    return turnEnd(returned ?? { outcome: "interrupted" }, command, lender.log, host.secrets);
  })();
  const counted = returned && !lender.hasSent ? { tokens: true, cost: true } : returned?.counted;
  if (end.outcome === "finished" && returned?.outcome === "finished") reviewing?.answered(returned.answer);
  host.record({ type: "turn-ended", turn: end, counted });
  const isSpent = end.outcome === "interrupted" && end.atCostLimit;
  const isParked = (tools.parking?.kind ?? "impossible") !== "impossible";
  await lender.takeBack(returned ? EXIT_GRACE : 0, { reason: isSpent ? "out of budget" : inbox.reason, isParked });
  return leavesWork(end) && !isParked;
}

function timedOut(host: Host, command: string, log: string): TurnEnd {
  const problem = `timed out after ${formatDuration(host.spec.settings.timeout)}`;
  return {
    outcome: "failed",
    failure: { kind: "agent", command, problem, excerpt: excerptOf(host.redact(readLog(log))), log },
  };
}

/** Looks in a session for the messages that were written to it and have no receipt. */
export async function readBack(host: Host, { agent, session, marks }: ReadBackWork): Promise<void> {
  host.activity("reading the session back");
  // An old writer that is still there could yet take them.
  if ((await becomeWriter(host)) === "missing") return;
  const { stopwatch, expired } = timeLimit(READ_BACK_TIMEOUT);
  const lender = new Lender(host, stopwatch);
  const driver = await driverFor(agent);
  const found = await Promise.race([driver.readBack(placeOf(host, agent), session, marks, lender), expired]).finally(
    () => stopwatch.stop(),
  );
  await lender.takeBack(EXIT_GRACE);
  host.throwIfStopped();
  host.record({ type: "read-back", found: found ?? null });
}
