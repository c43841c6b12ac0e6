import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { joinCommands } from "./commands.ts";

test.each([
  [["echo a", "echo b"], "a\nb\n", 0],
  [["false", "true; echo b"], "", 1],
  [["false", "false || echo b"], "", 1],
  [["echo a # why", "false"], "a\n", 1],
  [["A=1; B=2", "echo $A\necho $B"], "1\n2\n", 0],
])("%j prints %j and exits %d", (commands, stdout, status) => {
  expect(spawnSync("sh", ["-c", joinCommands(commands) ?? ""], { encoding: "utf8" })).toMatchObject({ stdout, status });
});
