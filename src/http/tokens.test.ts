import { expect, test } from "vitest";
import { Tokens } from "./tokens.ts";

test("a token works once, and for an hour", () => {
  let now = 0;
  const tokens = new Tokens(
    [],
    () => {},
    () => now,
  );
  const [early, late] = [tokens.mint(), tokens.mint()];
  now = 3_599_999;
  expect(tokens.accepts(early)).toBe(false);
  expect(tokens.accepts(tokens.exchange(early))).toBe(true);
  expect(tokens.exchange(early)).toBeUndefined();
  now++;
  expect(tokens.exchange(late)).toBeUndefined();
});
