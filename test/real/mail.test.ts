import { join } from "node:path";
import { describe } from "vitest";
import { never } from "../support/model-server.ts";
import { expect, kill, until } from "../support/scenario.ts";
import { PINNED_BIN } from "./support/agents.ts";
import { heldBack, test } from "./support/installed.ts";

/** Each word that starts with "Say-" in the last request, in order. */
const heard = (server) => server.requests.at(-1).history.flatMap(({ text }) => text.match(/Say-\w+/g) ?? []);
const reachesState = (towline, id, state) =>
  until(async () => (await towline.ok("message", "show", id)).state === state, 100);
const isSleeping = (sandbox) => sandbox.processes().some(({ command }) => command === "sleep");

describe.each(["claude", "codex", "opencode"])("%s", (agent) => {
  test.for([false, true])(
    "gets queue, steer and interrupt once and in order (controller killed before each receipt: %s)",
    async (kills, { sandbox, repo, server, towline }) => {
      // The agent starts only while this gate is open, which keeps a packet between being sent and being received.
      sandbox.program(agent, `${sandbox.gate("start-$TOWLINE_ATTEMPT")}; exec ${join(PINNED_BIN, agent)} "$@"`);
      const letStart = async (attempt, id) => {
        await reachesState(towline, id, "sending");
        if (kills) await kill(await towline.controllerPid());
        sandbox.open(`start-${attempt}`);
      };
      const first = heldBack({ run: "touch first" });
      server.script({ attempt: 1 }, [{ run: "true" }, first.step]);
      server.script({ attempt: 2 }, [{ run: "touch second; sleep 600" }, never]);
      sandbox.open("start-1");
      await towline.run(repo.plan({ agent, repairs: 0, tasks: ["a"] }), "--yes", "--detach");
      await server.requested({ attempt: 1, step: 1 });

      await towline.ok("send", "a", "Say-queued", "--id", "queued");
      await towline.ok("send", "a", "Say-after");
      const [host] = towline.hostPids();
      if (kills) process.kill(host, "SIGSTOP");
      await towline.ok("send", "a", "Say-steered", "--id", "steered", "--steer");
      if (kills) {
        await reachesState(towline, "steered", "sending");
        await kill(await towline.controllerPid());
        process.kill(host, "SIGCONT");
      }
      await until(() => sandbox.journals().includes('"type":"sending","message":"steered"'));
      first.release();
      await letStart(2, "queued");
      await server.requested({ attempt: 2 });
      await until(() => isSleeping(sandbox));
      await towline.ok("send", "a", "Say-interrupted", "--id", "interrupted", "--interrupt");
      await letStart(3, "interrupted");
      const { attempts } = await towline.reaches("a", "delivered");

      expect(heard(server)).toEqual(["Say-steered", "Say-queued", "Say-after", "Say-interrupted"]);
      expect(
        server.requests
          .findLast(({ attempt }) => attempt === 1)
          .history.map(({ text }) => text)
          .join(),
      ).toContain("Say-steered");
      expect((await towline.ok("message", "list")).messages.map(({ state, via }) => `${state} ${via}`)).toEqual([
        "delivered packet",
        "delivered packet",
        "delivered steer",
        "delivered packet",
      ]);
      expect(attempts.map(({ outcome, session }) => [outcome, session])).toEqual(
        ["finished", "interrupted", "finished"].map((outcome) => [outcome, attempts[0].session]),
      );
      expect(repo.files("towline/p/a")).toEqual(["README.md", "first", "second"]);
      expect(isSleeping(sandbox)).toBe(false);
    },
  );

  test("has its session read back when its host dies before a receipt, and gets the steer once", async ({
    sandbox,
    repo,
    server,
    towline,
  }) => {
    server.script({ attempt: 1 }, [{ run: "true" }, never]);
    server.script({ attempt: 2 }, [{ run: "touch a" }]);
    await towline.run(repo.plan({ agent, tasks: ["a"] }), "--yes", "--detach");
    await server.requested({ attempt: 1, step: 1 });
    await towline.ok("send", "a", "Say-steered", "--id", "steered", "--steer");
    await until(() => sandbox.journals().includes('"type":"sending","message":"steered"'));
    await kill(...towline.hostPids());
    await towline.reaches("a", "delivered");

    expect(heard(server)).toEqual(["Say-steered"]);
    expect((await towline.ok("message", "show", "steered")).state).toBe("delivered");
  });
});

test("a message whose session cannot tell stays unknown and visible, and is not repeated", async ({
  sandbox,
  repo,
  server,
  towline,
}) => {
  server.script({ attempt: 1 }, [{ run: "true" }, never]);
  server.script({ attempt: 2 }, [{ run: "touch a" }]);
  await towline.run(repo.plan({ agent: "claude", tasks: ["a"] }), "--yes", "--detach");
  await server.requested({ attempt: 1, step: 1 });
  await towline.ok("send", "a", "Say-steered", "--steer");
  await until(() => sandbox.journals().includes('"type":"sending","message"'));
  await towline.ok("controller", "stop");
  await kill(...sandbox.processes().map(({ pid }) => pid));
  await towline.paste("rm -r ~/.claude/projects; towline controller start");
  await towline.reaches("a", "delivered");

  expect(heard(server)).toEqual([]);
  expect((await towline.ok("message", "list")).messages).toMatchObject([
    { state: "unknown", note: expect.stringContaining("cannot tell") },
  ]);
});

test("retry --agent hands a branch from Claude Code to Codex, with the history and what the user said", async ({
  repo,
  server,
  towline,
}) => {
  server.script({ attempt: 1 }, [{ run: "touch first" }, { say: "Half done." }]);
  server.script({ attempt: 2 }, [{ run: "touch second" }]);
  const file = repo.plan({ agent: "claude", repairs: 0, tasks: [{ id: "a", checks: ["test -f second"] }] });
  await towline.run(file, "--draft");
  await towline.ok("send", "a", "Say-early");
  await towline.runStuck(file, "--yes");
  await towline.paste((await towline.json("task", "retry", "a", "--agent", "codex")).error.fix);

  expect((await towline.reaches("a", "delivered")).attempts).toMatchObject([{ agent: "claude" }, { agent: "codex" }]);
  expect((await server.requested({ attempt: 2 })).packet).toMatch(/test -f second.*by claude.*Half done\..*Say-early/s);
  expect(repo.files("towline/p/a")).toEqual(["README.md", "first", "second"]);
});

test.for(["claude", "codex", "opencode"])(
  "task open starts the own interface of %s on the task's session",
  async (agent, { sandbox, repo, server, towline }) => {
    server.script({}, [{ run: "touch a" }]);
    await towline.run(repo.plan({ agent, tasks: ["a"] }), "--yes");
    const { worktree, attempts } = await towline.task("a");
    // The interface itself needs a person, so this one only notes how it was started.
    sandbox.program(agent, `${sandbox.log("opened", "$PWD $*")}; touch by-hand`);
    await towline.ok("task", "open", "a");
    await towline.settled();

    expect(sandbox.lines("opened")).toEqual([expect.stringMatching(`^${worktree} .*${attempts[0].session}`)]);
    expect(repo.files("towline/p/a")).toEqual(["README.md", "a", "by-hand"]);
  },
);
