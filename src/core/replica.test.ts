import { expect, test } from "vitest";
import type { Cause } from "./cause.ts";
import type { AgentSpec } from "./definition.ts";
import { explainCause } from "./explain.ts";
import { aSpec, aTask, FAILURE } from "./fixtures/task.ts";
import { PASSED, pickerFor, stepAfter } from "./replica.ts";
import { readPick } from "./replica-packet.ts";
import type { Task } from "./task.ts";

const model = (kind: "claude" | "codex"): AgentSpec => ({ name: kind, kind, model: null, command: null });
const [claude, codex] = [model("claude"), model("codex")];
const script: AgentSpec = { name: "script", kind: "command", command: "true" };
const blockedBy = (cause: Cause): Partial<Task> => ({ status: "blocked", block: { cause, during: "working" } });
const failed = blockedBy({ kind: "failed", failure: FAILURE, repairs: 0 });
const inherited = blockedBy({ kind: "inherited", failure: FAILURE, owners: [] });

test.for<[string, Partial<Task>[], string]>([
  ["one is still at work", [PASSED, { status: "working" }], "wait"],
  ["one may still have a writer", [PASSED, blockedBy({ kind: "stray", path: "", processes: [] })], "wait"],
  ["one was stopped by the user", [PASSED, blockedBy({ kind: "stopped" })], "wait"],
  ["one passes where the other inherits a failure", [inherited, PASSED], "p/a+2"],
  ["none passes, and one is not at fault", [failed, inherited], "p/a+2"],
  ["none passes", [failed, { status: "cancelled" }], "fail"],
  ["two pass", [PASSED, failed, PASSED], "pick"],
])("what follows when %s", ([, states, expected]) => {
  const replicas = states.map((state, index) => aTask({ id: `p/a+${index + 1}`, replicaOf: "p/a", ...state }));
  const step = stepAfter(aSpec({}, { replicas: [claude, codex] }).settings, replicas);
  expect(step.kind === "take" ? step.replica.id : step.kind).toBe(expected);
});

test("a model picks among models even with reviews off, and among commands only when asked", () => {
  const picker = (replicas: AgentSpec[], review: boolean | null) =>
    pickerFor(aSpec({}, { replicas, review, reviewers: [claude, codex] }).settings)?.name;
  expect(picker([script, claude], false)).toBe("codex");
  expect([picker([script, script], null), picker([script, script], true)]).toEqual([undefined, "claude"]);
});

test("replicas that all met closed accounts have the fix that reopens those", () => {
  const closure = { why: "credit", model: null, message: "", since: 0, until: null } as const;
  const closed = { replica: "p/a+1", cause: { kind: "account", account: "x", closure, advice: "" } } as const;
  const other = { replica: "p/a+2", cause: { kind: "no-change" } } as const;
  expect(explainCause("p/a", { kind: "replicas", failures: [closed] }).fix).toBe("towline plan start p");
  expect(explainCause("p/a", { kind: "replicas", failures: [closed, other] }).fix).toBe("towline task retry p/a");
});

test.for([null, "2", [2], { replica: "2", reason: "" }, { replica: 1, reason: "" }, { replica: 2 }])(
  "%j picks nothing",
  (answer) => expect(readPick(answer, [2, 3])).toHaveProperty("problem"),
);
