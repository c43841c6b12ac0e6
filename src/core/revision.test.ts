import fc from "fast-check";
import { expect, test } from "vitest";
import { aSpec } from "./fixtures/task.ts";
import { changesFooting, describeDifference, frozenDifferences, withAgent } from "./revision.ts";

const TERMS = { spec: aSpec(), needs: ["p/b", "p/c"], project: "/notes", base: "main" };
const CODEX = { name: "codex", kind: "codex", model: null, command: null };

const own = (settings) => ({ ...aSpec({}, settings), overrides: Object.keys(settings) });
const agentWith = (model) => aSpec({}, { agent: { ...TERMS.spec.settings.agent, model } });

test.each([
  ["the order of the needs", { needs: ["p/c", "p/b"] }, [], false],
  ["inherited settings", { spec: aSpec({}, { setup: "npm ci", repairs: 5 }) }, [], false],
  ["the plan's default agent", { spec: withAgent(aSpec(), CODEX) }, [], false],
  ["writing out a setting that it had", { spec: own({ repairs: 2 }) }, [], false],
  ["the contract", { spec: aSpec({ goal: "More", smoke: "true" }) }, ["goal", "smoke"], false],
  ["its own setting", { spec: own({ repairs: 5 }) }, ["repairs"], false],
  ["its own agent", { spec: own({ agent: CODEX }) }, ["agent"], false],
  ["its agent's definition", { spec: agentWith("other") }, ["agent"], false],
  ["its own layout", { spec: own({ layout: "chain" }) }, ["layout"], true],
  ["its own base", { spec: own({ base: "next" }), base: "next" }, ["base"], true],
  ["the needs", { needs: ["p/b"] }, ["needs"], true],
  ["the project", { project: "/other" }, ["project"], true],
])("a started task and an edit of %s, made or undone", (_name, edit, keys, movesIt) => {
  const after = { ...TERMS, ...edit };

  for (const differences of [frozenDifferences(TERMS, after), frozenDifferences(after, TERMS)]) {
    expect(differences.map(({ key }) => key)).toEqual(keys);
    expect(changesFooting(differences)).toBe(movesIt);
  }
});

test("a difference is shown in two short lines, however deep in the text it lies", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab \n"), maxLength: 1000, size: "max" });
  fc.assert(
    fc.property(text, text, (start, end) => {
      const lines = describeDifference({ key: "goal", before: `${start}OLD${end}`, after: `${start}NEW${end}` });
      expect(lines).toEqual([expect.stringMatching(/^- goal: .*OLD.*$/), expect.stringMatching(/^\+ goal: .*NEW.*$/)]);
      for (const line of lines) expect(line.length).toBeLessThan(220);
    }),
    { seed: 1 },
  );
});
