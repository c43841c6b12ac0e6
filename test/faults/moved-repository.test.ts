import { renameSync } from "node:fs";
import { expect, Repo, statuses, test } from "../support/scenario.ts";
import { allGone, waitsAtGate } from "./hostile.ts";

function move(sandbox, repo, towline) {
  const root = sandbox.path("new place");
  renameSync(repo.root, root);
  return { moved: new Repo(sandbox, root), there: towline.with({ cwd: root }) };
}

test("a plan is not run a second time in a repository that has moved", async ({ sandbox, repo, towline }) => {
  sandbox.open("go");
  const file = repo.plan({ run: waitsAtGate(sandbox), tasks: ["a"] });
  await towline.run(file);
  await allGone(sandbox);
  const { moved, there } = move(sandbox, repo, towline);

  const { error } = await there.json("run", file);
  expect(error).toMatchObject({ code: "moved", message: expect.stringContaining(`was at ${repo.root}`) });
  await there.with({ cwd: sandbox.root }).paste(error.fix);
  expect(await there.run(file)).toMatchObject({ id: "p" });
  await there.ok("land");
  expect([moved.show("main", "a.tries"), sandbox.lines("started").length]).toEqual(["1", 1]);
});

test.for([
  ["land", "p"],
  ["plan", "start", "p"],
])("`%s` names the move, and its fix follows it", async (command, { sandbox, repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  const { there } = move(sandbox, repo, towline);

  const { error } = await there.json(...command);
  expect(error.message).toContain(`no longer at ${repo.root}`);
  await there.paste(error.fix);
});

test("it moves under two agents: their work is kept, with its hooks run, and arrives in the new place", async ({
  sandbox,
  repo,
  towline,
}) => {
  repo.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${sandbox.log("hook")}\n` }, 0o755);
  const tasks = ["a", "b", { id: "c", needs: ["a"] }];
  const stuck = towline.runStuck(repo.plan({ run: waitsAtGate(sandbox), tasks }));
  await sandbox.logged("started", 2);
  const { moved, there } = move(sandbox, repo, towline);
  sandbox.open("go");

  const plan = await stuck;
  expect(statuses(plan)).toEqual({ a: "blocked", b: "blocked", c: "waiting" });
  expect(sandbox.lines("hook").sort()).toEqual(["a", "b"]);
  for (const { reason, fix } of plan.tasks.slice(0, 2)) {
    expect(reason).toContain(`no longer at ${repo.root}`);
    await there.paste(fix);
  }
  expect((await there.settled()).done).toBe(true);
  expect(moved.branches()).toEqual(["towline/p/a", "towline/p/b", "towline/p/c"]);
  expect(sandbox.lines("started")).toHaveLength(3);
});

test("a copy, or another repository, is not taken for one that has moved", async ({ sandbox, repo, towline }) => {
  repo.commit({ "own.txt": "" });
  await towline.run(repo.plan({ tasks: ["a"] }));
  repo.git("clone", ".", "../copy");
  const follow = (folder: string) =>
    towline.with({ cwd: sandbox.path(folder) }).json("init", "--moved-from", repo.root);
  expect((await follow("copy")).error.message).toContain("there is still a repository at");

  move(sandbox, repo, towline);
  const other = Repo.create(sandbox, "other");
  expect((await follow("other")).error.message).toContain("is not the repository that its plans build on");
  await towline.with({ cwd: other.root }).run(other.plan({ tasks: ["b"] }, "q"));

  // With no open plan, the old project stands in nobody's way.
  const inCopy = towline.with({ cwd: sandbox.path("copy") });
  await inCopy.ok("plan", "cancel", "p");
  await inCopy.run(repo.plan({ tasks: ["c"] }, "r"), "--dry-run");
});
