import { describe } from "vitest";
import { expect, test, until } from "../support/forge/scenario.ts";
import { kindsOf, statuses } from "../support/scenario.ts";
import { becomes, CHAIN, GREEN, pullOf, wake } from "./support.ts";

const COUNTS = 'echo "$TOWLINE_ATTEMPT" > "$TOWLINE_TASK.txt"';
const red = (log: string) => ({ outcome: "failed", log }) as const;
const refused = (words: string) => ({ code: 1, error: { message: expect.stringContaining(words) } });

describe.concurrent("what land refuses on a forge", () => {
  test("tasks that fail together, beside one that is blocked", async ({ forge, towline, repo }) => {
    const checks = ["! test -f a.txt -a -f b.txt"];
    await towline.runStuck(repo.plan({ checks, repairs: 0, tasks: ["a", "b", { id: "c", run: "false" }] }), "--pr");

    expect(await towline.json("land")).toMatchObject({ code: 1, error: { fix: "towline task retry p/b" } });
    expect(forge.writes).not.toContain("merge");
  });

  test("a task that fails on the base as that is now", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ checks: ["! test -f a.txt -a -f theirs.txt"], tasks: ["a"] }), "--pr");
    await forge.commitTo("main", { "theirs.txt": "" });

    expect(await towline.json("land")).toMatchObject(refused("theirs.txt"));
    expect(forge.writes).not.toContain("merge");
  });

  test("work that a message causes after it was given", async ({ forge, towline, repo }) => {
    await forge.require(["build"]);
    await towline.run(repo.plan({ run: COUNTS, tasks: ["a"] }), "--pr", "--detach");
    await towline.reaches("a", "delivered");
    const landing = towline.json("land");
    await until(async () => (await towline.ok("plan", "show")).landing);

    await towline.ok("send", "a", "Try something else");
    expect(await landing).toMatchObject(refused("withdrawn"));
    forge.ci(() => ({ build: { outcome: "passed" } }));
    expect(await towline.settled()).toMatchObject({ landing: false, tasks: [{ status: "delivered" }] });
  });

  test("a comment that the user has not seen, and then a duplicate", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    await towline.ok("controller", "stop");
    await forge.review(1, "maintainer", "a.txt", "Do not merge this");
    expect(await towline.json("land")).toMatchObject(refused("1 review comment"));

    await forge.commitTo("other", { "other.txt": "" });
    await forge.openPull({ headBranch: "towline/p/a", base: "other", title: "Twin", body: "" });
    expect(await towline.json("land")).toMatchObject(refused("several pull requests"));
    expect(forge.writes).not.toContain("merge");
  });

  test("a head with no check in a repository that has workflows, until it is accepted", async ({
    forge,
    towline,
    repo,
  }) => {
    await forge.commitTo("main", { ".github/workflows/ci.yml": "on: push" });
    await towline.run(repo.plan({ ciTimeout: "1s", tasks: ["a"] }), "--pr");

    const { error } = await towline.json("land");
    expect(error.message).toContain("no check has run");
    await towline.paste(error.fix);
    await towline.ok("land");
  });

  test("a check that is red on the base, which is accepted once for all later heads", async ({
    forge,
    towline,
    repo,
  }) => {
    await forge.setCheck(await forge.tip("main"), "audit", "failed", "Error: old");
    forge.ci(() => ({ audit: red("Error: old") }));
    const stuck = await towline.runStuck(repo.plan({ tasks: CHAIN }), "--pr");
    expect(await towline.json("land")).toMatchObject({ code: 1, error: { fix: stuck.fix } });

    for (const { fix } of stuck.tasks) await towline.paste(fix);
    await towline.ok("land", "--squash");
    expect(kindsOf(await towline.task("b"))).toEqual(["work"]);
  });

  test("a way of merging that the repository forbids", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    forge.hub.trap(
      "pulls/merge",
      { status: 405, body: { message: "Merge commits are not allowed on this repository." } },
      1,
    );

    const { error } = await towline.json("land");
    expect(error).toMatchObject({ message: expect.not.stringContaining("{"), fix: "towline land p --squash" });
    await towline.paste(error.fix);
  });

  test("work that was reverted, which is done anew", async ({ forge, towline, repo }) => {
    await forge.commitTo("main", { "a.txt": "old\n" });
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    await towline.ok("land");
    await forge.commitTo("main", { "a.txt": "old\n" });

    await towline.paste((await towline.json("land")).error.fix);
    await towline.paste((await towline.settled()).fix);
    await towline.settled();
    await towline.ok("land");
    expect(await forge.show("main", "a.txt")).not.toBe("old");
  });
});

