import { readdirSync, readFileSync } from "node:fs";
import { expect, statuses, test } from "../../support/scenario.ts";

const WRITES_ATTEMPT = 'echo "$TOWLINE_ATTEMPT" > a.txt';

test("a branch or folder that this home did not make blocks its task, until the fix is pasted", async ({
  sandbox,
  repo,
  towline,
}) => {
  for (const name of ["towline/p/same", "towline/p/below/x"]) repo.git("branch", name);
  const file = sandbox.write("home/worktrees/p/folder/mine.txt", "mine");
  const plan = await towline.runStuck(repo.plan({ tasks: ["same", "below", "folder", "free"] }));

  expect(statuses(plan)).toEqual({ same: "blocked", below: "blocked", folder: "blocked", free: "delivered" });
  const stuck = plan.tasks.slice(0, 3);
  for (const { reason } of stuck) expect(reason).toContain("this home did not make it");
  const main = repo.git("rev-parse", "main");
  expect(repo.git("rev-parse", "towline/p/same", "towline/p/below/x")).toBe(`${main}\n${main}`);

  for (const { fix } of stuck) await towline.paste(fix);
  expect(Object.values(statuses(await towline.settled()))).toEqual(Array(4).fill("delivered"));
  expect(repo.git("branch", "--list", "towline-*", "--points-at=main").split("\n")).toHaveLength(2);
  expect(readdirSync(sandbox.path("home/worktrees/p/folder"))).toEqual(["mine.txt"]);
  expect(readFileSync(file, "utf8")).toBe("mine");
  expect((await towline.task("folder")).warnings).toEqual([]);
});

test.for(["towline", "towline/p"])("a branch named %s blocks the plan's branches", async (name, { repo, towline }) => {
  repo.git("switch", "--create", name);
  const mine = repo.commit({ "mine.txt": "mine" });
  const [task] = (await towline.runStuck(repo.plan({ tasks: ["a"] }))).tasks;

  expect(task.reason).toBe(`the branch ${name} exists, and this home did not make it`);
  await towline.paste(task.fix);
  expect(statuses(await towline.settled())).toEqual({ a: "delivered" });
  expect(repo.git("rev-parse", "HEAD")).toBe(mine);
});

test("a delivered branch is not moved while it is checked out, or once the user has committed to it", async ({
  repo,
  towline,
}) => {
  const [first] = (await towline.run(repo.plan({ run: WRITES_ATTEMPT, tasks: ["a"] }))).tasks;
  repo.git("switch", "towline/p/a");
  const before = repo.fingerprint();
  await towline.ok("task", "retry", "a", "--fresh");
  const [second] = (await towline.settled()).tasks;

  expect(second).toMatchObject({ status: "delivered", reason: expect.stringContaining("checked out") });
  expect(repo.git("rev-parse", "towline/p/a")).toBe(first.head);
  expect(repo.fingerprint()).toEqual(before);

  repo.git("switch", "main");
  await towline.paste(second.fix);
  expect((await towline.settled()).tasks[0].fix).toBeNull();
  expect(repo.git("rev-parse", "towline/p/a")).toBe(second.head);
  expect(repo.git("for-each-ref", `--contains=${first.head}`, "refs/towline")).not.toBe("");

  repo.git("switch", "towline/p/a");
  const mine = repo.commit({ "mine.txt": "mine" });
  repo.git("switch", "main");
  await towline.ok("task", "retry", "a", "--fresh");
  const third = await towline.reaches("a", "blocked");

  expect(third.reason).toContain("has commits that Towline did not put there");
  expect(repo.git("rev-parse", "towline/p/a")).toBe(mine);
  await towline.paste(third.fix);
  expect(statuses(await towline.settled())).toEqual({ a: "delivered" });
  expect(repo.git("show", "towline/p/a:a.txt")).toBe("3");
  expect(repo.git("branch", "--contains", mine)).toContain("towline-p-a-");
});
