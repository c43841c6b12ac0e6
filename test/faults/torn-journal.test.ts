import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { acpAgent } from "../support/acp-agent.ts";
import { expect, kill, kindsOf, test } from "../support/scenario.ts";
import { allGone, waitsAtGate } from "./hostile.ts";

const launches = (sandbox) => readdirSync(sandbox.path("home/launches")).map((id) => sandbox.path("home/launches", id));

/** Fills the last line that has `text` with zeros, as a power cut leaves a block that was not written yet. */
function blank(sandbox, text: string) {
  const files = launches(sandbox).map((folder) => `${folder}/journal.jsonl`);
  const [file, ...others] = files.filter((path) => readFileSync(path, "utf8").includes(text));
  expect([typeof file, others]).toEqual(["string", []]);
  const lines = readFileSync(file, "utf8").split("\n");
  const index = lines.findLastIndex((line) => line.includes(text));
  writeFileSync(file, lines.with(index, "\0".repeat(Buffer.byteLength(lines[index]))).join("\n"));
}

/** Lets what waits at the gate `go` come to its end with no controller to read of that. */
async function finishUnread(sandbox, towline) {
  await towline.ok("controller", "stop");
  sandbox.open("go");
  await allGone(sandbox);
}

test("half a line, lines that are no events and a claim of zeros: the work resumes", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = repo.plan({ repairs: 0, run: waitsAtGate(sandbox), tasks: ["a"] });
  await towline.run(file, "--detach");
  await sandbox.logged("started");
  await towline.ok("controller", "stop");
  await kill(...towline.hostPids(), ...sandbox.lines("started"));
  for (const folder of launches(sandbox)) {
    appendFileSync(`${folder}/journal.jsonl`, 'null\n7\n{"number":9,"type":"ended","how":"do');
    writeFileSync(`${folder}/claim`, Buffer.alloc(80));
  }
  sandbox.open("go");
  await towline.run(file);

  expect(repo.show("towline/p/a", "a.tries")).toBe("1\n2");
});

test("a failed check whose line is lost does not count as passed", async ({ sandbox, repo, towline }) => {
  const check = `${sandbox.log("checking")}; ${sandbox.gate("go")}; false`;
  const file = repo.plan({ repairs: 0, tasks: [{ id: "a", checks: ["true", check] }] });
  await towline.run(file, "--detach");
  await sandbox.logged("checking");
  await finishUnread(sandbox, towline);
  // A failed check is run a second time, and has a line for each.
  for (const _ of sandbox.lines("checking")) blank(sandbox, '"exitCode":1,');

  const plan = await towline.runStuck(file);
  expect(plan.tasks[0]).toMatchObject({ status: "blocked", reason: expect.stringContaining("exited with 1") });
  expect([kindsOf(await towline.task("a")), repo.branches()]).toEqual([["work"], []]);
});

test("a turn whose start is lost does not stop the controller", async ({ sandbox, repo, towline }) => {
  const ends = { result: { stopReason: "end_turn", usage: { inputTokens: 5, outputTokens: 5, totalTokens: 10 } } };
  const setup = `case $PWD in */worktrees/*) ${sandbox.log("setup")}; ${sandbox.gate("go")};; esac`;
  const file = repo.plan({ ...acpAgent(sandbox, [ends], "touch a.txt"), setup });
  await towline.run(file, "--detach", "--yes");
  await sandbox.logged("setup");
  await finishUnread(sandbox, towline);
  expect(sandbox.journals()).toContain('"type":"usage"');
  blank(sandbox, '"turn-started"');
  await towline.run(file, "--yes");

  expect(repo.files("towline/p/a")).toEqual(["README.md", "a.txt"]);
});
