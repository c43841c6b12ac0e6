import { rmSync } from "node:fs";
import { openStore } from "../../src/store/store.ts";
import { Home } from "../../src/system/home.ts";
import { signal } from "../../src/system/process-tree.ts";
import { test as base } from "../support/nats.ts";
import { expect, isRunning, kill, statuses, until } from "../support/scenario.ts";

const NAMES = ["one", "two", "three"];
const FIRST = ["a", "b", "c"];

/** Three machines, each with a worker that has committed and is waiting. A fourth task needs all three. */
const test = base.extend({
  lease: "60s",
  world: async ({ sandbox, repo, towline, cluster, lease }, use) => {
    const joined = await Promise.all(
      NAMES.map((name) => cluster.join(name, { lease: name === "one" ? lease : "60s", flags: ["--slots", "2"] })),
    );
    const run = [
      'cat > "$TOWLINE_TASK.packet"; echo "$MACHINE" > "$TOWLINE_TASK.early"; git add .; git commit -qm Early; touch "$TOWLINE_TASK.dirty-$MACHINE"',
      sandbox.log("starts", "$TOWLINE_TASK $MACHINE $$ $(git rev-parse HEAD)"),
      sandbox.gate("go"),
      'echo "done on $MACHINE"; echo "$MACHINE" > "$TOWLINE_TASK.late"',
      sandbox.log("ends"),
    ].join("\n");
    const tasks = [...FIRST, { id: "d", needs: FIRST }];
    await towline.ok("run", repo.plan({ run, checks: ['test -f "$TOWLINE_TASK.late"'], tasks }), "--detach");
    await sandbox.logged("starts", 3);
    const starts = () =>
      sandbox.lines("starts").map((line) => {
        const [task, machine, pid, commit] = line.split(" ");
        return { task, machine, pid: Number(pid), commit };
      });
    expect(
      starts()
        .map(({ machine }) => machine)
        .sort(),
    ).toEqual(NAMES.toSorted());
    await use({
      one: joined[0],
      joined,
      starts,
      onOne: starts().find(({ machine }) => machine === "one"),
      /** Each task is delivered once, and only `again` has had a second worker. */
      async expectDelivered(...again) {
        await towline.reaches("d", "delivered");
        const plan = await towline.settled();
        expect([plan.done, statuses(plan)]).toEqual([
          true,
          { a: "delivered", b: "delivered", c: "delivered", d: "delivered" },
        ]);
        expect(
          starts()
            .map(({ task }) => task)
            .sort(),
        ).toEqual([...FIRST, "d", ...again].sort());
        const store = openStore(new Home(sandbox.env.TOWLINE_HOME));
        expect(
          store.all("SELECT task FROM events WHERE kind = 'delivered' ORDER BY task").map(({ task }) => task),
        ).toEqual(["p/a", "p/b", "p/c", "p/d"]);
        store.close();
        for (const { task, commit, machine } of new Map(starts().map((start) => [start.task, start])).values()) {
          repo.git("merge-base", "--is-ancestor", commit, "towline/p/d");
          expect(repo.show("towline/p/d", `${task}.late`)).toBe(machine);
          expect((await towline.ok("task", "logs", task)).logs.map(({ text }) => text)).toContain(`done on ${machine}`);
        }
      },
      /** The first worker's commit and dirty file are under a private ref, and in no branch. */
      async expectLateWorkKept({ task, commit }) {
        const [{ ref }] = await until(async () => {
          const { saves } = await towline.task(task);
          return saves.length > 0 && saves;
        }, 250);
        repo.git("merge-base", "--is-ancestor", commit, ref);
        expect(repo.files(ref)).toContain(`${task}.dirty-one`);
        expect(repo.git("branch", "--contains", commit)).toBe("");
      },
    });
  },
});

const brief = test.extend({ lease: "10s" });

brief(
  "a killed machine's task moves after its lease, and its work is saved when it is back",
  async ({ sandbox, towline, cluster, world }) => {
    const { one, onOne } = world;
    const { task } = onOne;
    await until(() => {
      const left = one.processes();
      for (const pid of left) signal(pid, "SIGKILL");
      return left.length === 0;
    });
    const killedAt = Date.now();
    await sandbox.logged("starts", 4);
    const { attempts } = await towline.task(task);
    expect(attempts.map(({ epoch }) => epoch)).toEqual([1, 2]);
    expect(attempts[1].startedAt - killedAt).toBeGreaterThan(10_000);
    sandbox.open("go");
    await world.expectDelivered(task);
    await cluster.join("one");
    await world.expectLateWorkKept(onOne);
  },
);

