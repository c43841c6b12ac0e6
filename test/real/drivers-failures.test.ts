import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { NO_TOKENS } from "../../src/agents/tokens.ts";
import type { ProviderFailure } from "../../src/core/provider.ts";
import type { Failure } from "../support/model-server-protocol.ts";
import { AGENT_KINDS, SETTINGS_FILES } from "./support/agents.ts";
import { driverRig } from "./support/driver-rig.ts";

const HOUR = 3_600_000;
const resetsAt = Math.ceil(Date.now() / HOUR + 2) * HOUR;
const TRANSIENT: ProviderFailure = { class: "transient", throttle: false };
const THROTTLE: ProviderFailure = { class: "transient", throttle: true };

describe.each(AGENT_KINDS)("%s", (kind) => {
  test.each<[Failure, ProviderFailure]>([
    ["throttle", THROTTLE],
    ["limit", { class: "limit", resetsAt }],
    ["credit", { class: "credit" }],
    ["credentials", { class: "credentials" }],
    ["model", { class: "model" }],
    ["server", TRANSIENT],
    ["overload", TRANSIENT],
    ["overflow", { class: "overflow" }],
    ["reset", TRANSIENT],
    ["odd", { class: "unclassified" }],
  ])("%s is classified, and the session goes on afterwards", async (fail, provider) => {
    const { server, start } = await driverRig(kind, { subscription: true });
    server.script({ attempt: 1 }, [{ fail, resetsAt }]);

    const { host, result } = start({ model: kind === "claude" ? "claude-opus-5-6" : undefined });

    const counted = { tokens: fail !== "reset" };
    expect(await result).toMatchObject({ outcome: "errored", message: expect.any(String), provider, counted });
    if (counted.tokens) expect(host.tokens).toEqual(server.served);
    // Claude Code tries to renew a rejected token, and asks once more without a stream when one has broken.
    if (kind === "codex" || !["credentials", "reset", "model"].includes(fail)) expect(server.requests).toHaveLength(1);
    expect(await start({ after: host }).result).toMatchObject({ outcome: "finished" });
  });

  test("a refused connection ends the turn, at no cost", async () => {
    const { server, start } = await driverRig(kind);
    await server.refuse();

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "errored", provider: TRANSIENT, counted: { tokens: true } });
    expect(host.tokens).toEqual(NO_TOKENS);
    await server.accept();
    expect(await start({ after: host }).result).toMatchObject({ outcome: "finished" });
  });

  test("the retries that the user has set are made, in sight", async () => {
    const { server, start } = await driverRig(kind, { retries: 1 });
    await server.refuse();

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "errored", message: expect.stringMatching(/connect/i) });
    expect(host.activities).toEqual([expect.stringMatching(/^Retrying: .*1\/1/)]);
  });

  test.each(["off", "on", "in-use"] as const)("limit windows are reported, with extra usage %s", async (extraUsage) => {
    const { server, start } = await driverRig(kind, { subscription: true });
    const fiveHours = { usedPercent: extraUsage === "in-use" ? 100 : 57, resetsAt };
    const sevenDays = { usedPercent: 12, resetsAt: resetsAt + 48 * HOUR };
    server.script({}, [{ say: "Done.", limits: { fiveHours, sevenDays, extraUsage } }]);

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "finished" });
    const windows = [
      { name: "5 hours", ...fiveHours },
      { name: "7 days", ...sevenDays },
    ];
    expect(host.reports).toEqual([{ windows, extraUsage }]);
  });
});

describe("claude alone", () => {
  test("with an API key, a plan's limit is a plain throttle", async () => {
    const { server, start } = await driverRig("claude");
    server.script({}, [{ fail: "limit" }]);

    expect(await start().result).toMatchObject({ provider: THROTTLE });
  });

  test("a broken stream that it mends by itself leaves the count partial", async () => {
    const { server, start } = await driverRig("claude", { retries: 1 });
    server.script({}, [() => (server.requests.length === 1 ? { fail: "reset" } : { say: "Mended." })]);

    expect(await start().result).toMatchObject({ summary: "Mended.", counted: { tokens: false } });
  });

  test("retries in the user's settings file stay", async () => {
    const { server, home, start } = await driverRig("claude");
    const file = join(home, SETTINGS_FILES.claude);
    writeFileSync(
      file,
      JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), env: { CLAUDE_CODE_MAX_RETRIES: "1" } }),
    );
    server.script({}, [{ fail: "server" }]);

    await start().result;

    expect(server.requests).toHaveLength(2);
  });

  test("a default model that is gone gives way to an older one, in sight", async () => {
    const { server, start } = await driverRig("claude");
    server.script({}, [({ model }) => (model === server.requests[0].model ? { fail: "model" } : { say: "Done." })]);

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "finished" });
    const older = server.requests.at(-1)?.model;
    expect(host.text).toMatch(new RegExp(`^! .*fell back .* to ${older}`));
    expect(host.deltas[0].model).toBe(older);
  });
});
