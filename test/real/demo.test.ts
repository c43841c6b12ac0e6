import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../src/core/text.ts";
import { expect } from "../support/scenario.ts";
import { CHECKOUT } from "./support/install.ts";
import { test } from "./support/installed.ts";

/** The model writes what the example's own agent would have copied into place. */
function writePreparedWork({ task, kind }) {
  const text = readFileSync(join(CHECKOUT, "examples/notes/scripted-agent", kind, `${task}.js`), "utf8");
  return { run: `printf %s ${shellWord(text)} > src/${task}.js` };
}

test("the demo gives its plan to Claude Code", async ({ server, towline }) => {
  server.script({}, [writePreparedWork]);

  const demo = towline.spawn("node", [join(CHECKOUT, "scripts/demo.js"), "--agent", "claude", "--yes"]);
  const { code, output } = await demo.done;

  expect(code, output).toBe(0);
  expect(output).toContain("A real agent does the work");
  const turns = server.requests.filter(({ step }) => step === 0).map(({ task, kind }) => `${task} ${kind}`);
  expect(turns.sort()).toEqual(["cli work", "export work", "search repair", "search work", "tags work"]);

  const wayIn = /^ {2}(cd "(.*?)" .*)$/m.exec(output);
  expect(existsSync(join(wayIn[2], "scripted-agent"))).toBe(false);
  const { data } = JSON.parse((await towline.paste(`${wayIn[1]} && towline plan show --json`)).stdout);
  expect(data.tasks).toMatchObject(Array(4).fill({ status: "delivered", verdict: "verified" }));
});
