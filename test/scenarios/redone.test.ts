import { execFileSync } from "node:child_process";
import { expect, test } from "../support/scenario.ts";

test("a task that has not started is built on what its needs are now, not on their old conflict", async ({
  repo,
  towline,
}) => {
  const run = "[ $TOWLINE_ATTEMPT = 1 ] && echo $TOWLINE_TASK > same || touch apart";
  const { fix } = await towline.runStuck(
    repo.plan({ run, tasks: ["a", "b", { id: "c", needs: ["a", "b"], run: "touch c" }] }),
  );
  await towline.ok("task", "retry", "b", "--fresh");
  await towline.reaches("b", "delivered");
  await towline.paste(fix);

  expect((await towline.reaches("c", "delivered")).attempts).toMatchObject([{ kind: "work" }]);
  expect(repo.files("towline/p/c")).toEqual(["README.md", "apart", "c", "same"]);
});

test("a task that is built on a need's earlier work says so, until it is done again", async ({ repo, towline }) => {
  await towline.run(repo.plan({ run: "touch $TOWLINE_TASK$TOWLINE_ATTEMPT", tasks: ["a", { id: "b", needs: ["a"] }] }));
  await towline.ok("task", "retry", "a", "--fresh");
  const plan = await towline.settled();

  expect(plan.tasks[1].reason).toBe("it is built on earlier work of a");
  await towline.paste(plan.fix);
  expect((await towline.settled()).fix).toBeNull();
  expect(repo.files("towline/p/b")).toEqual(["README.md", "a2", "b2"]);
});

test("a delivered branch that was deleted comes back unless it was merged, and one that was moved is reported", async ({
  repo,
  towline,
}) => {
  const file = repo.plan({ tasks: ["merged", "deleted", "moved"] });
  await towline.run(file);
  repo.git("merge", "towline/p/merged");
  repo.git("branch", "-D", "towline/p/merged", "towline/p/deleted");
  repo.git("branch", "--force", "towline/p/moved", "main");
  const { stdout } = await towline.exec("run", file);

  expect(repo.branches()).toEqual(["towline/p/deleted", "towline/p/moved"]);
  expect(stdout).toContain("towline/p/moved is not at the delivered commit");
});

test("a task is not accepted past a commit that was made by hand in its worktree", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.runStuck(repo.plan({ repairs: 0, checks: ["test -f mended"], tasks: ["a"] }));
  const options = { cwd: (await towline.task("a")).worktree, env: sandbox.env };
  execFileSync("/bin/sh", ["-c", "touch mended; git add mended; git commit -m Mend"], options);
  const { code, error } = await towline.json("task", "accept", "a");

  expect(code).toBe(1);
  await towline.paste(error.fix);
  expect((await towline.reaches("a", "delivered")).verdict).toBe("verified");
});
