import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type ModelRequest, never } from "../support/model-server.ts";
import { AGENT_KINDS, SETTINGS_FILES } from "./support/agents.ts";
import { driverRig } from "./support/driver-rig.ts";

const TIMEOUT = { timeout: 90_000 };

const textsIn = (request: ModelRequest) => request.history.map((entry) => entry.text).join("\n");

describe.each(AGENT_KINDS)("%s", TIMEOUT, (kind) => {
  test("a turn edits a file, and is told in the transcript", async () => {
    const { server, worktree, start } = await driverRig(kind);
    server.script({}, [{ run: "echo hello | tee note.txt" }, { run: "exit 3" }, { say: "Wrote the note." }]);

    const { host, result } = start();

    expect(await result).toEqual({ outcome: "finished", summary: "Wrote the note." });
    expect(readFileSync(join(worktree, "note.txt"), "utf8")).toBe("hello\n");
    expect(host.activities).toEqual([expect.stringContaining(": echo hello | tee"), expect.stringContaining("exit 3")]);
    expect(host.text).toMatch(/^> \w+: echo hello \| tee note.txt\n {2}hello\n> .*\)\nWrote the note.\n$/s);
    expect(host.sessions).toHaveLength(1);
  });

  test("the agent's own edit tool needs no approval", async () => {
    const { server, worktree, start } = await driverRig(kind);
    const edits = {
      claude: { tool: "Write", input: { file_path: join(worktree, "new.txt"), content: "new\n" } },
      codex: { tool: "apply_patch", input: "*** Begin Patch\n*** Add File: new.txt\n+new\n*** End Patch\n" },
    };
    server.script({}, [edits[kind]]);

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(readFileSync(join(worktree, "new.txt"), "utf8")).toBe("new\n");
    expect(host.activities).toEqual([expect.stringMatching(/^\w+: new.txt$/)]);
  });

  test("a large packet reaches the model whole, and is not in the arguments", async () => {
    const { server, start } = await driverRig(kind);

    const { host, packet, result } = start({ body: 'Zażółć "gęślą" 🚢\n'.repeat(8_000).trim() });

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(server.requests.map((request) => request.packet === packet)).toEqual([true]);
    expect(host.args.join(" ")).not.toMatch(/# Task|Zażółć/);
  });

  test("a resumed session has its history, and can still write", async () => {
    const { server, worktree, start } = await driverRig(kind);
    server.script({ kind: "work" }, [{ say: "First answer." }]);
    server.script({ kind: "repair" }, [{ run: "touch repaired" }, { say: "Second answer." }]);
    const first = start();
    await first.result;

    const second = start({ attempt: 2, resume: first.host.sessions[0] });

    expect(await second.result).toEqual({ outcome: "finished", summary: "Second answer." });
    const history = textsIn(await server.requested({ attempt: 2 }));
    expect(history).toContain(first.packet);
    expect(history).toContain("First answer.");
    expect(existsSync(join(worktree, "repaired"))).toBe(true);
    expect(second.host.sessions).toEqual(first.host.sessions);
    expect(second.host.text).not.toContain("First answer.");
  });

  test("an unknown session is unresumable, and the model is not called", async () => {
    const { server, start } = await driverRig(kind);
    const resume = randomUUID();

    const { host, result } = start({ resume });

    expect(await result).toEqual({ outcome: "unresumable", message: expect.stringContaining(resume) });
    expect(server.requests).toEqual([]);
    expect(host.sessions).toEqual([]);
  });

  test("a provider's error is told in its words, and the session goes on afterwards", async () => {
    const { server, start } = await driverRig(kind);
    server.script({ attempt: 1 }, [{ fail: "credentials" }]);

    const { host, result } = start();

    expect(await result).toEqual({ outcome: "errored", message: expect.stringMatching(/401|API key/) });
    expect(host.text).toMatch(/^! .*(401|API key).*\n$/);
    expect(await start({ attempt: 2, resume: host.sessions[0] }).result).toMatchObject({ outcome: "finished" });
  });

  test("a refused connection is retried in sight, and not for ever", async () => {
    const { server, start } = await driverRig(kind, { retries: 1 });
    await server.close();

    const { host, result } = start();

    expect(await result).toEqual({ outcome: "errored", message: expect.stringMatching(/connection/i) });
    expect(host.activities).toEqual([expect.stringMatching(/^Retrying: .*1\/1/)]);
  });

  test.each(["SIGKILL", "SIGTERM"] as const)(
    "%s in the middle of a turn leaves a session to resume",
    async (signal) => {
      const { server, start } = await driverRig(kind);
      server.script({ attempt: 1 }, [{ run: "touch half" }, never]);
      const first = start();
      await server.requested({ step: 1 });
      await expect.poll(() => first.host.sessions).toHaveLength(1);

      first.host.kill(signal);

      expect(await first.result).toMatchObject({ outcome: "died" });
      expect(await start({ attempt: 2, resume: first.host.sessions[0] }).result).toMatchObject({ outcome: "finished" });
      expect(textsIn(await server.requested({ attempt: 2 }))).toContain(first.packet);
    },
  );

  test("a session can be resumed from the moment it is reported", async () => {
    const { server, start } = await driverRig(kind);
    server.script({ attempt: 1 }, [{ run: "true" }, never]);
    const first = start();
    first.host.onSession = () => first.host.kill("SIGKILL");

    expect(await first.result).toMatchObject({ outcome: "died" });
    expect(await start({ attempt: 2, resume: first.host.sessions[0] }).result).toMatchObject({ outcome: "finished" });
    expect(textsIn(await server.requested({ attempt: 2 }))).toContain(first.packet);
  });

  test("the user's settings are used, and are byte-identical afterwards", async () => {
    const { server, home, worktree, start } = await driverRig(kind);
    const settings = () => readFileSync(join(home, SETTINGS_FILES[kind]));
    const before = settings();
    server.script({}, [{ run: "echo $FROM_USER_SETTINGS >> seen" }]);

    const first = start({ model: "some-model" });
    await first.result;
    await start({ attempt: 2, resume: first.host.sessions[0], model: "some-model" }).result;

    expect(readFileSync(join(worktree, "seen"), "utf8")).toBe("yes\nyes\n");
    expect(settings()).toEqual(before);
  });

  test("a model is asked for only when one is set", async () => {
    const { server, start } = await driverRig(kind);

    await Promise.all([start({ task: "set", model: "some-model" }).result, start({ task: "unset" }).result]);

    expect((await server.requested({ task: "set" })).model).toBe("some-model");
    expect((await server.requested({ task: "unset" })).model).toMatch(/^(claude|gpt)-/);
  });
});

