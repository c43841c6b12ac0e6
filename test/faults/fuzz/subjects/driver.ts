import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import type { AgentProcess, TurnHost } from "../../../../src/agents/driver.ts";
import { driverFor } from "../../../../src/agents/drivers.ts";
import { TOKEN_KINDS } from "../../../../src/agents/tokens.ts";
import type { HostEvent } from "../../../../src/core/launch.ts";
import { Calls } from "../../../../src/host/calls.ts";
import { ingested } from "./wire.ts";

/** A driver may wait this many turns of the event loop before its next request. */
const TICKS = 4;

/** It has the host's own reader of tool calls, and keeps the events that a host would journal. */
function hostFor(agent: AgentProcess, events: HostEvent[]): TurnHost {
  const record = (event: HostEvent) => void events.push(JSON.parse(JSON.stringify(event)));
  const git = new Proxy({}, { get: () => () => Promise.reject(new Error("There is no worktree")) });
  const calls = new Calls({ git, record, redact: (text) => text, isInterrupted: () => false });
  const isText = (text: string) => assert.equal(typeof text, "string");
  return {
    spawn: async () => agent,
    shell: () => assert.fail("No command may be run"),
    activity: isText,
    transcript: (text) => assert(!text.includes("\x1b"), "The transcript has a terminal escape"),
    session: (id) => record({ type: "session", id }),
    sending: isText,
    received: isText,
    controls: () => {},
    usage(delta, counters) {
      for (const kind of TOKEN_KINDS)
        assert(Number.isSafeInteger(delta[kind]) && delta[kind] >= 0, `${delta[kind]} tokens`);
      assert(
        delta.cost === null || (delta.cost >= 0 && delta.cost <= Number.MAX_SAFE_INTEGER),
        `A cost of ${delta.cost}`,
      );
      record({ type: "usage", delta, counters });
    },
    limits: (report) => record({ type: "limits", report }),
    permit: async () => true,
    callBegan: (call) => calls.callBegan(call),
    callEnded: (id, succeeded) => calls.callEnded(id, succeeded),
    callDenied: (id) => calls.callDenied(id),
    callAwaited: (id) => calls.callAwaited(id),
    responseBegan: (by) => calls.responseBegan(by),
  };
}

/** Plays an agent that prints the lines and exits. `$UUID` stands for the id that Claude Code's packet was given. */
export async function driver({ kind, lines, reviews }: { kind: string; lines: string[]; reviews: boolean }) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  let uuid = "";
  stdin.on("data", (line) => {
    uuid ||= /"uuid":"([^"]+)"/.exec(line)?.[1] ?? "";
  });
  const exited = new Promise((resolve) => stdout.on("end", () => resolve({ code: 0, signal: null, stderr: "" })));
  const events: HostEvent[] = [{ type: "turn-started", command: kind }, { type: "pulse-began" }];
  const agent = { name: kind, kind, model: null, command: "never-started", preset: null };
  const turn = {
    agent,
    worktree: "/no/worktree",
    environment: { PATH: "/no/programs", HOME: "/no/home" },
    packet: "Do it",
  };
  const rest = { resume: null, counters: null, tools: null, costLimit: null, permissions: "ask", network: false };
  const review = reviews ? { schema: {} } : undefined;
  const running = (await driverFor(agent)).run(
    { ...turn, ...rest, review },
    hostFor({ stdin, stdout, exited }, events),
  );

  const speak = async () => {
    for (const line of lines) {
      for (let ticks = 0; ticks < TICKS; ticks++) await tick();
      stdout.write(`${line.replaceAll("$UUID", uuid)}\n`);
    }
    stdout.end();
  };
  const [result] = await Promise.all([running, speak()]);
  ingested([...events, JSON.parse(JSON.stringify({ type: "turn-ended", turn: result }))]);
  return result.outcome;
}
