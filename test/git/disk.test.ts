import { existsSync, readdirSync } from "node:fs";
import { expect, statuses, test, until } from "../support/scenario.ts";

test("a low disk pauses dispatch, with a fix", async ({ repo, towline }) => {
  const plan = await towline.runStuck(repo.plan({ minFreeDisk: "900PB", tasks: ["a"] }));
  expect([statuses(plan), plan.reason]).toEqual([{ a: "ready" }, expect.stringContaining("the disk is low")]);

  await towline.ok("run", repo.plan({ minFreeDisk: "1MB", tasks: ["a"] }), "--detach");
  await towline.paste(plan.fix);
  expect((await towline.settled()).done).toBe(true);
});

test("old logs and spare check worktrees expire, each by its plan's setting", async ({ sandbox, repo, towline }) => {
  const stuck = { repairs: 0, run: "echo said; touch a", tasks: [{ id: "a", checks: ["false"] }] };
  await towline.runStuck(repo.plan(stuck, "kept"));
  await towline.runStuck(repo.plan({ ...stuck, keepLogs: "1ms", keepSpareWorktrees: "1ms" }));
  await until(async () => (await towline.ok("task", "logs", "p/a")).logs.length === 0, 100);
  await until(() => readdirSync(sandbox.path("home/checks")).length === 1);

  expect(readdirSync(sandbox.path("home/checks"))).toEqual([expect.stringMatching(/^kept_/)]);
  expect((await towline.exec("task", "logs", "kept/a")).stdout).toContain("said");
  expect((await towline.exec("task", "logs", "p/a")).stderr).toContain("older than `keepLogs`");
  await towline.ok("task", "retry", "p/a");
  expect(existsSync((await towline.reaches("p/a", "blocked")).worktree)).toBe(true);
});

test("a landed task's worktree is kept while it holds uncommitted work", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  const { worktree } = await towline.task("a");
  sandbox.write(`${worktree}/idea`, "");

  expect((await towline.ok("land", "p")).warnings).toEqual([expect.stringContaining("has uncommitted work in idea")]);
  expect(existsSync(`${worktree}/idea`)).toBe(true);
});
