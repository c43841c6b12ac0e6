import fc from "fast-check";
import { expect, test } from "vitest";
import { splitNames } from "./needs.ts";

const TITLES = ["api", "read and write", "copy, move and delete", "q & a"];
const isKnown = (name: string): boolean => TITLES.includes(name);

test("any titles, joined in any way, are found again", () => {
  const titles = fc.array(fc.constantFrom(...TITLES), { minLength: 1 });
  fc.assert(
    fc.property(titles, fc.constantFrom(", ", ",", " and ", ", and ", "; "), (names, separator) => {
      expect(splitNames(names.join(separator), isKnown)).toEqual(names);
    }),
    { seed: 5 },
  );
});

test("an unknown name is set apart from its neighbours", () => {
  expect(splitNames("read and write, shema and api", isKnown)).toEqual(["read and write", "shema", "api"]);
});
