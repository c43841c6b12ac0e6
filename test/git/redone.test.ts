import { execFileSync } from "node:child_process";
import { expect, test } from "../support/scenario.ts";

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
