import { expect, test } from "vitest";
import { Recall } from "./recall.ts";

test("the forge is asked again only for another question, or past the age that the request allows", async () => {
  let [now, reads] = [0, 0];
  const recall = new Recall(() => now);
  const ask = (key) => recall.within("max-stale=60")(key, async () => ++reads);
  expect(recall.within(undefined)).toBeUndefined();
  expect([await ask("a"), await ask("a"), await ask("b")]).toEqual([1, 1, 2]);
  now = 60_000;
  expect(await ask("a")).toBe(3);
});
