import { expect, test } from "vitest";
import { scopesOverlap } from "./scope.ts";

test.each([
  [[], ["**"], false],
  [["src"], ["./src/db/**"], true],
  [["src/db/**"], ["src/cli/**"], false],
  [["src/db"], ["src/dbx"], false],
  [["src/*.ts"], ["src/*.css"], false],
  [["src/a*"], ["src/*b"], true],
  [["**/*.md"], ["docs"], true],
  [["**/*.md"], ["src/**/*.ts"], false],
  [["src/{a,b/c}/x.ts"], ["src/b/c/x.ts"], true],
  [["."], ["a"], true],
  [["!docs"], ["src"], true],
  [["a", "test/**"], ["b", "test/b.test.ts"], true],
])("%j and %j overlap: %s", (a, b, overlap) => {
  expect([scopesOverlap(a, b), scopesOverlap(b, a)]).toEqual([overlap, overlap]);
});
