import { expect, test } from "vitest";
import { aSpec } from "./fixtures/task.ts";
import { reviewerFor } from "./reviewer.ts";

const [claude, codex, script] = ["claude", "codex", "command"].map((kind) => ({ name: kind, kind }));
const bridge = { name: "bridge", kind: "acp", preset: "claude-acp" };

test.each([
  [claude, { reviewers: [claude, codex] }, codex],
  [codex, { reviewers: [claude, codex] }, claude],
  [bridge, { reviewers: [claude, codex] }, codex],
  [claude, { reviewers: [claude] }, claude],
  [claude, { reviewers: [claude, codex], reviewer: script }, script],
  [claude, { reviewers: [claude, codex], reviewer: script, review: false }, null],
  [script, { reviewers: [claude, codex] }, null],
  [script, { reviewers: [claude, codex], review: true }, claude],
])("who reviews: %#", (worker, settings, expected) => {
  expect(reviewerFor(worker, aSpec({}, settings).settings)).toBe(expected);
});
