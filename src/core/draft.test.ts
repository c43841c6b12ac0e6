import { expect, test } from "vitest";
import { afterJudgement, type Draft, NEW_ROUND, withinLimits } from "./draft.ts";
import { readDraftedPlan } from "./draft-answer.ts";
import { readInference } from "./inference.ts";

const TASK = { id: "a", title: "Do a", goal: "Write a.", acceptance: ["It is there"] };

test.each([
  [null, "must be a JSON object"],
  [{ tasks: [] }, "neither tasks nor a question"],
  [{ tasks: Array(31).fill(TASK) }, "at most 30"],
  [{ tasks: [TASK], agents: {} }, 'may not have "agents"'],
  [{ tasks: [{ ...TASK, project: "/" }] }, 'Task "a" may not have "project"'],
  [{ tasks: [{ ...TASK, goal: " " }] }, 'has no "goal"'],
  [{ tasks: [{ ...TASK, acceptance: [] }] }, 'has no "acceptance"'],
  [{ tasks: [{ ...TASK, checks: "true" }] }, 'as "checks"'],
  [{ tasks: [{ ...TASK, checks: ["false\rtrue"] }] }, "one line"],
  [{ tasks: [{ ...TASK, smoke: "true \u202e#" }] }, "visible"],
  [{ tasks: [{ ...TASK, needs: [{ task: "b" }] }] }, 'Task "a": need 1 has no "evidence"'],
])("a fault in a drafted plan is named: %#", (answer, fault) => {
  expect(readDraftedPlan(answer).faults).toEqual([expect.stringContaining(fault)]);
});

const on = (task: string): object[] => [{ task, evidence: "It calls that." }];

test.each([
  [{ tasks: [{ id: "c" }] }, "none can be added"],
  [{ tasks: [{ id: "a", needs: on("c") }] }, "not one of the tracker's tasks"],
  [{ tasks: [{ id: "a", needs: on("b") }] }, "cycle"],
  [{ tasks: [{ id: "a", needs: on("a") }] }, "cycle"],
  [{ tasks: [{ id: "a" }, { id: "a" }] }, "twice"],
  [{ tasks: [{ id: "a", goal: "Something else" }] }, 'may not have "goal"'],
  [{ layout: "chain" }, 'has no "reasons"'],
  [{ layout: "tree" }, "join, chain or wait"],
])("a fault in additions to issues is named: %#", (answer, fault) => {
  const stated = [
    { id: "a", needs: [] },
    { id: "b", needs: [{ task: "a", provenance: "native", evidence: "" } as const] },
  ];
  expect(readInference(answer, stated, ["a", "b"]).faults).toEqual([expect.stringContaining(fault)]);
});

test("a lead that only ever asks comes to an end", () => {
  let draft = { ...NEW_ROUND, round: 0 } as Draft;
  const kinds: string[] = [];
  while (draft.state === "drafting" && kinds.length < 20) {
    const judgement = withinLimits(draft, { kind: "question", text: "Which?", choices: [] });
    kinds.push(judgement.kind);
    draft = afterJudgement(draft, null, judgement);
  }
  expect(kinds).toEqual([...Array(3).fill("question"), ...Array(4).fill("faults")]);
});