brief(
  "a partition that outlasts the lease stops the old writer first, and changes nothing when it heals",
  async ({ sandbox, repo, towline, world }) => {
    const { one, onOne } = world;
    const { task } = onOne;
    one.proxy.cut();
    await towline.ok("send", task, "Mind the gap");
    await sandbox.logged("starts", 4);
    expect(isRunning(onOne.pid)).toBe(false);
    expect(one.seen.stdout).toContain("Its lease has lapsed");
    sandbox.open("go");
    await world.expectDelivered(task);
    const head = repo.head("towline/p/d");
    expect(repo.show(head, `${task}.packet`)).toMatch(/one has lost its lease.*Mind the gap/s);

    one.proxy.heal();
    await world.expectLateWorkKept(onOne);
    await world.expectDelivered(task);
    expect(repo.head("towline/p/d")).toBe(head);
    await towline.run(repo.plan({ run: "touch back", tasks: [{ id: "e", on: "one" }] }, "q"));
  },
);

brief("work that was finished behind a partition is late too", async ({ sandbox, world }) => {
  world.one.proxy.cut();
  sandbox.open("go");
  await world.expectDelivered(world.onOne.task);
  world.one.proxy.heal();
  await world.expectLateWorkKept(world.onOne);
});

brief("hosts stop by themselves when only `machine join` is killed", async ({ sandbox, world }) => {
  await kill(world.one.child.pid);
  await sandbox.logged("starts", 4);
  expect(world.one.processes()).toEqual([]);
});

test.for(["kept", "lost"])(
  "a killed server stops no agent, with its streams %s",
  async (streams, { sandbox, cluster, world }) => {
    await cluster.server.kill();
    if (streams === "lost") rmSync(sandbox.path("nats"), { recursive: true });
    sandbox.open("go");
    await sandbox.logged("ends", 3);
    await cluster.server.start();
    await world.expectDelivered();
  },
);

test("a killed controller comes back by itself, and stops no agent", async ({ sandbox, towline, world }) => {
  await kill(await towline.controllerPid());
  sandbox.open("go");
  await sandbox.logged("ends", 4);
  await world.expectDelivered();
});

brief(
  "a controller that is stopped for longer than the lease finds the work done",
  async ({ sandbox, towline, world }) => {
    await towline.ok("controller", "stop");
    const leaseOf = () => JSON.parse(sandbox.read("machines/one/home/machine/lease.json"));
    const before = leaseOf();
    await until(() => leaseOf().until > before.until + 16_000, 250);
    sandbox.open("go");
    await sandbox.logged("ends", 3);
    await towline.ok("controller", "start");
    await world.expectDelivered();
  },
);

test("a short partition, and a restart of `machine join`, stop no agent", async ({ sandbox, cluster, world }) => {
  const [one, two] = world.joined;
  one.proxy.cut();
  two.child.kill("SIGINT");
  expect(await two.done).toMatchObject({ code: 0, stdout: expect.stringContaining("two has left") });
  sandbox.open("go");
  await sandbox.logged("ends", 3);
  one.proxy.heal();
  await cluster.join("two", { lease: "60s" });
  await world.expectDelivered();
});

brief(
  "after an outage of the server that outlasts the lease, the task goes on in its own worktree",
  async ({ sandbox, repo, towline, cluster, world }) => {
    const { task, pid, commit } = world.onOne;
    await cluster.server.kill();
    await until(() => !isRunning(pid));
    await cluster.server.start();
    sandbox.open("go");
    await world.expectDelivered(task);
    expect((await towline.task(task)).attempts.map(({ epoch }) => epoch)).toEqual([1, 1]);
    repo.git("merge-base", "--is-ancestor", commit, "towline/p/d");
  },
);

base(
  "a resource is reset where it was used, or elsewhere once that machine has lost its lease",
  async ({ sandbox, repo, towline, cluster }) => {
    const one = await cluster.join("one", { lease: "10s" });
    const run = `${sandbox.log("uses", "$TOWLINE_TASK on $MACHINE")}; [ $MACHINE$TOWLINE_TASK != oneb ] || ${sandbox.gate("never")}; touch $TOWLINE_TASK`;
    const resources = { rig: { reset: sandbox.log("uses", "reset on $MACHINE") } };
    const done = towline.run(repo.plan({ run, resources, resource: "rig", tasks: ["a", "b"] }));
    await sandbox.logged("uses", 3);
    await cluster.join("two");
    one.proxy.cut();
    await done;
    expect(sandbox.lines("uses")).toEqual([
      "a on one",
      "reset on one",
      "b on one",
      "reset on two",
      "b on two",
      "reset on two",
    ]);
  },
);
