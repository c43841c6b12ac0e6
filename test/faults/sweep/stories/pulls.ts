import { expect } from "vitest";
import { addTracker, pullOf } from "../../../pulls/support.ts";
import { until } from "../../../support/sandbox.ts";
import type { Scene, Story } from "../story.ts";

const CHAIN_IS_PUBLISHED: Scene = {
  crashes: [],
  play: (world) => world.do("run", world.plan({ tasks: ["a", { id: "b", needs: ["a"] }] }), "--pr"),
};

export const PULLS: Story[] = [
  {
    name: "issues get pull requests and notes, a review is answered, and all is merged",
    onForge: true,
    scenes: [
      {
        crashes: ["restack.fetch-base", "push.head", "pull-request.create", "note.issue", "note.board", "push.join"],
        async play(world) {
          const { forge } = world;
          await addTracker(forge, ["", "", "## Blocked by\n- #1\n- #2"]);
          const issues = forge.hosted.issues.slice(0, 3);
          const items = issues.map((content) => ({ content, status: "Todo" }));
          forge.hub.boards.push({ owner: "maintainer", number: 3, statuses: ["Todo", "In review"], items });
          const agents = { script: { kind: "command", command: world.agent() } };
          forge.settings({ agent: "script", agents, checks: [world.check], reviews: "auto" });
          const board = new URL("/users/maintainer/projects/3", forge.htmlUrl).href;
          await world.do("run", "--board", board, "--board-status", "In review");
          expect(items.map(({ status }) => status)).toEqual(Array(3).fill("In review"));
          expect(issues.map(({ comments }) => comments.length)).toEqual([1, 1, 1]);
        },
      },
      {
        crashes: ["push.head", "pull-request.describe", "note.issue", "pull-request.reply", "note.reply"],
        async play(world) {
          const { forge } = world;
          const pull = forge.hosted.pull((await pullOf(forge, "issue-3")).number);
          await forge.review(pull.number, "maintainer", "README.md", "Once more");
          await forge.review(pull.number, "maintainer", "", "And in general");
          await world.wake();
          // The answers come from the watch of a plan at rest, which only a command starts again.
          await world.crashes.struck(() => world.wake());
          await world.wake();
          expect([pull.threads[0]?.comments.length, pull.comments.length]).toEqual([2, 1]);
        },
      },
      {
        crashes: ["land.ready", "land.merge", "restack.fetch-base", "pull-request.retarget", "push.remove-join"],
        async play(world) {
          const { id } = await world.towline.ok("plan", "show");
          await world.do("land", id, "--squash");
          await world.settle();
          expect(await world.forge.log("main")).toHaveLength(4);
          expect((await world.forge.branches()).filter((name) => name.includes("-base-"))).toEqual([]);
        },
      },
    ],
    ending: {
      statuses: { "issue-1": "landed", "issue-2": "landed", "issue-3": "landed" },
      turns: { "issue-1": 1, "issue-2": 1, "issue-3": 2 },
      landings: 3,
    },
  },
  {
    name: "pull requests that were closed with a branch are reopened",
    onForge: true,
    scenes: [
      CHAIN_IS_PUBLISHED,
      {
        crashes: ["push.restore-head", "pull-request.reopen"],
        async play(world) {
          const { forge, towline } = world;
          forge.hosted.git("update-ref", "-d", "refs/heads/towline/p/b");
          forge.hosted.refresh();
          await towline.ok("plan", "start");
          await towline.reaches("b", "blocked");
          await world.do("task", "retry", "b");
          await world.settle();
        },
      },
      {
        crashes: ["push.restore-target", "pull-request.reopen-child", "pull-request.retarget", "push.remove-join"],
        async play(world) {
          const { forge } = world;
          await world.do("controller", "stop");
          await forge.mergeByHand(1, "squash", { deleteBranch: true });
          await world.wake();
          expect(await forge.pulls()).toMatchObject([{ state: "merged" }, { state: "open", base: "main" }]);
          expect(await forge.branches()).toEqual(["main", "towline/p/b"]);
        },
      },
    ],
    ending: { statuses: { a: "landed", b: "delivered" }, turns: { a: 1, b: 1 } },
  },
  {
    name: "a pull request that cannot be reopened is replaced",
    onForge: true,
    scenes: [
      CHAIN_IS_PUBLISHED,
      {
        crashes: ["push.remove-target"],
        async play(world) {
          const { forge, towline } = world;
          await world.do("controller", "stop");
          await forge.mergeByHand(1, "squash", { deleteBranch: true });
          await forge.commitTo("towline/p/b", { "theirs.txt": "" }, { from: "main" });
          await towline.ok("plan", "start");
          await towline.json("plan", "show", "--watch");
          await towline.paste((await towline.reaches("b", "blocked")).fix);
          await world.wake();
          expect(await forge.branches()).toEqual(["main", "towline/p/b", "towline/p/b-2"]);
        },
      },
    ],
    ending: { statuses: { a: "landed", b: "delivered" }, turns: { a: 1, b: 1 }, refusals: ["update-pull"] },
  },
  {
    name: "a check is run again, and the pull request goes through the merge queue",
    onForge: true,
    scenes: [
      {
        crashes: ["pull-request.rerun"],
        async play(world) {
          const { forge, crashes } = world;
          let runs = 0;
          forge.hosted.hasMergeQueue = true;
          forge.ci(() => ({ test: { outcome: runs++ === 0 ? "cancelled" : "passed" } }));
          // One that is on record is never asked for again, so a person does that where the crash came first.
          const byHand = async () => {
            await crashes.struck();
            if (crashes.boundary === "before") await forge.setCheck((await pullOf(forge, "a")).head, "test", "passed");
          };
          await Promise.all([world.do("run", world.plan({ tasks: ["a"] }), "--pr"), byHand()]);
          expect(runs).toBe(crashes.boundary === "before" ? 1 : 2);
        },
      },
      {
        crashes: ["land.enqueue"],
        async play(world) {
          const { hosted } = world.forge;
          const queue = until(() => hosted.pull(1).isQueued).then(async () => {
            await world.crashes.struck();
            hosted.advanceQueue();
          });
          await Promise.all([world.do("land", "p"), queue]);
        },
      },
    ],
    ending: { statuses: { a: "landed" }, turns: { a: 1 }, landings: 1 },
  },
];
