import { expect, test } from "vitest";
import { entered, Meter, unreported } from "./usage.ts";

const tokens = (requests: number) => ({
  input: 100 * requests,
  cacheRead: 30 * requests,
  cacheWrite: 5 * requests,
  output: 7 * requests,
});
const used = (model: string, requests: number, cost: number | null = null) => ({ model, ...tokens(requests), cost });
const ledger = (...deltas: ReturnType<typeof used>[]) => entered(new Map(), deltas);

test("totals add cost and unseen requests to what is known", () => {
  const totals = ledger(used("big[1m]", 3, 6), used("small", 2, 1));
  expect(unreported(totals, ledger(used("big", 1, 2), used("big", 2)))).toEqual({
    deltas: [used("big", 0, 4), used("small", 2, 1)],
    exact: true,
  });
});

test("replies under another name than the totals' are not counted again", () => {
  expect(unreported(ledger(used("asked", 3, 6)), ledger(used("answered", 2)))).toEqual({
    deltas: [used("asked", 1, 6)],
    exact: true,
  });
});

test("totals that have gone backwards give nothing, and are not exact", () => {
  expect(unreported(ledger(used("m", 1, 2)), ledger(used("m", 3, 6)))).toEqual({ deltas: [], exact: false });
});

test("a meter counts each reply once across several results", () => {
  const meter = new Meter(ledger(used("m", 5, 10)));
  meter.replyBegan("m", { ...tokens(1), output: 1 });
  expect(meter.replyEnded((begun) => ({ ...begun, output: 7 }))).toEqual([used("m", 1)]);
  expect(meter.totalled(ledger(used("m", 6, 12)))).toEqual([used("m", 0, 2)]);
  expect(meter.totalled(ledger(used("m", 6, 12)))).toEqual([]);
  expect(meter.counted).toEqual({ tokens: true, cost: true });
});

test("a reply that never ended leaves the count partial, though its retry did", () => {
  const meter = new Meter(new Map());
  meter.replyBegan("m", tokens(1));
  meter.replyBegan("m", tokens(1));
  meter.replyEnded((begun) => begun);
  expect(meter.counted).toEqual({ tokens: false, cost: false });
});
