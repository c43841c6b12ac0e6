import { describe } from "vitest";
import { expect, statuses, until } from "../support/scenario.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { heldBack, subscribe, test } from "./support/installed.ts";

const WORKS = { run: "touch $TOWLINE_TASK.txt" };
const HOUR = 3_600_000;
const OTHER_MODELS = { claude: "claude-haiku-4-5-20251001", codex: "gpt-5" };

describe.each(AGENT_KINDS)("%s", (agent) => {
  /** With no repair to spare, so that a failure which used one would block. */
  const planOf = (repo, tasks, rest = {}, name = "p") => repo.plan({ agent, repairs: 0, tasks, ...rest }, name);

  test("is retried in the same session after a throttle, a 5xx, an overload and a dropped stream", async ({
    repo,
    server,
    towline,
  }) => {
    const failures = ["throttle", "server", "overload", "reset"];
    for (const fail of failures) server.script({ task: fail, attempt: 1 }, [WORKS, { fail }]);
    await towline.run(planOf(repo, failures, { maxParallel: 4 }), "--yes");

    for (const task of failures) {
      const { attempts } = await towline.task(task);
      expect(attempts, task).toMatchObject([
        { outcome: "errored" },
        { outcome: "finished", kind: "work", session: attempts[0].session },
      ]);
      expect((await server.requested({ task, attempt: 2 })).packet).toMatch(
        /Look at what is already done.*grants nothing new/s,
      );
      expect(await towline.ok("session", "retry", "show", task)).toMatchObject({ state: "none", count: 0 });
    }
  });

  test("is retried while its connection is refused, and the retries can be dropped and disabled", async ({
    repo,
    server,
    towline,
  }) => {
    const retries = () => towline.ok("session", "retry", "show", "a");
    const held = heldBack({ fail: "server" });
    server.script({}, [held.step]);
    await server.refuse();
    await towline.run(planOf(repo, ["a"]), "--yes", "--detach");
    await until(() => retries().then(({ state, count }) => state === "waiting" && count > 1), 100);
    const { error } = await towline.json("task", "retry", "a");
    expect(error.message).toMatch(/automatic retry waiting, for \d\d:\d\d/);
    await towline.paste(error.fix);
    await server.accept();

    await towline.paste((await towline.task("a")).fix);
    await server.requested({});
    await towline.ok("session", "retry", "disable", "a");
    expect((await towline.task("a")).status).toBe("working");
    held.release();
    expect((await towline.settled()).tasks[0].reason).toContain("automatic retries are disabled");
    await towline.ok("session", "retry", "enable", "a");
    const { tasks, fix } = await towline.settled();
    expect(tasks[0].status).toBe("blocked");
    server.script({}, [WORKS]);
    await towline.paste(fix);
    expect((await towline.settled()).done).toBe(true);
  });

  test("at a usage limit, closes only that model's pool, until a retry tries it anyway", async ({
    sandbox,
    repo,
    server,
    towline,
  }) => {
    subscribe(sandbox);
    server.script({}, [WORKS]);
    server.script({ task: "a", attempt: 1 }, [{ fail: "limit" }]);
    const agents = { small: { kind: agent, model: OTHER_MODELS[agent] } };
    const tasks = ["a", "b", { id: "other", agent: "small" }];
    const run = towline.run(planOf(repo, tasks, { agents, maxParallel: 1, usageCeiling: 100 }), "--yes");
    await server.requested({ task: "other" });
    await towline.reaches("other", "delivered");

    expect(server.requests.filter(({ task }) => task !== "other")).toMatchObject([{ task: "a" }]);
    expect(await towline.task("b")).toMatchObject({
      status: "waiting",
      reason: expect.stringContaining("usage limit"),
    });
    expect((await towline.ok("usage")).accounts).toMatchObject([{ closed: [expect.stringContaining("usage limit")] }]);
    await towline.ok("task", "retry", "a");
    await run;
  });

  test("at a usage limit, resumes by itself at the reset time", async ({ sandbox, repo, server, towline }) => {
    subscribe(sandbox);
    let resetsAt = 0;
    const limit = () => {
      resetsAt = Math.ceil(Date.now() / 1000 + 8) * 1000;
      return { fail: "limit", resetsAt };
    };
    server.script({ attempt: 1 }, [WORKS, limit]);
    await towline.run(planOf(repo, ["a"]), "--yes");

    expect((await towline.task("a")).attempts[1].startedAt).toBeGreaterThanOrEqual(resetsAt);
  });

  test("at a usage limit with `resume: manual`, waits for the user", async ({ sandbox, repo, server, towline }) => {
    subscribe(sandbox);
    server.script({ attempt: 1 }, [WORKS, { fail: "limit" }]);
    const plan = await towline.runStuck(planOf(repo, ["a"], { resume: "manual" }), "--yes");

    expect(plan.tasks[0].reason).toContain("`resume` is manual");
    await towline.paste(plan.fix);
    expect((await towline.settled()).done).toBe(true);
  });

  test.for([
    ["credentials", "were rejected"],
    ["credit", "has no credit"],
    ["model", "has no model"],
  ])(
    "on a failure of %s, is not retried, and one command resumes every plan's tasks",
    async ([fail, words], { repo, server, towline }) => {
      server.script({}, [{ fail }]);
      const plan = await towline.runStuck(planOf(repo, ["a", "b"], { maxParallel: 1 }), "--yes");
      const other = await towline.runStuck(planOf(repo, ["c"], {}, "q"));

      expect([...plan.tasks, ...other.tasks]).toMatchObject(
        Array(3).fill({ status: "blocked", reason: expect.stringContaining(words) }),
      );
      expect(new Set(server.requests.map(({ task, attempt }) => task + attempt))).toEqual(new Set(["a1"]));
      server.script({}, [WORKS]);
      await towline.paste(plan.fix);
      expect([(await towline.settled("p")).done, (await towline.settled("q")).done]).toEqual([true, true]);
    },
  );

  test("has its account closed by three unclassified failures in a row", async ({ repo, server, towline }) => {
    server.script({}, [{ fail: "odd" }]);
    const plan = await towline.runStuck(planOf(repo, ["a", "b", "c", "d"], { maxParallel: 1 }), "--yes");

    expect(plan.tasks[3].reason).toContain("failed three times in a row");
    expect(new Set(server.requests.map(({ task }) => task))).toEqual(new Set(["a", "b", "c"]));
    server.script({}, [WORKS]);
    await towline.paste(plan.tasks[3].fix);
    expect((await towline.settled()).done).toBe(true);
  });

  test("after a context overflow, goes on in a new session with a hand-over", async ({ repo, server, towline }) => {
    // With more of a conversation, Claude Code would compact it and go on by itself.
    server.script({ attempt: 1 }, [{ fail: "overflow" }]);
    server.script({ attempt: 2 }, [WORKS]);
    await towline.run(planOf(repo, [{ id: "a", goal: "The whole goal" }]), "--yes");
    const { packet, history } = await server.requested({ attempt: 2 });

    expect(packet).toMatch(/The whole goal.*You are taking over/s);
    expect(history.filter(({ from }) => from !== "user")).toEqual([]);
    expect((await towline.ok("session", "list")).sessions.map(({ state }) => state)).toEqual(["idle", "replaced"]);
    expect(repo.files("towline/p/a")).toContain("a.txt");
  });

  test("starts no new task once a window is 80% used, and shows the window", async ({
    sandbox,
    repo,
    server,
    towline,
  }) => {
    subscribe(sandbox);
    const limits = { fiveHours: { usedPercent: 85, resetsAt: Date.now() + HOUR } };
    server.script({}, [
      { ...WORKS, limits },
      { say: "Done.", limits },
    ]);
    const tasks = ["a", { id: "b", needs: ["a"] }];
    await towline.run(planOf(repo, tasks), "--yes", "--detach");
    await until(async () => (await towline.task("b")).reason?.includes("has used 85%"), 200);

    expect((await towline.ok("usage")).accounts).toMatchObject([{ windows: [{ name: "5 hours", usedPercent: 85 }] }]);
    expect(server.requests.filter(({ task }) => task === "b")).toEqual([]);
    await towline.paste((await towline.task("b")).fix);
    expect(statuses(await towline.settled())).toEqual({ a: "delivered", b: "delivered" });
  });

  test("is interrupted when its account begins to charge for extra usage, until the user agrees", async ({
    sandbox,
    repo,
    server,
    towline,
  }) => {
    subscribe(sandbox);
    const limits = { fiveHours: { usedPercent: 100, resetsAt: Date.now() + HOUR }, extraUsage: "in-use" };
    server.script({ attempt: 1 }, [{ run: "touch a.txt; sleep 600", limits }, heldBack({ say: "Never" }).step]);
    server.script({ attempt: 2 }, [
      { ...WORKS, limits },
      { say: "Done.", limits },
    ]);
    const plan = await towline.runStuck(planOf(repo, ["a"], { resume: "manual" }), "--yes");

    expect(plan.fix).toBe("towline plan start p --extra-usage");
    await towline.paste(plan.fix);
    expect((await towline.settled()).done).toBe(true);
  });
});
