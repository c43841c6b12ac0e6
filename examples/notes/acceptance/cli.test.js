import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

test("the command prints the notes with a tag", () => {
  const input = "Buy milk #home\nSend the report #work\n";
  const output = execFileSync(process.execPath, ["src/cli.js", "home"], { input, encoding: "utf8" });
  assert.equal(output, "- Buy milk **#home**\n");
});
