import { expect } from "vitest";
import { WRITES_OWN_FILE } from "../../support/repo.ts";
import { kill } from "../../support/sandbox.ts";
import { finding, findings, isDone, saying, type World } from "../case.ts";

const FIX = "towline task reconcile p/a --reset";

/** Task a holds db until the signal `go`. */
async function holding({ sandbox, repo, towline }: World, reset: string, others: string[] = []) {
  const run = `${sandbox.log("started", "$$")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  await towline.run(
    repo.plan({ resource: "db", resources: { db: { reset } }, run, tasks: ["a", ...others] }),
    "--detach",
  );
  await sandbox.logged("started");
}

const failsUntilMended = ({ sandbox }: World) =>
  `test -e ${sandbox.path("signals/mended.open")} && ${sandbox.log("reset", "$TOWLINE_RESOURCE")}`;

const finishes = (world: World) => () => {
  world.sandbox.open("go");
  return isDone(world.towline)();
};

export const RESOURCES = [
  finding("reset-owed", "while its holder runs", async (world) => {
    await holding(world, "true");
    return { sees: { actionable: false, fix: null, subject: "p/a" }, after: finishes(world) };
  }),
  finding("reset-owed", "while its holder runs with no controller", async (world) => {
    await holding(world, "true");
    await world.towline.ok("controller", "stop");
    return { sees: { actionable: false, fix: null, waiting: saying("still runs") }, besides: ["unwatched"] };
  }),
  finding("resource-wait", "names the holder, and is no available work", async (world) => {
    await holding(world, "true", ["b", "c"]);
    return {
      sees: { actionable: false, fix: null, tasks: ["p/b", "p/c"], evidence: saying("db, which p/a holds") },
      after: async () => {
        expect((await findings(world.towline)).filter(({ section }) => section === "available")).toEqual([]);
        await finishes(world)();
      },
    };
  }),
  finding("reset-stuck", "that has failed", async (world) => {
    world.sandbox.open("go");
    await holding(world, failsUntilMended(world));
    return { sees: { actionable: true, fix: FIX, evidence: saying("exited with 1") }, after: isDone(world.towline) };
  }),
  finding("reset-stuck", "of a plan that is archived", async (world) => {
    const { sandbox, towline } = world;
    await holding(world, failsUntilMended(world));
    await towline.ok("plan", "cancel", "p");
    await towline.ok("archive", "p", "--force");
    return {
      sees: { actionable: true, fix: FIX },
      after: async () => {
        expect([sandbox.lines("reset"), (await towline.settled()).status]).toEqual([["db"], "archived"]);
      },
    };
  }),
  finding("reset-stuck", "whose holder has died with no controller", async (world) => {
    const { sandbox, towline } = world;
    await holding(world, sandbox.log("reset"));
    await towline.ok("controller", "stop");
    await kill(...towline.hostPids());
    for (const { pid } of sandbox.processes()) await kill(pid).catch(() => {});
    return {
      sees: { actionable: true, fix: FIX, evidence: saying("no controller") },
      besides: ["unwatched"],
      after: async () => {
        expect(sandbox.lines("reset")).toHaveLength(1);
        await finishes(world)();
      },
    };
  }),
  finding("reset-stuck", "whose plan's environment is lost", async (world) => {
    const { sandbox, repo, towline } = world;
    await holding(world, sandbox.log("reset"));
    await towline.ok("controller", "stop");
    await kill(...towline.hostPids());
    await towline.run(repo.plan({ tasks: ["b"] }, "q"));
    return {
      sees: { actionable: true, fix: FIX },
      besides: ["unwatched"],
      after: async () => {
        expect(sandbox.lines("reset")).toHaveLength(1);
        await finishes(world)();
      },
    };
  }),
];
