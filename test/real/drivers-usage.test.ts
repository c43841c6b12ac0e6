import { describe, expect, test } from "vitest";
import { plus } from "../../src/agents/tokens.ts";
import { never, USAGE } from "../support/model-server.ts";
import { until } from "../support/sandbox.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { driverRig, textsIn } from "./support/driver-rig.ts";

const WHOLE = { counted: { tokens: true } };

describe.each(AGENT_KINDS)("%s", (kind) => {
  test("tokens are reported in the middle of a turn, and once across a clean exit and a kill", async () => {
    const { server, start } = await driverRig(kind);
    server.script({ attempt: 2 }, [{ run: "true" }, never]);
    const first = start();
    await first.result;

    const second = start({ after: first.host });
    await server.requested({ attempt: 2, step: 1 });
    await expect.poll(() => second.host.tokens).toEqual(USAGE);
    second.host.kill("SIGKILL");
    await second.result;
    const third = start({ after: second.host, attempt: 3 });

    expect(await third.result).toMatchObject(WHOLE);
    expect([first, second, third].map(({ host }) => host.tokens).reduce(plus)).toEqual(server.served);
    expect(third.host.cost).toBeCloseTo(first.host.cost, 9);
  });

  test("an overflow, and the compacting after it, are counted", async () => {
    const { server, start } = await driverRig(kind);
    server.script({ attempt: 1 }, [{ run: "true" }, { run: "true" }, { fail: "overflow" }]);

    const first = start();
    expect(await first.result).toMatchObject(WHOLE);
    const second = start({ after: first.host });

    expect(await second.result).toMatchObject({ outcome: "finished", ...WHOLE });
    expect(plus(first.host.tokens, second.host.tokens)).toEqual(server.served);
  });

  test("a resume with no counters does not count the session's past", async () => {
    const { start } = await driverRig(kind);
    const first = start();
    await first.result;

    const second = start({ attempt: 2, resume: first.host.sessions[0] });

    expect(await second.result).toMatchObject(WHOLE);
    expect(second.host.tokens).toEqual(USAGE);
  });

  test("a request that is interrupted leaves the count partial", async () => {
    const { server, start } = await driverRig(kind);
    server.script({}, [never]);
    const { host, result } = start();
    await server.requested({});
    await until(() => host.given);

    host.interrupt();

    expect(await result).toMatchObject({ outcome: "interrupted", counted: { tokens: false } });
  });
});

describe("claude alone", () => {
  test("a subagent's work is done within the turn, and counted once under its own model", async () => {
    const { server, has, start } = await driverRig("claude");
    const prompt = "# Task plan/part, attempt 1 (work)";
    server.script({ task: "a" }, [{ tool: "Agent", input: { description: "Do a part", prompt, model: "haiku" } }]);
    server.script({ task: "part" }, [{ run: "touch part" }, { say: "The part is done." }]);

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "finished", summary: "Done.", ...WHOLE });
    expect(textsIn(await server.requested({ task: "a", step: 1 }))).toContain("The part is done.");
    expect(has("part")).toBe(true);
    expect(host.tokens).toEqual(server.served);
    expect(host.deltas.filter(({ model }) => model?.includes("haiku"))).toMatchObject([plus(USAGE, USAGE)]);
  });

  test("a model with a context option is one model", async () => {
    const { server, start } = await driverRig("claude");

    const { host, result } = start({ model: "claude-opus-5-6[1m]" });

    expect(await result).toMatchObject(WHOLE);
    expect(host.tokens).toEqual(server.served);
    expect([...new Set(host.deltas.map(({ model }) => model))]).toEqual(["claude-opus-5-6"]);
  });

  test("a cost limit is for the turn, whatever the session has cost before", async () => {
    const { server, start } = await driverRig("claude");
    server.script({}, Array(5).fill({ run: "true" }));
    const first = start();
    await first.result;
    const perRequest = first.host.cost / 6;

    const second = start({ after: first.host, costLimit: 2.5 * perRequest });

    expect(await second.result).toEqual({ outcome: "interrupted", counted: { tokens: true, cost: true } });
    expect(second.host.cost).toBeCloseTo(3 * perRequest, 9);
  });
});

describe("codex alone", () => {
  test.each(["all", "none"])("a subagent that inherits %s of the conversation is counted once", async (fork_turns) => {
    const { server, start } = await driverRig("codex");
    const spawn = { tool: "spawn_agent", input: { task_name: "part", message: "Do a part.", fork_turns } };
    // A subagent that inherits the packet would follow a script by steps too, so these go by order of arrival.
    const steps = [{ run: "true" }, spawn];
    const { host, result } = start();
    const next = async (request: { history: { text: string }[] }) => {
      const isParent = request.history.some(({ text }) => text.includes("/root/part"));
      // Codex has three answers counted once the subagent has had its own.
      if (steps.length === 0 && isParent) await until(() => host.deltas.length >= 3);
      return steps.shift() ?? { say: "Done." };
    };
    server.script({}, [next, next, next]);

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(host.tokens).toEqual(server.served);
    expect(host.deltas.length).toBeGreaterThanOrEqual(4);
    expect([...new Set(host.deltas.map(({ model }) => model))]).toEqual(["gpt-6.3-astra"]);
  });

  test("a steer leaves the count partial, since it may drop a reply in flight", async () => {
    const { server, held, start } = await driverRig("codex");
    server.script({}, [held.step]);
    const { host, result } = start();
    await held.begun();

    host.steer("m", "Steered.");

    // The model hears it while the command runs on, past the end of the turn.
    expect(await result).toMatchObject({ outcome: "finished", counted: { tokens: false } });
    expect(server.requests.map(textsIn).at(-1)).toContain("Steered.");
  });
});