describe("claude alone", TIMEOUT, () => {
  test("a subagent's work is done before the turn ends", async () => {
    const { server, worktree, start } = await driverRig("claude");
    const prompt = "# Task plan/part, attempt 1 (work)";
    server.script({ task: "a" }, [{ tool: "Agent", input: { description: "Do a part", prompt } }]);
    server.script({ task: "part" }, [{ run: "touch part" }, { say: "The part is done." }]);

    expect(await start().result).toEqual({ outcome: "finished", summary: "Done." });
    expect(textsIn(await server.requested({ task: "a", step: 1 }))).toContain("The part is done.");
    expect(existsSync(join(worktree, "part"))).toBe(true);
  });

  test("a tool that needs approval is denied, and the turn goes on", async () => {
    const { server, root, start } = await driverRig("claude");
    server.script({}, [{ tool: "Write", input: { file_path: join(root, "outside"), content: "" } }]);

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(host.text).toContain("(failed)");
    expect(existsSync(join(root, "outside"))).toBe(false);
  });
});

describe("codex alone", TIMEOUT, () => {
  test("commands write in the worktree, and not beside it", async () => {
    const { server, root, worktree, start } = await driverRig("codex");
    server.script({}, [{ run: "touch inside ../outside" }]);

    await start().result;

    expect(existsSync(join(worktree, "inside"))).toBe(true);
    expect(existsSync(join(root, "outside"))).toBe(false);
  });

  test("a session that another process holds is not replaced", async () => {
    const { server, start } = await driverRig("codex");
    server.script({ attempt: 1 }, [never]);
    const holder = start();
    await server.requested({ attempt: 1 });
    await expect.poll(() => holder.host.sessions).toHaveLength(1);

    const { result } = start({ attempt: 2, resume: holder.host.sessions[0] });

    expect(await result).toEqual({ outcome: "errored", message: expect.stringContaining("active writer") });
  });
});
