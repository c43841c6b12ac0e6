import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "../support/scenario.ts";
import { leaveLock, waitsAtGate } from "./hostile.ts";

const mirrorOf = (sandbox) => sandbox.path("home/mirrors", readdirSync(sandbox.path("home/mirrors"))[0]);

test("the locks that an agent's killed git leaves in its worktree stop neither the commit nor a save", async ({
  repo,
  towline,
}) => {
  const locks = ["index", "HEAD", "ORIG_HEAD", "refs/heads/towline/p/a", "refs/towline/snapshot"];
  const run = `touch a.txt; mkdir -p .git/refs/towline; touch ${locks.map((name) => `.git/${name}.lock`).join(" ")}`;
  await towline.run(repo.plan({ repairs: 0, run, tasks: ["a"] }));
  const { worktree } = await towline.task("a");
  await towline.ok("archive", "p", "--abandon");

  expect([repo.files("towline/p/a"), existsSync(worktree)]).toEqual([["README.md", "a.txt"], false]);
});

test.for(["the mirror", "the user's repository"])(
  "a lock in %s blocks the task, until the fix removes it",
  async (place, { sandbox, repo, towline }) => {
    const stuck = towline.runStuck(repo.plan({ run: waitsAtGate(sandbox), tasks: ["a"] }));
    await sandbox.logged("started");
    const lock = leaveLock(
      sandbox,
      place === "the mirror"
        ? `${mirrorOf(sandbox)}/refs/towline/attempts/p/a/1.lock`
        : `${repo.root}/.git/refs/heads/towline/p/a.lock`,
    );
    sandbox.open("go");

    const [task] = (await stuck).tasks;
    expect([task.reason, existsSync(lock)]).toEqual([expect.stringContaining(`git's lock ${lock}`), true]);
    await towline.paste(task.fix);
    await towline.reaches("a", "delivered");
    expect(repo.show("towline/p/a", "a.tries")).toBe("1");
  },
);

test("a lock in the mirror stops a new plan, and one on the user's index a landing", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  const lock = leaveLock(sandbox, `${mirrorOf(sandbox)}/refs/towline/bases/${repo.commit({ next: "" })}.lock`);
  const plan = await towline.runStuck(repo.plan({ tasks: ["b"] }, "q"));
  expect(plan.reason).toContain(`git's lock ${lock}`);
  await towline.paste(plan.fix);
  await towline.reaches("b", "delivered");

  const index = leaveLock(sandbox, `${repo.root}/.git/index.lock`);
  const { error } = await towline.json("land", "q");
  expect(error.message).toContain(`git's lock ${index}`);
  await towline.paste(error.fix);
  expect(repo.files("main")).toEqual(["README.md", "b.txt", "next"]);
});
