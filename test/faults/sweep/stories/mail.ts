import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { shellWord } from "../../../../src/core/text.ts";
import { kill, until } from "../../../support/sandbox.ts";
import type { Story } from "../story.ts";

const AGENT = fileURLToPath(new URL("../fixtures/steerable-agent.mjs", import.meta.url));

export const MAIL: Story[] = [
  {
    name: "a session is permitted, steered, interrupted and read back",
    scenes: [
      {
        crashes: ["verify.baseline"],
        async play(world) {
          const { sandbox } = world;
          const command = sandbox.program(
            "steerable",
            `exec node ${shellWord(AGENT)} ${shellWord(sandbox.path("signals"))}`,
          );
          const settings = { agent: "mine", agents: { mine: { kind: "acp", command } }, review: false };
          await world.do("run", world.plan({ ...settings, permissions: "ask", tasks: ["a"] }), "--detach", "--yes");
          await world.crashes.struck();
          // There may be no host yet to start the next controller.
          await world.settle();
        },
      },
      {
        crashes: ["send.permit"],
        async play(world) {
          const { sandbox, towline } = world;
          const { id } = await until(async () => (await towline.ok("question", "list")).questions[0], 200);
          await world.do("answer", String(id), "allow");
          expect(await sandbox.logged("permits")).toEqual(["allow_once"]);
        },
      },
      {
        crashes: ["send.steer"],
        play: (world) => world.send("a", "--steer").then(() => world.sandbox.logged("heard")),
      },
      {
        crashes: ["send.interrupt"],
        play: (world) => world.send("a", "--interrupt").then(() => world.sandbox.logged("started", 2)),
      },
      {
        crashes: ["host.end-lost", "send.read-back"],
        async play(world) {
          const { sandbox, towline } = world;
          // A steer has no receipt before its turn ends.
          await world.send("a", "--steer");
          await sandbox.logged("heard", 3);
          await kill(...towline.hostPids());
          await Promise.all([world.settle(), sandbox.logged("started", 3).then(() => sandbox.open("done"))]);
        },
      },
    ],
    ending: { statuses: { a: "delivered" }, turns: { a: 1 } },
  },
  {
    name: "a command is started with mail in its packet, while no controller runs",
    scenes: [
      {
        crashes: [],
        async play(world) {
          const { sandbox } = world;
          const setup = `[ "$TOWLINE_TASK" != b ] || [ -z "$TOWLINE_ATTEMPT" ] || { ${sandbox.log("setup")}; ${sandbox.gate("b")}; }`;
          const tasks = [
            { id: "a", run: world.agent(sandbox.gate("a")) },
            { id: "b", needs: ["a"] },
          ];
          await world.do("run", world.plan({ setup, tasks }), "--detach");
          await world.send("b");
          sandbox.open("a");
          await sandbox.logged("setup");
          await world.do("controller", "stop");
        },
      },
      {
        crashes: ["host.spawn"],
        async play(world) {
          world.sandbox.open("b");
          await until(() => world.sandbox.processes().length === 0);
          await world.wake();
        },
      },
    ],
    ending: { statuses: { a: "delivered", b: "delivered" }, turns: { a: 1, b: 1 } },
  },
];
