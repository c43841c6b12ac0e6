import { rmSync } from "node:fs";
import { expect, kindsOf, test } from "../support/scenario.ts";
import { allGone, waitsAtGate } from "./hostile.ts";

const remove = (path: string) => rmSync(path, { recursive: true });

test.for(["", "/.git"])("the worktree%s is deleted under its agent", async (part, { sandbox, repo, towline }) => {
  const stuck = towline.runStuck(repo.plan({ run: waitsAtGate(sandbox), tasks: ["a"] }));
  await sandbox.logged("started");
  const { worktree } = await towline.task("a");
  remove(worktree + part);
  sandbox.open("go");

  const [task] = (await stuck).tasks;
  expect(task).toMatchObject({ status: "blocked", reason: expect.stringContaining(worktree) });
  await towline.paste(task.fix);
  await towline.reaches("a", "delivered");
  expect(repo.show("towline/p/a", "a.tries")).toBe("2");
});

test("a check's worktree is deleted under it: the check runs again, and the agent is not blamed", async ({
  sandbox,
  repo,
  towline,
}) => {
  const checks = [`${sandbox.log("checking", "$PWD")}; ${sandbox.gate("go")}; test -f a.txt`];
  const run = towline.run(repo.plan({ tasks: [{ id: "a", checks }] }));
  remove((await sandbox.logged("checking"))[0]);
  sandbox.open("go");
  await run;

  expect(kindsOf(await towline.task("a"))).toEqual(["work"]);
});

test("all worktrees are deleted between turns: a follow-up builds on the commits, and archiving works", async ({
  sandbox,
  repo,
  towline,
}) => {
  sandbox.open("go");
  await towline.run(repo.plan({ run: waitsAtGate(sandbox), checks: ["true"], tasks: ["a", "b"] }));
  await allGone(sandbox);
  remove(sandbox.path("home/worktrees"));
  await towline.ok("send", "a", "Once more");
  await towline.settled();

  expect(repo.show("towline/p/a", "a.tries")).toBe("1\n2");
  await towline.ok("land", "p");
  await towline.ok("archive", "p", "--landed");
});
