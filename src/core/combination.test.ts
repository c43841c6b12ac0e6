import fc from "fast-check";
import { expect, test } from "vitest";
import { afterProbe, foundBy, isNarrowed, nextProbe, startSearch, withCulprit } from "./combination.ts";

const plans = fc
  .integer({ min: 1, max: 200 })
  .chain((size) => fc.tuple(fc.constant(size), fc.uniqueArray(fc.nat(size - 1), { minLength: 1, maxLength: 2 })));

test("the search finds the one or two tasks that make a check fail, in few probes", () => {
  fc.assert(
    fc.property(plans, ([size, guilty]) => {
      const combination = { tasks: Array.from({ length: size }, (_, index) => ({ id: `t${index}` })) };
      const ids = guilty.toSorted((a, b) => b - a).map((index) => `t${index}`);
      let probes = 0;
      const narrowed = (search) => {
        if (isNarrowed(search)) return search;
        probes++;
        const held = nextProbe(combination, search).map(({ id }) => id);
        return narrowed(afterProbe(search, !ids.every((id) => held.includes(id))));
      };
      const first = narrowed(startSearch(combination, { task: "t0" }, null));
      const culprit = foundBy(combination, first);

      expect([culprit, foundBy(combination, narrowed(withCulprit(first, culprit)))]).toEqual([ids[0], ids[1]]);
      expect(probes).toBeLessThanOrEqual(2 * Math.ceil(Math.log2(size)));
    }),
    { seed: 4 },
  );
});
