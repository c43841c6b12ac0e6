import { expect } from "vitest";
import { heldBack, subscribe } from "../../real/support/installed.ts";
import { never } from "../../support/model-server.ts";
import { finding, found, isDone, saying, type World } from "../case.ts";

const WORKS = { run: "touch $TOWLINE_TASK.txt" };
const park = (input: object) => [{ mcp: "park", input }];

/** Leaves Claude Code as the only agent that is installed. */
function withoutCodex({ sandbox }: World) {
  const [own, pinned, ...rest] = sandbox.env.PATH.split(":");
  sandbox.program("claude", `exec ${pinned}/claude "$@"`);
  sandbox.env.PATH = [own, ...rest.filter((folder) => folder === "/usr/bin" || folder === "/bin")].join(":");
}

async function parkedOnB({ repo, server, towline }: World) {
  server.script({ task: "a", attempt: 1 }, park({ task: "b", awaits: "its schema" }));
  server.script({ task: "a", attempt: 2 }, [WORKS]);
  server.script({ task: "b" }, [never]);
  await towline.run(repo.plan({ agent: "claude", tasks: ["a", "b"] }), "--detach", "--yes");
}

export const AGENTS = [
  finding("parked", "until another task is delivered", async (world) => {
    await parkedOnB(world);
    return { sees: { actionable: false, fix: null, evidence: saying("It awaits b (its schema)") } };
  }),
  finding("parked-in-vain", "on a task that is then cancelled", async (world) => {
    await parkedOnB(world);
    await found(world.towline, "parked");
    await world.towline.ok("task", "cancel", "b");
    return {
      sees: { actionable: true, fix: "towline task retry p/a", evidence: saying("which is cancelled") },
      after: isDone(world.towline),
    };
  }),
  finding(
    "parked-for-you",
    "with why Towline ended a process that exited with 0",
    async ({ sandbox, repo, server, towline }) => {
      const command = sandbox.program("lingers", `trap "exit 0" TERM; claude "$@"; ${sandbox.gate("never")}`);
      server.script({ attempt: 1 }, park({ awaits: "access to staging" }));
      server.script({ attempt: 2 }, [WORKS]);
      await towline.runStuck(
        repo.plan({ agent: "slow", agents: { slow: { kind: "claude", command } }, tasks: ["a"] }),
        "--yes",
      );
      const evidence =
        "It awaits access to staging. Towline ended its process, which exited with 0: parked and lingering.";
      return { sees: { actionable: true, fix: "towline task retry p/a", evidence }, after: isDone(towline) };
    },
  ),
  finding(
    "provider-waiting",
    "a usage limit that resumes by itself, with one row for its tasks",
    async ({ sandbox, repo, server, towline }) => {
      subscribe(sandbox);
      server.script({}, [{ fail: "limit" }]);
      await towline.run(repo.plan({ agent: "claude", maxParallel: 1, tasks: ["a", "b"] }), "--detach", "--yes");
      return {
        sees: {
          actionable: false,
          fix: null,
          tasks: ["p/a", "p/b"],
          evidence: saying("Class: limit"),
          waiting: saying("tried again by itself at"),
        },
      };
    },
  ),
  finding("provider-waiting", "a transient failure, in the provider's words", async ({ repo, server, towline }) => {
    server.script({}, [{ fail: "overload" }]);
    await towline.run(repo.plan({ agent: "codex", tasks: ["a"] }), "--detach", "--yes");
    return {
      sees: {
        actionable: false,
        fix: null,
        evidence: expect.stringMatching(/provider failed \(.+\); retry \d of 5 is at .* Class: transient/),
      },
    };
  }),
  finding("provider-stopped", "rejected credentials, where no other agent is installed", async (world) => {
    const { repo, server, towline } = world;
    withoutCodex(world);
    server.script({}, [{ fail: "credentials" }]);
    await towline.runStuck(repo.plan({ agent: "claude", maxParallel: 1, tasks: ["a", "b"] }), "--yes");
    const sees = {
      actionable: true,
      fix: "towline plan start p",
      tasks: ["p/a", "p/b"],
      evidence: saying("Class: credentials"),
    };
    return { sees, mend: () => server.script({}, [WORKS]), after: isDone(towline) };
  }),
  ...(["limit", "credentials", "model"] as const).map((fail) =>
    finding(
      "stranded",
      `after a failure of ${fail}, and relaunched on another agent`,
      async ({ sandbox, repo, server, towline }) => {
        subscribe(sandbox);
        server.script({}, [{ fail }]);
        await towline.runStuck(
          repo.plan({ agent: "claude", resume: "manual", maxParallel: 1, tasks: ["a", "b"] }),
          "--yes",
        );
        const fix = "towline task retry p/a --agent codex --yes && towline task retry p/b --agent codex --yes";
        const after = async () => {
          await isDone(towline)();
          expect((await towline.task("b")).attempts).toMatchObject([{ agent: "codex" }]);
        };
        return {
          sees: { actionable: true, fix, evidence: saying("codex would run here for the first time") },
          mend: () => server.script({}, [WORKS]),
          after,
        };
      },
    ),
  ),
  finding("account", "with its windows", async ({ sandbox, repo, server, towline }) => {
    subscribe(sandbox);
    const limits = { fiveHours: { usedPercent: 40, resetsAt: Date.now() + 3_600_000 } };
    server.script({}, [
      { ...WORKS, limits },
      { say: "Done.", limits },
    ]);
    await towline.run(repo.plan({ agent: "claude", tasks: ["a"] }), "--yes");
    return { sees: { actionable: false, fix: null, evidence: saying("5 hours: 40% used, reset at") } };
  }),
  ...["claude", "codex"].flatMap((agent) => [
    finding("idle", `${agent}, whose model does not answer`, async ({ repo, server, towline }) => {
      server.script({ attempt: 1 }, [{ run: "true" }, never]);
      server.script({ attempt: 2 }, [WORKS]);
      await towline.run(repo.plan({ agent, thresholds: { idle: "2s" }, tasks: ["a"] }), "--detach", "--yes");
      await server.requested({ step: 1 });
      return { sees: { actionable: true, agent, fix: saying("--interrupt") }, after: isDone(towline) };
    }),
    finding("looping", `${agent}, which is steered out of it`, async ({ repo, server, towline }) => {
      const isTold = ({ history }) => history.some(({ text }) => text.includes("Try another way"));
      const isWorkDone = ({ history }) => history.some(({ from, text }) => from === "tool" && text.includes("worked"));
      const step = (request) =>
        isWorkDone(request) ? { say: "Done." } : { run: isTold(request) ? "touch a.txt; echo worked" : "sleep 0.5" };
      server.script({}, Array(500).fill(step));
      await towline.run(repo.plan({ agent, thresholds: { repeats: 3 }, tasks: ["a"] }), "--detach", "--yes");
      const after = async () => {
        await isDone(towline)();
        expect((await towline.task("a")).attempts).toHaveLength(1);
      };
      return { sees: { actionable: true, fix: saying("--steer") }, after };
    }),
    finding("mail-held", `for ${agent}, which a wake steers`, async ({ repo, server, towline }) => {
      const held = heldBack(WORKS);
      server.script({}, [held.step]);
      await towline.run(repo.plan({ agent, thresholds: { mail: "1ms" }, tasks: ["a"] }), "--detach", "--yes");
      await server.requested({});
      await towline.ok("send", "a", "Hello", "--id", "m1");
      const after = async () => {
        await isDone(towline)();
        expect(await towline.ok("message", "show", "m1")).toMatchObject({ state: "delivered", via: "steer" });
      };
      return {
        sees: { actionable: false, fix: "towline session wake p/a" },
        mend: () => void found(towline, "mail-sending").then(held.release),
        after,
      };
    }),
  ]),
];
