import { expect, test } from "vitest";
import { END, greet, say, scripted, update } from "./fixtures/scripted.ts";

const STEERS = greet({ _meta: { steering: { supported: true } } });
const CANCELLED = { result: { stopReason: "cancelled" } };
const AFTER_STEER = { wait: "_session/steering" };
const SENT = ["sending packet", "received packet", "sending m1"];

async function steered(script, preset = null) {
  const rig = scripted(script, preset);
  const { host, result } = rig.start();
  const controls = await host.when(() => host.mail.includes("received packet"));
  return { ...rig, host, result, controls, taken: controls.steer("m1", "Use tabs.") };
}

test("an update that is no work on the prompt is not its receipt", async () => {
  const commands = update("available_commands_update", { availableCommands: [] });
  const fill = update("usage_update", { used: 1, size: 2 });
  const { host, result } = scripted({ "session/prompt": [[commands, fill, { exit: 1 }]] }).start();
  expect(await result).toMatchObject({ outcome: "died" });
  expect(host.mail).toEqual(["sending packet"]);
});

test("a prompt that ends well with no update was received", async () => {
  const { host, result } = scripted({}).start();
  await result;
  expect(host.mail).toEqual(["sending packet", "received packet"]);
});

test("a bridge is steered through its extension, since a second prompt would be queued or end the first", async () => {
  const { host, result, paramsOf } = await steered({
    initialize: STEERS,
    "session/prompt": [[say("Working."), AFTER_STEER, END]],
    "_session/steering": [[{ result: { outcome: "injected" } }]],
  });
  expect(await result).toMatchObject({ outcome: "finished" });
  expect(host.mail).toEqual([...SENT, "received m1"]);
  expect(paramsOf("session/prompt")).toHaveLength(1);
  expect(paramsOf("_session/steering")).toMatchObject([
    { prompt: [{ text: "Use tabs." }], _meta: { steering: { idleBehavior: "promptRequired" } } },
  ]);
});

test("an accepted steer has no receipt when the turn is interrupted, since it may be lost", async () => {
  const { host, result, controls } = await steered({
    initialize: STEERS,
    "session/prompt": [[say("Working."), { wait: "session/cancel" }, CANCELLED]],
    "_session/steering": [[{ result: { outcome: "injected" } }]],
  });
  controls.interrupt();
  expect(controls.steer("m2", "More.")).toBe(false);
  expect(await result).toEqual({ outcome: "interrupted" });
  expect(host.mail).toEqual(SENT);
});

test("a steer that just misses the running prompt becomes the next one", async () => {
  const { host, result } = await steered({
    initialize: STEERS,
    "session/prompt": [
      [say("Working."), AFTER_STEER, END],
      [say("Tabs it is."), END],
    ],
    "_session/steering": [[{ result: { outcome: "promptRequired" } }]],
  });
  expect(await result).toEqual({ outcome: "finished", summary: "Tabs it is." });
  expect(host.mail).toEqual([...SENT, "received m1"]);
});

test("a steer that is answered with an error has no receipt, and the turn goes on", async () => {
  const { host, result } = await steered({
    initialize: STEERS,
    "session/prompt": [[say("Working."), AFTER_STEER, END]],
    "_session/steering": [[{ error: { code: -32603, message: "Internal error" } }]],
  });
  expect(await result).toMatchObject({ outcome: "finished" });
  expect(host).toMatchObject({ mail: SENT, text: expect.stringContaining("did not confirm") });
});

test("merged prompts end together, and their one usage is reported once", async () => {
  const end = { result: { stopReason: "end_turn", usage: { inputTokens: 5, outputTokens: 2, totalTokens: 7 } } };
  const { host, result } = await steered(
    { "session/prompt": [[say("Working."), { wait: "session/prompt", times: 2 }, end], [end]] },
    "opencode",
  );
  expect(await result).toMatchObject({ outcome: "finished" });
  expect(host).toMatchObject({ mail: [...SENT, "received m1"], deltas: [{ input: 5, output: 2 }] });
});

test("any other agent is not steered", async () => {
  const { host, result, taken, controls } = await steered({
    "session/prompt": [[say("Working."), { wait: "session/cancel" }, END]],
  });
  controls.interrupt();
  expect(taken).toBe(false);
  expect(await result).toEqual({ outcome: "interrupted" });
  expect(host.mail).toEqual(["sending packet", "received packet"]);
});

test("a cancel that overtook its prompt is sent again", async () => {
  const steps = [{ wait: "session/cancel" }, say("Working."), { wait: "session/cancel", times: 2 }, CANCELLED];
  const { host, result } = scripted({ "session/prompt": [steps] }).start();
  (await host.when()).interrupt();
  expect(await result).toEqual({ outcome: "interrupted" });
});

test("an agent that dies with a steer open has died, and its last words are kept", async () => {
  const { host, result } = await steered({ "session/prompt": [[say("Working.")], [{ exit: 9 }]] }, "opencode");
  expect(await result).toMatchObject({ outcome: "died", message: expect.stringContaining("code 9") });
  expect(host).toMatchObject({ mail: SENT, text: expect.stringContaining("Working.\n") });
});
