import { describe } from "vitest";
import { expect, test, until } from "../support/forge/scenario.ts";
import { secondaryLimit } from "../support/github/stand-in.ts";
import { kindsOf, statuses, WRITES_OWN_FILE } from "../support/scenario.ts";
import { becomes, CHAIN, GREEN, pullOf, wake } from "./support.ts";

const COUNTS = 'echo "$TOWLINE_ATTEMPT" > "$TOWLINE_TASK.txt"';
const red = (log: string) => ({ outcome: "failed", log }) as const;

describe.concurrent("checks on the forge", () => {
  test("all failures on one head make one repair, with the telling part of each log", async ({
    forge,
    towline,
    repo,
    sandbox,
  }) => {
    const noise = "2026-01-01T00:00:00.0000000Z compiling\n".repeat(5000);
    forge.ci(async ({ read }) =>
      (await read("a.txt")) === "1"
        ? {
            lint: red(`${noise}Error: unused name\n${noise}`),
            test: red("AssertionError: 1 is not 2"),
            docs: { outcome: "cancelled" },
          }
        : {},
    );

    await towline.run(repo.plan({ run: `cat > ${sandbox.path("packet")}; ${COUNTS}`, tasks: ["a"] }), "--pr");

    expect(kindsOf(await towline.task("a"))).toEqual(["work", "repair"]);
    expect(sandbox.read("packet")).toMatch(/Error: unused name.*1 is not 2/s);
    expect(sandbox.read("packet").length).toBeLessThan(5000);
    expect(await forge.pulls()).toHaveLength(1);
    expect(forge.writes).not.toContain("rerun");
  });

  test("a result for an earlier head counts for nothing", async ({ forge, towline, repo }) => {
    const { tasks } = await towline.run(repo.plan({ run: COUNTS, ciTimeout: "1s", tasks: ["a"] }), "--pr");
    await towline.ok("send", "a", "Once more");
    await towline.settled();
    forge.hosted.pull(1).staleRollup = tasks[0].head;
    await forge.setCheck(tasks[0].head, "test", "failed", "Error");

    expect((await wake(towline)).tasks).toMatchObject([{ status: "delivered", pullRequest: { checks: "missing" } }]);
    expect(kindsOf(await towline.task("a"))).toEqual(["work", "work"]);
  });

  test("a required check that never starts has a deadline, and unreadable is not passed", async ({
    forge,
    towline,
    repo,
  }) => {
    await forge.require(["build"]);
    const stuck = await towline.runStuck(repo.plan({ ciTimeout: "1s", tasks: ["a"] }), "--pr");
    expect(stuck.tasks).toMatchObject([
      {
        status: "delivered",
        pullRequest: { checks: "overdue" },
        reason: expect.stringContaining("build did not start"),
      },
    ]);
    expect(await towline.json("land")).toMatchObject({
      code: 1,
      error: { message: expect.stringContaining("not green") },
    });

    await forge.setCheck(stuck.tasks[0].head, "build", "passed");
    await towline.paste(stuck.fix);
    expect(await towline.settled()).toMatchObject({ done: true, tasks: [{ pullRequest: { checks: "passed" } }] });

    forge.hub.showsChecks = false;
    expect((await wake(towline)).tasks).toMatchObject([{ pullRequest: { checks: "unreadable" } }]);
    expect(await towline.json("land")).toMatchObject({ code: 1 });
    expect(forge.writes).not.toContain("merge");
  });

  test.for([
    ["passes then", { outcome: "cancelled" }, { outcome: "passed" }, "passed"],
    [
      "is lost again",
      red("##[error]The runner has received a shutdown signal."),
      red("No space left on device"),
      "stopped",
    ],
  ] as const)(
    "a check that was cut off is run again once, and %s",
    async ([, first, second, checks], { forge, towline, repo }) => {
      let runs = 0;
      forge.ci(() => ({ test: runs++ === 0 ? first : second }));
      forge.dropReply("rerun");

      const { data } = await towline.json("run", repo.plan({ tasks: ["a"] }), "--pr");

      expect(data).toMatchObject({
        done: checks === "passed",
        tasks: [{ status: "delivered", pullRequest: { checks } }],
      });
      await wake(towline);
      expect([runs, kindsOf(await towline.task("a"))]).toEqual([2, ["work"]]);
    },
  );

  test("a check that is red on the base is reported, and the task follows when the base is mended", async ({
    forge,
    towline,
    repo,
  }) => {
    await forge.setCheck(await forge.tip("main"), "test", "failed", "Error: broken");
    forge.ci(async ({ read }) => ({
      test: (await read("mended")) === undefined ? red("Error: broken") : { outcome: "passed" },
    }));

    const stuck = await towline.runStuck(repo.plan({ tasks: CHAIN }), "--pr");
    expect(stuck.tasks.map(({ reason }) => reason)).toEqual([
      expect.stringContaining("fails on main too"),
      expect.stringContaining("fails on a too"),
    ]);

    await forge.setCheck(await forge.commitTo("main", { mended: "" }), "test", "passed");
    await becomes(towline, "b", ({ pullRequest }) => pullRequest.checks === "passed");
    for (const id of ["a", "b"]) expect(kindsOf(await towline.task(id))).toEqual(["work"]);
  });

  test("the same failure twice stops the repairs and the descendants, and the rest goes on", async ({
    forge,
    towline,
    repo,
    sandbox,
  }) => {
    forge.ci(({ pull }) =>
      pull.headBranch.endsWith("/a") ? { test: red(`Error: still wrong after ${Date.now()} ms`) } : {},
    );
    const slow = { id: "b", needs: ["a"], run: `${sandbox.gate("go")}; ${WRITES_OWN_FILE}` };
    await towline.run(
      repo.plan({ run: COUNTS, repairs: 5, tasks: ["a", slow, { id: "c", needs: ["b"] }, "d"] }),
      "--pr",
      "--detach",
    );
    const blocked = await towline.reaches("a", "blocked");
    sandbox.open("go");

    expect(statuses(await towline.settled())).toEqual({ a: "blocked", b: "waiting", c: "waiting", d: "delivered" });
    expect([kindsOf(blocked), blocked.reason]).toEqual([
      ["work", "repair"],
      expect.stringContaining("in the same way again"),
    ]);

    await towline.ok("task", "accept", "a");
    expect(await towline.settled()).toMatchObject({
      done: true,
      tasks: [{ pullRequest: { checks: "accepted" } }, {}, {}, {}],
    });
  });

  test("checks that flap use up the repairs, and a retry grants more", async ({ forge, towline, repo }) => {
    forge.ci(GREEN);
    await towline.run(repo.plan({ run: COUNTS, repairs: 1, tasks: ["a"] }), "--pr");
    const flap = async (log: string) => {
      await forge.setCheck((await pullOf(forge, "a")).head, "ci", "failed", log);
      return wake(towline);
    };
    expect((await flap("Error: one thing")).done).toBe(true);
    const stuck = await flap("Error: another");
    expect(stuck.tasks).toMatchObject([{ status: "blocked", reason: expect.stringContaining("after 1 repair") }]);

    await forge.setCheck(stuck.tasks[0].head, "ci", "passed");
    await towline.reaches("a", "delivered");
    await towline.paste((await flap("Error: a third")).fix);
    expect((await towline.settled()).done).toBe(true);
    expect(kindsOf(await towline.task("a"))).toEqual(["work", "repair", "repair"]);
  });

  test("a conflict with the base is reported, and a retry resolves it", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    await forge.commitTo("main", { "a.txt": "theirs\n" });
    const { fix } = await becomes(towline, "a", ({ reason }) => reason.includes("conflicts with main"));
    await towline.paste(fix);
    expect((await towline.settled()).done).toBe(true);
    expect(kindsOf(await towline.task("a"))).toEqual(["work", "resolve"]);
  });

  test.for(["auto", "off"])("reviews: %s", async (reviews, { forge, towline, repo }) => {
    await towline.run(repo.plan({ run: COUNTS, reviews, tasks: ["a"] }), "--pr");
    await forge.review(1, "maintainer", "a.txt", "Count on");
    forge.dropReply("reply");
    await wake(towline);

    expect(await towline.task("a")).toMatchObject({ fix: null, attempts: { length: reviews === "auto" ? 2 : 1 } });
    const replies = forge.hosted.pull(1).threads[0].comments.slice(1);
    expect(replies).toMatchObject(reviews === "auto" ? [{ body: expect.stringContaining("Automated reply") }] : []);
  });

  test("a rate limit is waited out", async ({ forge, towline, repo }) => {
    forge.hub.trap("pulls/create", secondaryLimit(2));
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    expect(forge.hub.requests.filter((name) => name === "pulls/create")).toHaveLength(2);
  });

  test("the controller exits once no pull request is open", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    expect(await towline.controllerPid()).not.toBeNull();
    await forge.mergeByHand(1, "merge");
    await until(async () => (await towline.controllerPid()) === null, 500);
    expect((await towline.ok("plan", "show")).status).toBe("completed");
  });
});

