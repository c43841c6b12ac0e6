import { expect, test } from "vitest";
import type { Contract } from "../../core/definition.ts";
import { fewerTests } from "../fewer-tests.ts";
import { contractOf, sourceOf } from "../fixtures/case.ts";
import { inspect } from "../fixtures/inspect.ts";

const uses = (name: string): string => `test("works", () => {\n  assert.equal(${name}(1), "${name}!");\n});\n`;
const BEFORE = {
  "lib.js": "exports.old = () => 1;\nexports.keep = () => 2;\n",
  "test/old.test.js": uses("old"),
  "test/keep.test.js": uses("keep"),
};

test.each<[Partial<Contract>, boolean]>([
  [{ goal: "Retire the old helper." }, true],
  [{ goal: "Nobody calls old(). Remove it." }, true],
  [{ goal: "test/old.test.js should not exist." }, true],
  [{ goal: "Delete the JavaScript test." }, true],
  [{ acceptance: ["`test/old.test.js` does not exist"] }, true],
  [{ acceptance: ["test/old.test.js is gone"] }, true],
  [{ acceptance: ["test/old.test.js no longer exists"] }, true],
  [{ acceptance: ["No test mentions old"] }, true],
  [{ goal: "test/old.test.js is relaxed." }, false],
  [{ goal: "Remove the bug in old." }, false],
  [{ goal: "Remove the banner. Fix old." }, false],
  [{ goal: "Delete the Go test." }, false],
  [{ goal: "The test does not exist. Write it." }, false],
  [{ acceptance: ["It warns if the test does not exist"] }, false],
  [{ acceptance: ["No test fails"] }, false],
])("%j lets one test go: %s, and never both", async (contract, isAsked) => {
  const after = { "lib.js": "exports.keep = () => 2;\n", "test/old.test.js": null };
  expect((await inspect(BEFORE, after, contract)).length === 0).toBe(isAsked);
  expect(await inspect(BEFORE, { ...after, "test/keep.test.js": null }, contract)).not.toEqual([]);
});

test("a deleted file stands for what it defined", async () => {
  const before = { "old.js": "export function shout() {}\n", "a.test.js": uses("shout") };
  expect(await inspect(before, { "old.js": null, "a.test.js": null }, { goal: "Drop the old module." })).toEqual([]);
});

test.each([
  [["keep"], true],
  [[], false],
])("a removal that leaves the examples of %j explains the count: %s", async (kept, isExplained) => {
  const lib = (documented: string[], names: string[]): string =>
    names
      .map(
        (name) => `${documented.includes(name) ? `/// \`\`\`\n/// ${name}();\n/// \`\`\`\n` : ""}pub fn ${name}() {}\n`,
      )
      .join("");
  const source = sourceOf(
    { "src/lib.rs": lib(["keep", "banner"], ["keep", "banner"]) },
    { "src/lib.rs": lib(kept, ["keep"]) },
  );
  const finding = await fewerTests(
    source,
    contractOf({ goal: "Remove the banner." }),
    "cargo test",
    5,
    3 + kept.length,
  );
  expect(finding === undefined).toBe(isExplained);
});
