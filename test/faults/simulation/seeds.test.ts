import { afterAll, beforeAll, expect, test } from "vitest";
import { SimulationBuild } from "./build.ts";
import { PLANTED } from "./planted.ts";
import type { Outcome } from "./story.ts";
import { FAULTS } from "./world.ts";

const CI_SEEDS = 200;
const BATCH = 500;
const PATIENCE = { timeout: 15 * 60_000 };

/** `TOWLINE_SEEDS=1-10000` is the soak, and `TOWLINE_SEEDS=7` replays one. */
const CHOSEN = process.env.TOWLINE_SEEDS;
const [FIRST, LAST = FIRST] = (CHOSEN ?? `1-${CI_SEEDS}`).split("-").map(Number);
const BATCHES = Array.from({ length: Math.ceil((LAST - FIRST + 1) / BATCH) }, (_, index) => [
  FIRST + index * BATCH,
  Math.min(FIRST + (index + 1) * BATCH - 1, LAST),
]);

const DEEDS = [
  ...["delivery", "pull request", "steer", "read-back", "fix", "send", "task retry", "task retry --fresh"],
  ...["task cancel", "task hold", "task release", "plan stop", "plan start", "controller stop", "controller start"],
];

const build = new SimulationBuild();
beforeAll(() => build.make());
afterAll(() => build.remove());

function describeFailure({ seed, violation, trace }: Outcome) {
  const replay = `TOWLINE_SEEDS=${seed} npm run test:faults -- simulation`;
  const shown = FIRST === LAST ? trace : trace.slice(-15);
  return [...shown, `Seed ${seed} breaks "${violation}"`, `This replays it, with its whole trace: ${replay}`].join(
    "\n",
  );
}

test.for(BATCHES)("seeds %i to %i are safe, and come to their end", PATIENCE, async ([first, last], { signal }) => {
  const outcomes = await build.run(first, last, { signal });
  const failures = outcomes.filter(({ violation }) => violation);
  if (failures.length > 0) expect.fail(failures.map(describeFailure).join("\n\n"));
  expect(outcomes).toHaveLength(last - first + 1);
  if (outcomes.length < CI_SEEDS) return;
  const missing = [...FAULTS, ...DEEDS].filter((what) => !outcomes.some(({ counts }) => counts[what]));
  expect(missing, "never happened").toEqual([]);
});

test.skipIf(CHOSEN)("a seed has the same trace, whatever ran before it", PATIENCE, async ({ signal }) => {
  const digests = async (first: number) => (await build.run(first, 8, { signal })).map(({ digest }) => digest);
  const all = await digests(1);
  expect(new Set(all).size).toBe(8);
  expect(await digests(4)).toEqual(all.slice(3));
});

test.skipIf(CHOSEN).for(Object.keys(PLANTED))("it finds that %s", PATIENCE, async (planted, { signal }) => {
  const outcomes = await build.run(1, CI_SEEDS, { planted, signal });
  expect(outcomes.at(-1).violation).toMatch(new RegExp(`^${PLANTED[planted].rule}: `));
});
