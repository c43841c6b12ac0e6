import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { testFolder } from "./fixtures/folder.ts";
import { parsePs, processTable } from "./process-table.ts";

/** Starts a process in a group of its own, and waits for its first output. It ends when its stdin does. */
async function start(program, args, options = {}) {
  const child = spawn(program, args, { detached: true, ...options });
  const exited = once(child, "exit");
  const end = async () => {
    child.stdin.end();
    await exited;
  };
  onTestFinished(end);
  child.stdin.write("ready\n");
  const [output] = await once(child.stdout, "data");
  return { pid: child.pid, output: String(output), end };
}

test("a process is found with its parent, group, variables and folder, until it ends", async () => {
  const cwd = testFolder();
  const { pid, end } = await start("/bin/cat", [], { cwd, env: { MARK_2: "no", MARK: "a=b" } });

  const row = processTable.row(pid);
  expect(row).toMatchObject({ pid, parent: process.pid, group: pid, hasTerminal: false });
  expect(processTable.rows()).toContainEqual(row);
  expect(processTable.variable(pid, "MARK")).toBe("a=b");
  expect(processTable.variable(pid, "ARK")).toBeUndefined();
  expect(processTable.directories([pid]).get(pid)).toBe(cwd);

  await end();
  expect(processTable.row(pid)).toBeUndefined();
});

test("a process's start stays the same, and is not that of an older one", async () => {
  const { pid } = await start("/bin/cat", []);
  const { start: began } = processTable.row(pid);

  expect(began).not.toBe(processTable.row(1).start);
  expect(processTable.row(pid).start).toBe(began);
});

test.runIf(process.platform === "linux")("a name with spaces and brackets shifts no column", async () => {
  const program = join(testFolder(), "a) Z 1 (b");
  symlinkSync("/bin/sh", program);
  const { pid } = await start(program, ["-c", "while read line; do echo $line; done"]);

  expect(processTable.row(pid)).toMatchObject({ command: "a) Z 1 (b", parent: process.pid, group: pid });
});

test("a zombie is not a live process", async () => {
  // Node collects a child from its event loop, which this parent holds up until its stdin ends.
  const parent = `fs.writeSync(1, String(child_process.spawn("/bin/sh", ["-c", ""]).pid)); fs.readFileSync(0);`;
  const pid = Number((await start(process.execPath, ["-e", parent])).output);

  await expect.poll(() => processTable.row(pid), { timeout: 30_000 }).toBeUndefined();
  expect(process.kill(pid, 0)).toBe(true);
});

test("the output of ps is read, less its zombies", () => {
  const text = `    1     0     1 Ss   ??       Mon Mar  2 09:00:00 2026     /sbin/launchd
  512     1   512 Z    ??       Mon Mar  2 09:00:05 2026     (node)
40211   700 40200 S+   ttys001  Tue Mar 10 17:45:09 2026     /Applications/My Editor.app/run
`;

  expect(parsePs(text)).toEqual([
    { pid: 1, parent: 0, group: 1, start: "Mon Mar 2 09:00:00 2026", hasTerminal: false, command: "/sbin/launchd" },
    {
      pid: 40211,
      parent: 700,
      group: 40200,
      start: "Tue Mar 10 17:45:09 2026",
      hasTerminal: true,
      command: "/Applications/My Editor.app/run",
    },
  ]);
});
