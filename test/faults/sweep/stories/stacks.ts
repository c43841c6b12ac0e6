import { expect } from "vitest";
import type { Story } from "../story.ts";

const JOINED = ["a", "b", { id: "c", needs: ["a", "b"] }];

export const STACKS: Story[] = [
  {
    name: "a stack is joined, restacked and landed",
    scenes: [
      { crashes: ["restack.join"], play: (world) => world.do("run", world.plan({ tasks: JOINED })) },
      {
        crashes: ["restack.branch", "release.launch", "release.copy", "release.update", "deliver.branch"],
        async play(world) {
          await world.leaveFile("c", "idea");
          await world.send("a");
          await world.settle();
        },
      },
      {
        crashes: ["restack.adopt", "mirror.keep"],
        async play(world) {
          const { repo } = world;
          const byHand = repo.git("commit-tree", "towline/p/b^{tree}", "-p", "towline/p/b", "-m", "By hand");
          repo.git("update-ref", "refs/heads/towline/p/b", byHand);
          await world.wake();
          expect(repo.git("log", "--format=%H", "towline/p/c")).toContain(byHand);
        },
      },
      {
        crashes: ["mirror.base", "verify.combined", "land.move", "land.pin"],
        async play(world) {
          world.checkout.commit("meanwhile");
          await world.do("land", "p", "--squash");
          await world.settle();
          expect(
            world.repo
              .git("log", "--format=%s", "main")
              .match(/^Do \w/gm)
              ?.sort(),
          ).toEqual(["Do a", "Do b", "Do c"]);
        },
      },
    ],
    ending: { statuses: { a: "landed", b: "landed", c: "landed" }, turns: { a: 2, b: 1, c: 1 }, landings: 1 },
  },
  {
    name: "a conflict in a join is resolved",
    scenes: [
      {
        crashes: ["restack.begin-merge", "restack.commit-merge", "restack.keep-join"],
        async play(world) {
          const run = world.agent("echo $TOWLINE_TASK > same");
          await world.do("run", world.plan({ run, tasks: JOINED }));
          expect(world.repo.git("log", "--patch", "-m", "towline/p/c")).not.toContain("<<<<<<<");
        },
      },
    ],
    ending: { statuses: { a: "delivered", b: "delivered", c: "delivered" }, turns: { a: 1, b: 1, c: 2 } },
  },
];
