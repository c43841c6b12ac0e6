import { execFileSync } from "node:child_process";
import { expect, isRunning, testWith } from "../support/scenario.ts";
import { allGone, atGate, through, waitsAtGate } from "./hostile.ts";

// Only root can make a small file system. A limit on file size fails the same writes, with EFBIG in place of ENOSPC.
const test = testWith("prlimit --version && test -c /dev/full");
const NO_ROOM = ["prlimit", "--fsize=0:"] as const;

function limit(pids: number[], size: 0 | "unlimited") {
  for (const pid of pids) execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${size}:`]);
}

test("with no room, a command says so and stores nothing, and its fix does the work", async ({
  sandbox,
  repo,
  towline,
}) => {
  const full = through(sandbox, towline, ...NO_ROOM);
  const first = await full.json("run", repo.plan({ tasks: ["a"] }));
  expect(first).toMatchObject({ code: 1, error: { code: "store", message: expect.stringContaining("no room") } });
  await towline.paste(first.error.fix);
  await allGone(sandbox);

  const { error } = await full.json("land", "p");
  expect(error).toMatchObject({ message: expect.stringContaining("no room"), fix: "towline land p" });
  await towline.paste(error.fix);
  expect(repo.files("main")).toEqual(["README.md", "a.txt"]);
});

test("room runs out under a running plan: `run` says so, and the agent's work is there afterwards", async ({
  sandbox,
  repo,
  towline,
}) => {
  const tasks = ["a", { id: "b", needs: ["a"] }];
  const run = towline.start("run", repo.plan({ repairs: 0, run: waitsAtGate(sandbox), tasks }), "--json");
  await atGate(sandbox);
  const [controller, hosts] = [await towline.controllerPid(), towline.hostPids()];
  limit([run.child.pid, controller, ...hosts], 0);
  sandbox.open("go");

  const { error } = JSON.parse((await run.done).stdout);
  expect(error).toMatchObject({ message: expect.stringContaining("no room"), fix: "towline controller start" });
  expect([controller, ...hosts].filter(isRunning)).toEqual([]);
  await towline.paste(error.fix);
  await towline.reaches("b", "delivered");
  expect(repo.git("show", "towline/p/b:a.tries", "towline/p/b:b.tries")).toBe("1\n1");
});

test("only a host has no room: another commits the finished turn, and the agent does not run again", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = towline.run(repo.plan({ repairs: 0, run: waitsAtGate(sandbox), tasks: ["a"] }));
  await atGate(sandbox);
  limit(towline.hostPids(), 0);
  sandbox.open("go");
  await run;

  expect(repo.show("towline/p/a", "a.tries")).toBe("1");
});

test("output that does not fit is not passed off as whole", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  for (const command of ["task diff a", "run ../p.yaml"]) {
    const result = await towline.spawn("/bin/sh", ["-c", `towline ${command} > /dev/full`]).done;
    expect(result, command).toMatchObject({ code: 1, stderr: expect.stringContaining("no room") });
  }
});
