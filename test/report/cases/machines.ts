import { expect } from "vitest";
import { WRITES_OWN_FILE } from "../../support/repo.ts";
import { until } from "../../support/sandbox.ts";
import { finding, findings, found, isDone, saying, type World } from "../case.ts";

/** Two tasks that are at work on mini, and would soon be reported as quiet. */
async function start({ sandbox, repo, towline, cluster }: World, lease: string) {
  const mini = await cluster.join("mini", { lease });
  const run = `${sandbox.log("began")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  const thresholds = { idle: "1s", openCall: "2s", mail: "1s" };
  await towline.run(repo.plan({ run, thresholds, tasks: ["a", "b"] }), "--detach");
  await sandbox.logged("began", 2);
  return mini;
}

export const MACHINES = [
  finding("machine-away", "a silent machine has one row, in place of its workers'", async (world) => {
    const { sandbox, towline } = world;
    const mini = await start(world, "10m");
    await towline.ok("send", "a", "Hello");
    mini.proxy.cut();
    return {
      sees: {
        actionable: false,
        fix: null,
        subject: "mini",
        machine: "mini",
        tasks: ["p/a", "p/b"],
        evidence: expect.stringMatching(/mini is silent, so the state of a.* b is unknown\. Its lease may run out at /),
      },
      async after() {
        expect(await findings(towline)).toHaveLength(1);
        expect((await towline.task("a")).reason).toBe("its state is unknown, since mini is silent");
        mini.proxy.heal();
        sandbox.open("go");
        await isDone(towline)();
      },
    };
  }),
  finding("machine-away", "a server that stays down", async (world) => {
    const { sandbox, towline, cluster } = world;
    await start(world, "5s");
    await cluster.server.kill();
    return {
      sees: { actionable: true, fix: "towline doctor", evidence: saying("mini is cut off") },
      async mend() {
        await cluster.server.start();
        sandbox.open("go");
      },
      after: isDone(towline),
    };
  }),
  finding("late-work", "work that is left on a lost machine", async (world) => {
    const { sandbox, towline, cluster } = world;
    const mini = await start(world, "5s");
    mini.proxy.cut();
    await cluster.join("rack");
    await found(towline, "late-work");
    sandbox.open("go");
    await Promise.all(["a", "b"].map((id) => towline.reaches(id, "delivered")));
    return {
      sees: { actionable: false, fix: null, machine: "mini", tasks: ["p/a", "p/b"] },
      async after() {
        mini.proxy.heal();
        await until(async () => (await findings(towline)).every(({ kind }) => kind !== "late-work"), 250);
      },
    };
  }),
];
