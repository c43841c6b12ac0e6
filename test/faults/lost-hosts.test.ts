import { existsSync } from "node:fs";
import { MAX_INTERRUPTIONS } from "../../src/core/decide.ts";
import { expect, test } from "../support/scenario.ts";

test("work whose host keeps dying is not repeated for ever", async ({ sandbox, repo, towline }) => {
  const teardown = `${sandbox.log("torn")}; [ -e ${sandbox.path("signals/mended.open")} ] || kill -KILL $PPID`;
  await towline.run(repo.plan({ teardown, tasks: ["a"] }));
  const { worktree } = await towline.task("a");

  const { error } = await towline.json("archive", "p", "--abandon");
  expect(error.message).toContain("its host ended early");
  expect([sandbox.lines("torn").length, existsSync(worktree)]).toEqual([MAX_INTERRUPTIONS + 1, true]);

  sandbox.open("mended");
  await towline.ok("archive", "p", "--abandon");
  expect(existsSync(worktree)).toBe(false);
});
