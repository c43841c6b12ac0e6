import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testFolder } from "./fixtures/folder.ts";
import { writeFinder } from "./watch.ts";

test("each file that is new or has grown is told of once, and a folder that goes is no fault", () => {
  const folder = testFolder();
  const write = (...names) => names.map((name) => appendFileSync(join(folder, name), "x"));
  const told = [];
  write("quiet", "grows");
  const look = writeFinder(folder, (name) => told.push(name));

  write("grows", "new");
  look();
  look();
  rmSync(folder, { recursive: true });
  look();

  expect(told.sort()).toEqual(["grows", "new"]);
});
