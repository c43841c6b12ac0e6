import { existsSync, readdirSync } from "node:fs";
import { expect } from "vitest";
import { until } from "../../../support/sandbox.ts";
import type { Story } from "../story.ts";

export const ARCHIVE: Story[] = [
  {
    name: "a worktree is set up, saved, torn down and archived",
    scenes: [
      {
        crashes: ["job.setup"],
        async play(world) {
          const tasks = ["a", { id: "b", needs: ["a"] }];
          await world.do("run", world.plan({ setup: "touch built", teardown: world.sandbox.log("torn"), tasks }));
          expect(world.repo.files("towline/p/b")).not.toContain("built");
        },
      },
      {
        crashes: ["release.launch", "release.snapshot", "commit.collect", "release.copy"],
        async play(world) {
          await world.leaveFile("b", "idea");
          await world.do("task", "cancel", "b");
          await world.settle();
        },
      },
      {
        crashes: ["release.launch", "job.teardown", "archive.remove"],
        async play(world) {
          const { worktree } = await world.towline.task("a");
          // The file that was left is in the way, and its fix stashes it.
          await world.towline.paste((await world.towline.json("archive", "p", "--abandon")).error.fix);
          await world.do("archive", "p", "--abandon");
          expect(existsSync(worktree)).toBe(false);
          expect(world.sandbox.lines("torn")).toEqual(expect.arrayContaining(["a", "b"]));
        },
      },
    ],
    ending: { statuses: { a: "archived", b: "archived" }, turns: { a: 1, b: 1 } },
  },
  {
    name: "old logs and a spare worktree expire",
    scenes: [
      {
        crashes: ["archive.logs", "archive.spare"],
        async play(world) {
          const { sandbox, towline } = world;
          // A plan that is stuck keeps its check worktree.
          const settings = { keepLogs: "1ms", keepSpareWorktrees: "1ms", repairs: 0 };
          await towline.runStuck(world.plan({ ...settings, tasks: ["a", { id: "b", needs: ["a"], run: "false" }] }));
          // Nothing waits for housekeeping, so it goes on with whichever controller comes next.
          await until(async () => {
            await towline.ok("controller", "start");
            return ["checks", "launches"].every((folder) => readdirSync(sandbox.path("home", folder)).length === 0);
          }, 500);
        },
      },
    ],
    ending: { statuses: { a: "delivered", b: "blocked" }, turns: { a: 1 } },
  },
];
