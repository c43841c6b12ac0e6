import { expect } from "vitest";
import { shellWord } from "../../../../src/core/text.ts";
import { CRASH_FOLDER } from "../../../../src/system/crash-points.ts";
import { until } from "../../../support/sandbox.ts";
import type { Story } from "../story.ts";

const APPROVAL = JSON.stringify({
  verdict: "approve",
  summary: "Read it.",
  criteria: [{ number: 1, met: true, evidence: "It is there" }],
  changes: [],
});

/** From dispatch to verification. No task loses its host so often that it is blocked for it. */
export const WORK: Story[] = [
  {
    name: "a task is dispatched, reviewed and delivered",
    scenes: [
      {
        crashes: [
          "mirror.sync",
          "dispatch.launch",
          "commit.collect",
          "verify.launch",
          "verify.review",
          "deliver.branch",
          "deliver.combined",
          "verify.combined",
          "host.dismiss",
          "send.notify",
        ],
        async play(world) {
          const { sandbox } = world;
          const plan = world.plan({
            agents: { critic: { kind: "command", command: `${sandbox.log("reviews")}; echo ${shellWord(APPROVAL)}` } },
            reviewer: "critic",
            finalChecks: ["true"],
            notify: sandbox.log("notices", "$(cat)"),
            tasks: ["a"],
          });
          await world.do("run", plan);
          expect(sandbox.lines("reviews")).toEqual(["a"]);
          // One may come twice, and is then the same.
          expect([...new Set(sandbox.lines("notices"))]).toEqual([expect.stringContaining("plan-ended")]);
        },
      },
      { crashes: ["deliver.view"], play: (world) => world.do("plan", "open", "p") },
    ],
    ending: { statuses: { a: "delivered" }, turns: { a: 1 } },
  },
  {
    name: "a host prepares a worktree, runs a turn, commits and checks",
    scenes: [
      {
        crashes: ["worktree.create", "worktree.checkout", "dispatch.turn", "host.end-lost", "job.check", "job.smoke"],
        play: (world) => world.do("run", world.plan({ tasks: [{ id: "a", smoke: "true" }] })),
      },
      {
        crashes: ["dispatch.launch", "job.commit", "commit.work"],
        play: (world) => world.send("a").then(() => world.settle()),
      },
      { crashes: ["dispatch.turn"], play: (world) => world.send("a").then(() => world.settle()) },
    ],
    ending: { statuses: { a: "delivered" }, turns: { a: 3 } },
  },
  {
    name: "a worktree is made ahead, and does not fit",
    scenes: [
      {
        crashes: ["dispatch.prepare", "worktree.discard"],
        async play(world) {
          const { sandbox } = world;
          const waitFor = (folder: string, name: string) =>
            `until ls ${shellWord(sandbox.path("home", folder))}/${name} >/dev/null 2>&1; do sleep 0.05; done`;
          const tasks = [
            { id: "a", run: world.agent(waitFor(CRASH_FOLDER, "dispatch.prepare.*.hit")) },
            { id: "b", needs: ["a"], run: world.agent(`${waitFor("worktrees/p", "c")}; echo deps > .gitignore`) },
            { id: "c", needs: ["b"] },
          ];
          await world.do("run", world.plan({ setup: "true", setupAhead: true, tasks }));
        },
      },
    ],
    ending: { statuses: { a: "delivered", b: "delivered", c: "delivered" }, turns: { a: 1, b: 1, c: 1 } },
  },
  {
    name: "a running worker's work is drafted, and its task is cancelled",
    scenes: [
      {
        crashes: ["commit.draft"],
        async play(world) {
          const commits = `git add --all; git commit --quiet --message $turn; ${world.sandbox.log("committed")}`;
          const run = world.agent(`${commits}; ${world.sandbox.gate("never")}`);
          await world.do("run", world.plan({ maxParallel: 2, tasks: [{ id: "a", run }, "b"] }), "--detach");
          await world.sandbox.logged("committed", 2);
          await world.towline.reaches("b", "delivered");
        },
      },
      {
        crashes: ["host.stop"],
        async play(world) {
          await world.leaveFile("a", "idea");
          await world.do("task", "cancel", "a");
          await world.settle();
        },
      },
    ],
    ending: { statuses: { a: "cancelled", b: "delivered" }, turns: { b: 1 } },
  },
  {
    name: "a resource is reset between its users",
    scenes: [
      {
        crashes: ["reset.launch", "job.reset"],
        async play(world) {
          const { sandbox } = world;
          const run = world.agent(sandbox.log("order", "use"));
          const resources = { db: { reset: sandbox.log("order", "reset") } };
          const tasks = ["a", "b"].map((id) => ({ id, resource: "db" }));
          await world.do("run", world.plan({ run, resources, tasks }));
          await until(() => sandbox.lines("order").at(-1) === "reset");
          expect(sandbox.lines("order").join(" ")).toMatch(/^use( reset)+ use( reset)+$/);
        },
      },
    ],
    ending: { statuses: { a: "delivered", b: "delivered" }, turns: { a: 1, b: 1 } },
  },
];
