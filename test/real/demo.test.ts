import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../src/core/text.ts";
import { approves } from "../support/model-server.ts";
import { expect } from "../support/scenario.ts";
import { CHECKOUT } from "./support/install.ts";
import { test } from "./support/installed.ts";

/** The model writes what the example's own agent would have copied into place. */
function writePreparedWork({ task, kind }) {
  const text = readFileSync(join(CHECKOUT, "examples/notes/scripted-agent", kind, `${task}.js`), "utf8");
  return { run: `printf %s ${shellWord(text)} > src/${task}.js` };
}

test("the demo gives its plan to Claude Code, has Codex review it, and lands it", async ({ server, towline }) => {
  server.script({}, [writePreparedWork]);
  server.script({ kind: "review" }, [approves()]);

  const demo = towline.spawn("node", [join(CHECKOUT, "scripts/demo.js"), "--agent", "claude", "--yes"]);
  const { code, output } = await demo.done;

  expect(code, output).toBe(0);
  expect(output).toContain("A real agent does the work");
  const tasksWith = (kind: string) =>
    server.requests.flatMap((request) => (request.kind === kind && request.step === 0 ? request.task : [])).sort();
  const all = ["cli", "export", "search", "tags"];
  expect(["work", "repair", "review"].map(tasksWith)).toEqual([all, ["search"], all]);
  expect(output).toMatch(/\(review\) with codex.*4 files changed.*Landed 4 tasks in main/s);

  const wayIn = /^ {2}(cd "(.*?)" .*)$/m.exec(output);
  expect(existsSync(join(wayIn[2], "scripted-agent"))).toBe(false);
  const { data } = JSON.parse((await towline.paste(`${wayIn[1]} && towline plan show --json`)).stdout);
  expect(data.tasks).toMatchObject(Array(4).fill({ status: "landed", verdict: "verified" }));
});
