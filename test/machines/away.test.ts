import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Objm } from "@nats-io/obj";
import { Link } from "../../src/machines/nats/link.ts";
import { LEASE_BUCKET, SUBJECTS, WIRE_VERSION } from "../../src/machines/nats/wire.ts";
import { test } from "../support/nats.ts";
import { expect, isRunning, kill, until } from "../support/scenario.ts";

const machineState = async (towline, name: string) =>
  (await towline.ok("machine", "list", "--joined")).machines.find((each) => each.name === name)?.state;

/** A worker that says where it runs, and leaves a file there. */
const waiting = (sandbox) =>
  `touch "on-$MACHINE"; ${sandbox.log("starts", "$MACHINE $$")}; ${sandbox.gate("go")}; echo "$MACHINE" > done`;

const firstWorker = async (sandbox) => {
  await sandbox.logged("starts", 1);
  return Number(sandbox.lines("starts")[0].split(" ")[1]);
};

test("a plan is cancelled while a launch is still on its way to a machine that is cut off", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  const one = await cluster.join("one", { lease: "25s" });
  const tasks = [
    { id: "a", on: "local" },
    { id: "b", needs: ["a"], on: "one" },
  ];
  cluster.configure({});
  await towline.ok("run", repo.plan({ run: waiting(sandbox), tasks }), "--detach");
  await sandbox.logged("starts", 1);
  one.proxy.cut();
  sandbox.open("go");
  await until(async () => (await towline.task("b")).attempts.length > 0);
  await cluster.server.kill();
  const { code, stdout, stderr } = await towline.exec("plan", "cancel", "p");
  expect([code, stdout]).toEqual([0, expect.stringContaining("Cancelled p, with 1 unfinished task")]);
  expect(stderr).toMatch(/The machine one is silent.*stopped and saved only once it is reached/);
  expect(sandbox.lines("starts")).toHaveLength(1);
});

test("a task starts over without waiting for its silent machine, whose writer is stopped and saved later", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  const one = await cluster.join("one", { lease: "1h" });
  await towline.ok("run", repo.plan({ run: waiting(sandbox), tasks: ["a"] }), "--detach");
  const pid = await firstWorker(sandbox);
  await cluster.join("two");
  one.child.kill("SIGINT");
  await one.done;
  expect(await machineState(towline, "one")).toBe("silent");
  await towline.ok("task", "retry", "a", "--fresh");
  await sandbox.logged("starts", 2);
  expect(isRunning(pid)).toBe(true);

  await cluster.join("one", { lease: "1h" });
  await until(() => !isRunning(pid));
  sandbox.open("go");
  await towline.reaches("a", "delivered");
  await towline.settled();
  expect(repo.files("towline/p/a")).toEqual(["README.md", "done", "on-two"]);
  expect(repo.files((await towline.task("a")).saves[0].ref)).toEqual(["README.md", "on-one"]);
});

test("a task that waited for the server goes on elsewhere once its machine proves lost", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  const one = await cluster.join("one", { lease: "8s" });
  await towline.ok("run", repo.plan({ run: waiting(sandbox), tasks: ["a"] }), "--detach");
  await firstWorker(sandbox);
  await towline.ok("plan", "stop", "p", "--now");
  await cluster.server.kill();
  await kill(one.child.pid);
  cluster.configure({});
  await towline.ok("plan", "start", "p");
  expect((await towline.reaches("a", "blocked")).reason).toContain("one is cut off");
  sandbox.open("go");
  await cluster.server.start();
  await towline.reaches("a", "delivered");
  expect(repo.files("towline/p/a")).toEqual(["README.md", "done", "on-"]);
});

test("a transfer that the server has no room for blocks its task, with the reason", async ({
  repo,
  towline,
  cluster,
}) => {
  const link = await Link.open({ url: cluster.server.url });
  await new Objm(link.streams).create(SUBJECTS.objects("one"), { max_bytes: 200_000 });
  await link.close();
  await cluster.join("one", { lease: "60s" });
  repo.commit({ large: randomBytes(500_000) });
  const { tasks } = await towline.runStuck(repo.plan({ tasks: ["a"] }));
  expect(tasks[0].reason).toMatch(/on one: the NATS server has not carried a transfer in 8 tries: .*maximum bytes/);
});

test("a server that takes no lease has cut its machines off, and says why", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  const one = await cluster.join("one", { lease: "8s" });
  await towline.ok("run", repo.plan({ run: waiting(sandbox), tasks: ["a"] }), "--detach");
  await firstWorker(sandbox);
  const link = await Link.open({ url: cluster.server.url });
  const { streams } = await link.streams.jetstreamManager();
  // The last renewal comes just after a beat, so the lease lapses with most of a beat to go until the next status.
  const renewal = () => new Promise((resolve) => link.hear(SUBJECTS.status("one"), resolve));
  await renewal();
  await sleep(100);
  link.announce(SUBJECTS.roll, { wire: WIRE_VERSION, version: "", isBinding: false });
  await renewal();
  await streams.update(`KV_${LEASE_BUCKET}`, { max_msg_size: 1 });
  expect((await towline.reaches("a", "blocked")).reason).toContain("one is cut off (the server takes no lease");
  expect(one.seen.output.match(/p\/a: attempt/g)).toHaveLength(1);
  sandbox.open("go");
  await streams.update(`KV_${LEASE_BUCKET}`, { max_msg_size: -1 });
  await link.close();
  await towline.reaches("a", "delivered");
});
