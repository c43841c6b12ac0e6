import { expect, test, vi } from "vitest";
import { Inbox } from "./inbox.ts";
import { isWellFormedCall } from "./well-formed.ts";

test("a malformed command changes nothing, and its sound repetition counts", async () => {
  const inbox = new Inbox(vi.fn(), (text) => text.trim());
  const steer = vi.fn(() => true);
  inbox.attach({ steer, interrupt: vi.fn() });
  inbox.open();
  const permit = inbox.permit("May it?");

  for (const text of [7, "Hurry"]) inbox.take({ type: "steer", message: "m", text, expiresAt: null });
  for (const allowed of ["false", false]) inbox.take({ type: "permit", request: 1, allowed });

  expect(steer.mock.calls).toEqual([["m", "Hurry"]]);
  expect(await permit).toBe(false);
});

test.for([
  [{ type: "ask", text: "Which?", choices: ["this"] }, true],
  [{ type: "ask", text: "Which?" }, false],
  [{ type: "park", parking: { kind: "impossible", reason: "No such file" } }, true],
  [{ type: "park", parking: { kind: "impossible", reason: null } }, false],
  [{ type: "park" }, false],
  [{ type: "novel" }, false],
])("%j is a worker's call: %s", ([call, expected]) => {
  expect(isWellFormedCall(call)).toBe(expected);
});
