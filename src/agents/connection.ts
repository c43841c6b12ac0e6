import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import type { AgentProcess, TurnHost, TurnResult } from "./driver.ts";
import { LINE_LIMIT, readJsonLines } from "./json-lines.ts";
import { resultText } from "./transcript.ts";

/** How long an exit and the end of stdout wait for each other. A child of the agent can hold the pipe open. */
const GRACE = 1_000;

/** How an agent's process is started. */
export interface Invocation {
  /** The agent's name in messages. */
  product: string;
  program: string;
  args: string[];
  env?: Record<string, string>;
}

/** JSON lines to and from an agent's process. */
export interface Connection {
  send(message: object): void;
  /** Must be called before the driver first waits. */
  listen(listener: (message: unknown) => void): void;
  /** From here on the agent may have changed something, so its going away is a death and not a failure to start. */
  turnBegan(): void;
}

type Exit = Awaited<AgentProcess["exited"]>;

/** Waits until the agent can say no more. Gives no exit when it closed its output but lives on. */
async function departure(agent: AgentProcess, outputEnded: Promise<void>, signal: AbortSignal): Promise<Exit | null> {
  await Promise.race([agent.exited, outputEnded]);
  const grace = delay(GRACE, null, { signal }).catch(() => null);
  await Promise.race([outputEnded, grace]);
  return Promise.race([agent.exited, grace]);
}

function departureResult(product: string, exit: Exit | null, began: boolean): TurnResult {
  const how = !exit
    ? "closed its output"
    : exit.signal
      ? `was ended by ${exit.signal}`
      : `exited with code ${exit.code}`;
  const when = began ? "in the middle of its turn" : "before its turn began";
  return { outcome: began ? "died" : "errored", message: `${product} ${how} ${when}.\n${exit?.stderr ?? ""}` };
}

function bounded(result: TurnResult): TurnResult {
  if ("summary" in result) return { ...result, summary: resultText(result.summary) };
  return "message" in result ? { ...result, message: resultText(result.message) } : result;
}

type Talk = (connection: Connection) => Promise<TurnResult>;

async function talkUntilGone(agent: AgentProcess, product: string, host: TurnHost, talk: Talk): Promise<TurnResult> {
  const over = new AbortController();
  let listener: ((message: unknown) => void) | undefined;
  let began = false;

  // A write to an agent that has gone fails with EPIPE. Its exit tells the story better.
  agent.stdin.on("error", () => {});
  // Reading goes on after the turn, so that an agent on its way out never blocks on a full pipe.
  const outputEnded = readJsonLines(agent.stdout, {
    message: (message) => listener?.(message),
    tooLong: () => listener && host.transcript(`! Skipped a message of more than ${LINE_LIMIT / 2 ** 20} MiB.\n`),
  });

  try {
    return await Promise.race([
      talk({
        send: (message) => agent.stdin.write(`${JSON.stringify(message)}\n`),
        listen: (next) => {
          listener = next;
        },
        turnBegan: () => {
          began = true;
        },
      }),
      departure(agent, outputEnded, over.signal).then(async (exit) => {
        // An answer in the agent's last words must reach the driver first.
        await delay(0);
        return departureResult(product, exit, began);
      }),
    ]);
  } finally {
    listener = undefined;
    over.abort();
  }
}

/** Starts an agent and lets a driver talk to it, until the driver has a result or the agent is gone. */
export async function connect(invocation: Invocation, host: TurnHost, talk: Talk): Promise<TurnResult> {
  const { product, program, args, env } = invocation;
  const result = await host.spawn(program, args, env).then(
    (agent) => talkUntilGone(agent, product, host, talk),
    (error): TurnResult => ({ outcome: "errored", message: `${product} could not start: ${messageOf(error)}` }),
  );
  if ("message" in result) host.transcript(`! ${printable(result.message).trim()}\n`);
  return bounded(result);
}