describe.concurrent("merges by hand", () => {
  test("one that comes before its repair has begun lands, with no agent", async ({ forge, towline, repo }) => {
    const { tasks } = await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await towline.ok("plan", "stop");
    await forge.setCheck(tasks[0].head, "test", "failed", "Error: flaky");
    await towline.reaches("a", "ready");
    await forge.mergeByHand(1, "squash");

    expect(statuses(await wake(towline))).toEqual({ a: "landed", b: "delivered" });
    expect(kindsOf(await towline.task("a"))).toEqual(["work"]);
  });

  test("one with another's commit lands once that is adopted", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await towline.ok("controller", "stop");
    await forge.commitTo("towline/p/a", { "a.txt": "suggested\n" });
    await forge.mergeByHand(1, "squash");
    await wake(towline);
    expect(await towline.json("task", "retry", "a")).toMatchObject(refused("--pr new"));

    await towline.paste((await towline.ok("delivery", "diff", "a")).next);
    await towline.reaches("a", "landed");
    await towline.settled();
    expect(await forge.pullFiles(2)).toEqual(["b.txt"]);
  });

  test("one into the branch that only shows a join blocks its task", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: ["a", "b", { id: "c", needs: ["a", "b"] }] }), "--pr");
    await forge.mergeByHand(3, "squash");

    const stuck = await wake(towline);
    expect(statuses(stuck).c).toBe("blocked");
    await towline.paste(stuck.fix);
    expect(await towline.settled()).toMatchObject({ done: true, tasks: [{}, {}, { pullRequest: { number: 4 } }] });
  });

  test("a pull request that a person reopens goes on, and a mistyped number changes nothing", async ({
    forge,
    towline,
    repo,
  }) => {
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    await forge.editPull(1, { state: "closed" });
    expect(statuses(await wake(towline))).toEqual({ a: "blocked" });
    await forge.editPull(1, { state: "open" });
    await wake(towline);

    expect(await towline.json("task", "retry", "a", "--pr", "99")).toMatchObject({ code: 2 });
    expect(await towline.settled()).toMatchObject({ done: true, tasks: [{ pullRequest: { number: 1 } }] });
    expect((await towline.ok("task", "cancel", "a")).message).toContain("Still open on the forge: #1");
  });

  test("an adopted commit that fails its checks is not called verified", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ checks: ["! test -f bad"], repairs: 0, tasks: ["a"] }), "--pr");
    await forge.commitTo("towline/p/a", { bad: "echo hidden\n\0" });
    await wake(towline);
    const { next, rest } = await towline.ok("delivery", "diff", "a");
    expect((await towline.paste(rest)).output).toContain("echo hidden");

    await towline.paste(next);
    await towline.settled();
    expect(await towline.json("delivery", "verify", "a")).toMatchObject(refused("has not been verified"));
  });

  test("a refused retarget and a log that will not come hold up no other task", async ({ forge, towline, repo }) => {
    forge.ci(GREEN);
    await towline.run(repo.plan({ run: COUNTS, tasks: [...CHAIN, "c"] }), "--pr");
    forge.hub.trap("pulls/update", { status: 422, body: { message: "Validation Failed", documentation_url: "" } }, 2);
    forge.hub.trap("actions/download-job-logs-for-workflow-run", { status: 500, body: { message: "Error" } }, 50);
    await forge.mergeByHand((await pullOf(forge, "a")).number, "squash");
    await forge.setCheck((await pullOf(forge, "c")).head, "lint", "failed", "Error: unused");

    await becomes(towline, "c", (task) => kindsOf(task).includes("repair"));
  });
});
