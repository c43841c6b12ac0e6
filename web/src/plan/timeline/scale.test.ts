import { expect, test } from "vitest";
import { scaleOf } from "./scale.ts";

const minutes = (from: number, to: number) => ({ from: from * 60_000, to: to * 60_000 });

test("a night in which nothing ran is folded, and a short pause is not", () => {
  const { folds, placeOf, instantAt } = scaleOf(minutes(0, 600), [minutes(0, 10), minutes(12, 20), minutes(590, 600)]);
  expect(folds).toEqual([minutes(20, 590)]);
  expect(placeOf(20 * 60_000)).toBeGreaterThan(0.5);
  expect([placeOf(0), placeOf(600 * 60_000)]).toEqual([0, 1]);
  expect(instantAt(placeOf(595 * 60_000))).toBeCloseTo(595 * 60_000);
});
