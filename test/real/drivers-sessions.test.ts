import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { never } from "../support/model-server.ts";
import { until } from "../support/sandbox.ts";
import { AGENT_KINDS, SETTINGS_FILES } from "./support/agents.ts";
import { driverRig, TOOLS, textsIn } from "./support/driver-rig.ts";

describe.each(AGENT_KINDS)("%s", (kind) => {
  test("a turn is told in the transcript", async () => {
    const { server, start } = await driverRig(kind);
    server.script({}, [{ run: "echo hello | tee note.txt" }, { run: "exit 3" }, { say: "Wrote the note." }]);

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(host.activities).toEqual([expect.stringContaining(": echo hello | tee"), expect.stringContaining("exit 3")]);
    expect(host.text).toMatch(/^> \w+: echo hello \| tee note.txt\n {2}hello\n> .*\)\nWrote the note.\n$/s);
    expect(host.sessions).toHaveLength(1);
  });

  test("a session can be resumed from the moment it is reported", async () => {
    const { server, start } = await driverRig(kind);
    server.script({ attempt: 1 }, [{ run: "true" }, never]);
    const first = start();
    first.host.onSession = () => first.host.kill("SIGKILL");

    expect(await first.result).toMatchObject({ outcome: "died" });
    expect(await start({ after: first.host }).result).toMatchObject({ outcome: "finished" });
    expect(textsIn(await server.requested({ attempt: 2 }))).toContain(first.packet);
  });

  test("a resumed session still has its tool server", async () => {
    const { server, start } = await driverRig(kind);
    server.script({ attempt: 2 }, [{ mcp: "shout", input: { text: "again" } }]);
    const first = start({ tools: TOOLS });
    await first.result;

    await start({ after: first.host, tools: TOOLS }).result;

    expect(textsIn(await server.requested({ attempt: 2, step: 1 }))).toContain("AGAIN");
  });

  test("the user's settings are used, and are byte-identical afterwards", async () => {
    const { server, home, worktree, start } = await driverRig(kind);
    const settings = () => readFileSync(join(home, SETTINGS_FILES[kind]));
    const before = settings();
    server.script({}, [{ run: "echo $FROM_USER_SETTINGS >> seen" }]);

    const first = start({ model: "some-model", tools: TOOLS, network: true });
    await first.result;
    const second = start({ after: first.host, model: "some-model", permissions: "ask" });
    second.host.answer = async () => true;
    await second.result;

    expect(readFileSync(join(worktree, "seen"), "utf8")).toBe("yes\nyes\n");
    expect(settings()).toEqual(before);
  });

  test("a model is asked for only when one is set, and its usage bears its name", async () => {
    const { server, start } = await driverRig(kind);

    const set = start({ task: "set", model: "some-model" });
    await Promise.all([set.result, start({ task: "unset" }).result]);

    expect((await server.requested({ task: "set" })).model).toBe("some-model");
    expect((await server.requested({ task: "unset" })).model).toMatch(/^(claude|gpt)-/);
    expect([...new Set(set.host.deltas.map(({ model }) => model))]).toEqual(["some-model"]);
  });
});

test("claude: a command cannot be sent to the background, whose end would start a turn that nobody asked for", async () => {
  const { server, start } = await driverRig("claude");
  server.script({}, [{ tool: "Bash", input: { command: "touch ran", run_in_background: true } }]);

  expect(await start().result).toMatchObject({ outcome: "finished" });
  expect(server.requests.map(({ step }) => step)).toEqual([0, 1]);
  expect(textsIn(server.requests[1])).not.toMatch(/running in background/i);
});

test("codex: a session that another process holds is not replaced", async () => {
  const { server, start } = await driverRig("codex");
  server.script({ attempt: 1 }, [never]);
  const holder = start();
  await until(() => holder.host.sessions.length > 0);

  const { result } = start({ after: holder.host });

  expect(await result).toMatchObject({ outcome: "errored", message: expect.stringContaining("active writer") });
});

test("codex: a tool server that cannot start does not cost the session", async () => {
  const { start } = await driverRig("codex");
  const first = start();
  await first.result;

  const { result } = start({ after: first.host, tools: { ...TOOLS, command: "/bin/false" } });

  expect(await result).toMatchObject({ outcome: "errored", message: expect.stringContaining("towline") });
});
