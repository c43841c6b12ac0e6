import { expect, test } from "vitest";
import { advance, type HostEvent } from "../core/launch.ts";
import { redact } from "../core/secrets.ts";
import { Git } from "../git/git.ts";
import { Calls } from "./calls.ts";

function rig() {
  const journal: HostEvent[] = [{ type: "pulse-began" }];
  const turn = { interrupted: false };
  const calls = new Calls({
    git: new Git("/worktree", {}),
    record: (event) => journal.push(event),
    redact: (text) => redact(text, ["hunter2-secret"]),
    isInterrupted: () => turn.interrupted,
  });
  const begin = (id: string, by?: string): void => calls.callBegan({ id, tool: "Run", detail: id, input: id, by });
  const open = () => journal.reduce(advance, { jobs: [] }).pulse?.open ?? [];
  return { calls, turn, journal, begin, open, states: () => open().map(({ label, state }) => `${label} ${state}`) };
}

test.each([
  ["cat /worktree/a\n\x1b[2Jb", "Run: cat a b"],
  ["login hunter2\x1b[0m-secret", "Run: login [redacted]"],
  [`${"x".repeat(107)}hunter2-secret`, `Run: ${"x".repeat(107)}[redact…`],
])("the label of %j is %j", (detail, label) => {
  const { begin, open } = rig();

  begin(detail);

  expect(open()).toMatchObject([{ id: "1", label }]);
});

test("a call that is told again, and the result of an unknown one, add nothing", () => {
  const { calls, begin, journal } = rig();

  begin("a");
  begin("a");
  calls.callEnded("other", true);
  calls.callDenied("other");

  expect(journal.map(({ type }) => type)).toEqual(["pulse-began", "call-began"]);
});

test("a later response overtakes only its own agent's running calls, until it waits for one again", () => {
  const { calls, begin, states } = rig();
  for (const id of ["left", "awaited", "refused"]) begin(id);
  begin("inner", "subagent");
  calls.callDenied("refused");

  calls.responseBegan();
  calls.callAwaited("awaited");
  calls.callAwaited("refused");

  expect(states()).toEqual([
    "Run: left overtaken",
    "Run: awaited running",
    "Run: refused denied",
    "Run: inner running",
  ]);
});

test("the failures and refusals that an interrupt causes are no results", () => {
  const { calls, turn, begin, states } = rig();
  for (const id of ["done", "aborted", "asking"]) begin(id);

  turn.interrupted = true;
  calls.callEnded("done", true);
  calls.callEnded("aborted", false);
  calls.callDenied("asking");

  expect(states()).toEqual(["Run: aborted running", "Run: asking running"]);
});
