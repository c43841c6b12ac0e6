import { expect, test } from "vitest";
import { advance, type HostEvent } from "./launch.ts";
import type { Pulse } from "./pulse.ts";

const BEGAN: HostEvent = { type: "pulse-began", at: 1 };
const EXIT = { code: 0, signal: null, lastLine: "Bye", killed: "stopped" };
const call = (id: string, at = 2): HostEvent => ({ type: "call-began", id, label: `Run ${id}`, at });
const pulseOf = (...events: HostEvent[]): Pulse | undefined => events.reduce(advance, { jobs: [] }).pulse;

test("the journal of an older host gives no pulse, rather than a quiet one", () => {
  expect(pulseOf({ type: "turn-started", command: "claude", at: 1 }, { type: "session-replaced" })).toBeUndefined();
});

test("the exit of a process that had no turn gives none either", () => {
  expect(pulseOf({ type: "exited", ...EXIT })).toBeUndefined();
});

test.each<[HostEvent, number]>([
  [call("b"), 9],
  [{ type: "call-ended", id: "a" }, 9],
  [{ type: "call-output" }, 9],
  [{ type: "call-state", id: "a", state: "denied" }, 2],
  [{ type: "activity", text: "Thinking" }, 2],
  [{ type: "worked", time: 5 }, 2],
  [{ type: "exited", ...EXIT }, 2],
])("after %j at 9, the last activity was at %i", (event, at) => {
  expect(pulseOf(BEGAN, call("a"), { ...event, at: 9 })?.lastActiveAt).toBe(at);
});

test("calls with no result outlast the turn and its process", () => {
  const pulse = pulseOf(
    BEGAN,
    call("a", 2),
    call("b", 3),
    call("c", 4),
    { type: "call-ended", id: "b", at: 5 },
    { type: "call-state", id: "a", state: "overtaken", at: 6 },
    { type: "turn-ended", turn: { outcome: "finished", summary: "" }, at: 7 },
    { type: "exited", ...EXIT, at: 8 },
  );

  expect(pulse).toEqual({
    since: 1,
    lastActiveAt: 5,
    calls: 3,
    open: [
      { id: "a", label: "Run a", startedAt: 2, state: "overtaken" },
      { id: "c", label: "Run c", startedAt: 4, state: "running" },
    ],
    repeated: null,
    exit: { ...EXIT, at: 8 },
  });
});

test("beyond twenty open calls, those that nobody waits for go first, and then the newest", () => {
  const ids = Array.from({ length: 22 }, (_, index) => String(index));
  const calls = ids.map((id) => call(id));

  const pulse = pulseOf(BEGAN, ...calls.toSpliced(2, 0, { type: "call-state", id: "1", state: "denied" }));

  expect(pulse?.open.map(({ id }) => id)).toEqual(["0", ...ids.slice(2, 21)]);
  expect(pulse?.calls).toBe(22);
});

test("the exit of a process that could not resume is not that of its successor", () => {
  expect(pulseOf(BEGAN, { type: "exited", ...EXIT }, { type: "session-replaced" })?.exit).toBeNull();
});