describe.concurrent("landing on the forge", () => {
  test("it enters the merge queue, and follows it to a drop and to the end", async ({ forge, towline, repo }) => {
    forge.hosted.hasMergeQueue = true;
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    const queued = (number: number) => until(() => forge.hosted.pull(number).isQueued);
    forge.dropReply("enqueue");

    const first = towline.json("land");
    await queued(1);
    Object.assign(forge.hosted.pull(1), { isQueued: false, queueRemoval: "failed_checks" });
    expect(await first).toMatchObject({
      code: 1,
      error: { message: expect.stringContaining("dropped out of the merge queue (failed_checks)") },
    });

    const second = towline.ok("land");
    for (const number of [1, 2]) {
      await queued(number);
      forge.hosted.advanceQueue();
    }
    expect((await second).status).toBe("completed");
    expect(forge.writes).not.toContain("merge");
  });

  test("it merges nothing that is not at the verified head", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await towline.ok("controller", "stop");
    await forge.commitTo("towline/p/b", { "theirs.txt": "" });
    expect((await towline.ok("land", "--dry-run")).bases[0].tasks).toMatchObject([
      { pullRequest: 1 },
      { pullRequest: 2 },
    ]);

    const { code, error } = await towline.json("land");

    expect([code, error.message, error.fix]).toEqual([
      1,
      expect.stringContaining("Only a landed"),
      "towline delivery diff p/b",
    ]);
    expect((await forge.pulls()).map(({ state }) => state)).toEqual(["merged", "open"]);
  });

  test("tasks that fail together are not merged", async ({ forge, towline, repo }) => {
    await towline.runStuck(repo.plan({ checks: ["! test -f a.txt -a -f b.txt"], tasks: ["a", "b"] }), "--pr");
    expect(await towline.json("land")).toMatchObject({
      code: 1,
      error: { message: expect.stringContaining("fail together") },
    });
    expect(forge.writes).not.toContain("mark-ready");
  });

  test("a stack that is merged from the top down lands whole", async ({ forge, towline, repo }) => {
    forge.hosted.deletesMergedBranches = true;
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await towline.ok("controller", "stop");
    for (const number of [2, 1]) await forge.mergeByHand(number, "squash");

    await towline.ok("archive", "p", "--landed");
  });

  test("a child that cannot be reopened is told how to go on", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await towline.ok("controller", "stop");
    await forge.mergeByHand(1, "squash", { deleteBranch: true });
    await forge.commitTo("towline/p/b", { "theirs.txt": "" }, { from: "main" });

    const stuck = await wake(towline);
    expect(stuck.tasks[1]).toMatchObject({ status: "blocked", fix: "towline task retry p/b --pr new" });
    await towline.paste(stuck.fix);
    await towline.settled();
    expect(await pullOf(forge, "b-2")).toMatchObject({ state: "open", base: "main" });
  });
});
