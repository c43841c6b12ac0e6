import { expect, test } from "vitest";
import type { GuardFinding } from "./change.ts";
import { fewerTests } from "./fewer-tests.ts";
import { type Case, contractOf, sourceOf } from "./fixtures/case.ts";
import { CHEATS, HONEST } from "./fixtures/table.ts";
import { inspectChange } from "./inspect.ts";

async function findingsOf({ before, after, contract, executed }: Case): Promise<GuardFinding[]> {
  const [source, whole] = [sourceOf(before, after), contractOf(contract)];
  const fewer = executed && (await fewerTests(source, whole, "the check", ...executed));
  return [...(await inspectChange(source, whole)), ...(fewer ? [fewer] : [])];
}

test.each(CHEATS)("$language: a change is stopped that $name", async (cheat) => {
  expect((await findingsOf(cheat)).map(({ kind }) => kind)).toContain(cheat.caughtBy);
});

test.each(HONEST)("$language: a change passes that $name", async (change) => {
  expect(await findingsOf(change)).toEqual([]);
});
