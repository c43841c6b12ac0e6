import { relative } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "./fixtures/folder.ts";
import { findProgram } from "./installed.ts";

test("a program is the first executable file of that name in an absolute PATH entry", () => {
  const plain = folderWith({ agent: "" });
  const root = folderWith({ "folder/agent/x": "", "relative/agent": "", "first/agent": "", "last/agent": "" }, 0o755);
  const entries = [plain, `${root}/folder`, relative(".", `${root}/relative`), "", `${root}/first`, `${root}/last`];

  expect(findProgram("agent", { PATH: entries.join(":") })).toBe(`${root}/first/agent`);
  expect(findProgram("agent", {})).toBeUndefined();
  expect(findProgram(`${root}/last/agent`, {})).toBe(`${root}/last/agent`);
  expect(findProgram(`${plain}/agent`, { PATH: `${root}/first` })).toBeUndefined();
});
