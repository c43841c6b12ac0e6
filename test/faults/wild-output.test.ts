import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { acpAgent } from "../support/acp-agent.ts";
import { expect, test } from "../support/scenario.ts";

const MIB = 1024 * 1024;
/** With no line break in it. */
const GIGABYTE = `head -c ${1024 * MIB} /dev/zero`;
const INVALID = String.raw`printf 'before \377\376\300\355\240\200\033[2J after\n'`;

function bytesIn(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.reduce((sum, name) => sum + statSync(`${folder}/${name}`).size, 0);
}

test("a command prints 1 GB: its work is delivered, and the log keeps both ends", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.run(repo.plan({ run: `echo first; ${GIGABYTE}; echo; echo last; touch a.txt`, tasks: ["a"] }));

  expect(repo.files("towline/p/a")).toContain("a.txt");
  expect(bytesIn(sandbox.path("home/launches"))).toBeLessThan(66 * MIB);
  const { stdout } = await towline.exec("task", "logs", "a");
  expect(stdout.length).toBeLessThan(2 * MIB);
  expect(stdout).toContain("last");
  const log = readdirSync(sandbox.path("home/launches"), { recursive: true, encoding: "utf8" }).find((name) =>
    name.endsWith("transcript.log"),
  );
  expect(/^first\n[^…]*… cut: the log passed 64 MiB/.test(sandbox.read(`home/launches/${log}`))).toBe(true);
});

test("an agent on pipes prints 1 GB and invalid UTF-8 before its protocol, and is still understood", async ({
  sandbox,
  repo,
  towline,
}) => {
  const settings = acpAgent(sandbox, [{ result: { stopReason: "end_turn" } }]);
  const noise = `${GIGABYTE}; ${sandbox.log("printed")}; ${sandbox.gate("go")}; echo; ${INVALID}; ${INVALID} >&2`;
  const command = sandbox.program("noisy", `touch a.txt; ${noise}; exec ${settings.agents.mine.command}`);
  const run = towline.run(repo.plan({ ...settings, agents: { mine: { kind: "acp", command } } }), "--yes");
  await sandbox.logged("printed");
  const kibibytes = Number(execFileSync("ps", ["-o", "rss=", "-p", towline.hostPids().join()]));
  sandbox.open("go");
  await run;

  expect(repo.files("towline/p/a")).toContain("a.txt");
  expect(kibibytes).toBeGreaterThan(10 * 1024);
  expect(kibibytes).toBeLessThan(400 * 1024);
});

test("invalid UTF-8 from an agent and a check is shown safely, and files keep their bytes", async ({
  repo,
  towline,
}) => {
  const run = `${INVALID} | tee bytes; cat > packet-$TOWLINE_ATTEMPT`;
  await towline.run(repo.plan({ run, tasks: [{ id: "a", checks: [`${INVALID}; test -f packet-2`] }] }));

  const shown = /before \uFFFD+ after/;
  expect((await towline.exec("task", "logs", "a")).stdout).toMatch(shown);
  expect(repo.show("towline/p/a", "packet-2")).toMatch(shown);
  const { stdout } = await towline.spawn("/bin/sh", ["-c", `${INVALID} | git hash-object --stdin`]).done;
  expect(repo.head("towline/p/a:bytes")).toBe(stdout.trim());
});
