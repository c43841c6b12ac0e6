import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { profileOf } from "../../../src/agents/profiles.ts";
import { beyond, NO_TOKENS, plus } from "../../../src/agents/tokens.ts";
import type { AgentSpec } from "../../../src/core/definition.ts";
import { never } from "../../support/model-server.ts";
import { until } from "../../support/sandbox.ts";
import { driverRig, type RigOptions, TOOLS, textsIn } from "./driver-rig.ts";

/** What every driver owes its host. A capability that the agent's profile declares is held to, and no other. */
export function driverContract(agent: AgentSpec, options: RigOptions = {}): void {
  const can = profileOf(agent, { permissions: "workspace", network: false }, {}).capabilities;
  const isModel = agent.kind !== "command";
  const rig = () => driverRig(agent, options);

  describe(`the contract, kept by ${agent.name}`, () => {
    test("a turn works in the worktree, gives a receipt and ends with its summary", async () => {
      const { server, worktree, git, start } = await rig();
      server.script({}, [{ run: "echo hello > note.txt" }, { say: "Wrote the note." }]);

      const { host, result } = start();

      expect(await result).toMatchObject({ outcome: "finished", summary: "Wrote the note." });
      expect(readFileSync(join(worktree, "note.txt"), "utf8")).toBe("hello\n");
      expect(git("status", "--porcelain", "--ignored")).toBe("?? note.txt\n");
      expect(host.mail).toEqual(["sending packet", "received packet"]);
      expect(host.text).toContain("Wrote the note.");
      expect(host.questions).toEqual([]);
    });

    test("a large packet reaches the model whole and once, and is not in the arguments", async () => {
      const { server, start } = await rig();

      const { host, packet, result } = start({ body: 'Zażółć "gęślą" 🚢\n'.repeat(8_000).trim() });

      expect(await result).toMatchObject({ outcome: "finished" });
      expect(server.requests.map((request) => request.packet === packet)).toEqual([true]);
      expect(host.args.join(" ")).not.toMatch(/# Task|Zażółć/);
    });

    test("steers reach the model once and in order, or are declined with nothing reported", async () => {
      const { server, held, start } = await rig();
      server.script({}, [held.step]);
      const { host, result } = start();
      await held.begun();

      const taken = [host.steer("m1", "Steer one."), host.steer("m2", "Steer two.")];
      held.release();

      expect(await result).toMatchObject({ outcome: "finished" });
      const steers = can.steer === "if-offered" ? taken[0] : can.steer;
      expect(taken).toEqual([steers, steers]);
      expect(host.mail.slice(2)).toEqual(steers ? ["sending m1", "sending m2", "received m1", "received m2"] : []);
      const heard = server.requests.map(textsIn).at(-1);
      expect(heard?.match(/Steer \w+/g)).toEqual(steers ? ["Steer one", "Steer two"] : null);
      expect(host.steer("m3", "Too late.")).toBe(false);
    });

    test("an interrupt ends the turn and its command", async () => {
      const { server, isRunning, start } = await rig();
      server.script({}, [{ run: "tail -f /dev/null" }]);
      const { host, result } = start({ linger: true });
      await until(() => isRunning("tail"));

      host.interrupt();

      expect(await result).toMatchObject({ outcome: host.given ? "interrupted" : "died" });
      await until(() => !isRunning("tail"));
    });

    test("a kill is a death, and leaves nothing in the worktree but the work", async () => {
      const { server, held, git, start } = await rig();
      server.script({}, [held.step]);
      const { host, result } = start();
      await held.begun();

      host.kill("SIGKILL");

      const { outcome, counted } = await result;
      expect({ outcome, counted: counted?.tokens ?? false }).toEqual({ outcome: "died", counted: false });
      expect(git("status", "--porcelain", "--ignored")).toBe("?? held\n");
      expect(git("config", "some.key", "value")).toBe("");
    });

    test("usage is what was served, or is not said to be whole", async () => {
      const { server, start } = await rig();
      server.script({}, [{ run: "true" }]);

      const first = start();
      const results = [await first.result];
      const second = start({ after: first.host });
      results.push(await second.result);

      const tokens = plus(first.host.tokens, second.host.tokens);
      const whole = results.every(({ counted }) => counted?.tokens);
      expect(beyond(tokens, server.served)).toEqual(NO_TOKENS);
      if (can.tokens)
        expect(results).toMatchObject([
          { counted: { tokens: true, cost: can.cost } },
          { counted: { tokens: true, cost: can.cost } },
        ]);
      if (whole) expect(tokens).toEqual(server.served);
      if (can.cost) expect(second.host.cost).toBeCloseTo(first.host.cost, 9);
      if (can.cost) expect(first.host.cost).toBeGreaterThan(0);
    });

    test("reading back tells what the user said, or that it cannot", async () => {
      const { server, start, readBack } = await rig();
      server.script({}, [{ run: "echo mark-of-a-tool" }, { say: "mark-of-the-model" }]);
      const { host, result } = start({ body: "mark-of-the-user" });
      await result;
      const { served } = server;

      const marks = ["mark-of-a-tool", "mark-of-the-user", "mark-of-the-model", "mark-of-nobody"];
      const standing = await readBack(host.sessions[0] ?? "none", marks);

      expect(can.resume === true ? [["mark-of-the-user"]] : [["mark-of-the-user"], null]).toContainEqual(standing);
      expect(await readBack(randomUUID(), marks)).toBeNull();
      expect(server.served).toEqual(served);
    });

    if (isModel) {
      test("the tool server is called unasked", async () => {
        const { server, start } = await rig();
        server.script({}, [{ mcp: "shout", input: { text: "ahoy" } }]);

        const { host, result } = start({ tools: TOOLS });

        expect(await result).toMatchObject({ outcome: "finished" });
        expect(textsIn(await server.requested({ step: 1 }))).toContain("AHOY");
        expect(host.questions).toEqual([]);
      });

      test.each([true, false])("with permissions: ask, a command waits for the answer %s", async (allowed) => {
        const { server, has, start } = await rig();
        server.script({}, [{ run: "touch asked" }]);
        const { host, result } = start({ permissions: "ask" });
        const ranEarly: boolean[] = [];
        host.answer = async () => {
          ranEarly.push(has("asked"));
          return allowed;
        };

        expect(await result).toMatchObject({ outcome: "finished" });
        expect(host.questions).toEqual([expect.stringContaining("touch asked")]);
        expect([...ranEarly, has("asked")]).toEqual([false, allowed]);
      });

      test("an interrupt does not wait for an open question", async () => {
        const { server, has, start } = await rig();
        server.script({}, [{ run: "touch asked" }]);
        const { host, result } = start({ permissions: "ask" });
        host.answer = () => new Promise(() => {});
        await until(() => host.questions.length > 0);

        host.interrupt();

        expect(await result).toMatchObject({ outcome: "interrupted" });
        expect(has("asked")).toBe(false);
      });

      test("rejected credentials are an error of the provider", async () => {
        const { server, start } = await rig();
        server.script({}, [{ fail: "credentials" }]);

        const provider = { class: can.failures ? "credentials" : expect.any(String) };
        expect(await start().result).toMatchObject({ outcome: "errored", provider });
      });
    }

    if (can.resume) {
      test("a resumed session has its history, and can still write", async () => {
        const { server, has, start } = await rig();
        server.script({ attempt: 1 }, [{ say: "First answer." }]);
        server.script({ attempt: 2 }, [{ run: "touch repaired" }, { say: "Second answer." }]);
        const first = start();
        await first.result;

        const second = start({ after: first.host });

        expect(await second.result).toMatchObject({ outcome: "finished", summary: "Second answer." });
        const history = textsIn(await server.requested({ attempt: 2 }));
        expect(history).toContain(first.packet);
        expect(history).toContain("First answer.");
        expect(has("repaired")).toBe(true);
        expect(second.host.sessions).toEqual(first.host.sessions);
        expect(second.host.text).not.toContain("First answer.");
      });

      test.each(["interrupt", "SIGKILL", "SIGTERM"] as const)(
        "%s during a request leaves a session to resume",
        async (how) => {
          const { server, start } = await rig();
          server.script({ attempt: 1 }, [{ run: "true" }, never]);
          const first = start();
          await server.requested({ step: 1 });
          await until(() => first.host.sessions.length > 0);

          if (how === "interrupt") first.host.interrupt();
          else first.host.kill(how);

          expect(await first.result).toMatchObject({ outcome: how === "interrupt" ? "interrupted" : "died" });
          const second = start({ after: first.host });
          expect(await second.result).toMatchObject({ outcome: "finished" });
          expect(textsIn(await server.requested({ attempt: 2 }))).toContain(first.packet);
          const tokens = plus(first.host.tokens, second.host.tokens);
          expect(can.tokens ? tokens : beyond(tokens, server.served)).toEqual(can.tokens ? server.served : NO_TOKENS);
        },
      );

      test("an unknown session is unresumable, and nothing is sent", async () => {
        const { server, start } = await rig();

        const { host, result } = start({ resume: randomUUID() });

        expect(await result).toMatchObject({ outcome: "unresumable" });
        expect([server.requests, host.sessions, host.mail]).toEqual([[], [], []]);
      });
    }
  });
}
