import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { branchName, isBranchName, successorOf, templateValues } from "./branch-name.ts";

test("any title gives a branch that git takes", () => {
  const property = fc.property(fc.string({ unit: "grapheme", maxLength: 80 }), (title) => {
    const name = branchName("feat/{{title}}", templateValues("p", "a", title, null));
    expect([isBranchName(name), spawnSync("git", ["check-ref-format", `refs/heads/${name}`]).status]).toEqual([
      true,
      0,
    ]);
  });
  fc.assert(property, { seed: 5, numRuns: 100 });
});

test.for(["-x", "a..b", "a//b", "a/", "a b", "a.lock", "HEAD", "refs/heads/a", "a@{1}"])("%s is no branch", (name) => {
  expect(isBranchName(name)).toBe(false);
});

test("each replacement has a new name", () => {
  expect([successorOf("issue-3", "issue-3"), successorOf("issue-3", "issue-3-2"), successorOf("a", "theirs")]).toEqual([
    "issue-3-2",
    "issue-3-3",
    "a-2",
  ]);
});
