import { describe, expect, test } from "vitest";
import { never } from "../support/model-server.ts";
import { until } from "../support/sandbox.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { driverRig, textsIn } from "./support/driver-rig.ts";

const STEER = "Turn to port.";
const timesIn = (text: string) => text.split(STEER).length - 1;

describe.each(AGENT_KINDS)("%s", (kind) => {
  test.each(["is being written", "has just been read"])(
    "a steer sent as the last reply %s is answered",
    async (when) => {
      const { server, start } = await driverRig(kind);
      const { host, result } = start();
      const taken: boolean[] = [];
      const steer = () => taken.length === 0 && taken.push(host.steer("m", STEER));
      if (when === "has just been read") host.onTranscript = steer;
      server.script({}, [
        async (request) => {
          if (textsIn(request).includes(STEER)) return { say: "Turned." };
          await until(() => host.given);
          if (when === "is being written") steer();
          return { say: "Straight on." };
        },
      ]);

      const { counted, ...outcome } = await result;

      expect(outcome).toEqual({ outcome: "finished", summary: "Turned." });
      expect(taken).toEqual([true]);
      expect(host.mail.slice(2)).toEqual(["sending m", "received m"]);
      expect(server.requests.map(textsIn).map(timesIn)).toEqual([0, 1]);
      if (counted?.tokens) expect(host.tokens).toEqual(server.served);
    },
  );

  test("a steer with a receipt is read back after a kill", async () => {
    const { server, held, start, readBack } = await driverRig(kind);
    // Claude Code calls the model without waiting for the message to be saved, so the kill comes a step later.
    server.script({}, [held.step, { run: "true" }, never]);
    const { host, result } = start();
    await held.begun();
    host.steer("m", STEER);
    held.release();
    await until(() => server.requests.some((request) => request.step === 2 && textsIn(request).includes(STEER)));

    host.kill("SIGKILL");
    await result;

    expect(await readBack(host.sessions[0], [STEER, "Never said."])).toEqual([STEER]);
  });

  // With a model that it does not know, Codex holds a steer until the command has ended, as Claude Code always does.
  test.each(["interrupt", "kill"])("a steer that still waits is lost to an %s, and is known to be", async (how) => {
    const { server, held, start, readBack } = await driverRig(kind);
    server.script({ attempt: 1 }, [held.step]);
    const { host, result } = start({ model: "some-model" });
    await held.begun();

    host.steer("m", STEER);
    if (how === "interrupt") host.interrupt();
    else host.kill("SIGKILL");

    expect(await result).toMatchObject({ outcome: how === "interrupt" ? "interrupted" : "died" });
    expect(host.mail.slice(2)).toEqual(["sending m"]);
    expect(await readBack(host.sessions[0], [STEER])).toEqual([]);
    await start({ after: host, model: "some-model" }).result;
    expect(server.requests.map(textsIn).map(timesIn)).toEqual([0, 0]);
  });

  test("a packet that is sent again after a failure runs again", async () => {
    const { server, start } = await driverRig(kind);
    server.script({}, [{ fail: "server" }]);
    const first = start();
    await first.result;
    server.script({}, [{ say: "This time." }]);

    expect(await start({ after: first.host, attempt: 1 }).result).toMatchObject({ summary: "This time." });
  });
});
