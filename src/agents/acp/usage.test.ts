import { expect, test } from "vitest";
import { END, scripted, update } from "./fixtures/scripted.ts";

const fill = (amount?, currency = "USD") =>
  update("usage_update", { used: 9_000, size: 200_000, cost: amount === undefined ? null : { amount, currency } });
const used = (usage) => ({ result: { stopReason: "end_turn", usage } });

async function turn(steps, preset = null, counters = null) {
  const { host, result } = scripted({ "session/prompt": [steps] }, preset).start({ counters });
  expect((await result).counted).toBeUndefined();
  return host;
}

test("context fill, an unknown price and another currency are not spend", async () => {
  expect((await turn([fill(), fill(0), fill(3, "EUR"), END])).deltas).toEqual([]);
});

test("a session's cost is counted once across turns, also when its total falls back", async () => {
  const first = await turn([fill(1), fill(1), fill(3), { exit: 1 }]);
  const second = await turn([fill(4), fill(2), fill(2.5), END], null, first.counters);
  expect([...first.deltas, ...second.deltas].map(({ cost }) => cost)).toEqual([1, 2, 1, 0, 0.5]);
});

test.for([
  ["thoughts beside the output", { inputTokens: 100, outputTokens: 6, thoughtTokens: 4 }],
  ["thoughts within the output", { inputTokens: 100, outputTokens: 10, thoughtTokens: 4 }],
  ["the cache within the input", { inputTokens: 140, outputTokens: 10 }],
])("no token is counted twice or dropped with %s", async ([, usage]) => {
  const { deltas } = await turn([used({ ...usage, cachedReadTokens: 40, totalTokens: 150 })]);
  expect(deltas).toEqual([{ input: 100, cacheRead: 40, cacheWrite: 0, output: 10, model: null, cost: null }]);
});

test.for([
  ["claude-acp", 30],
  [null, 20],
])("with preset %s, a second prompt's 30 tokens count as %i", async ([preset, input]) => {
  const first = await turn([used({ inputTokens: 10 })], preset);
  expect((await turn([used({ inputTokens: 30 })], preset, first.counters)).deltas).toMatchObject([{ input }]);
});
