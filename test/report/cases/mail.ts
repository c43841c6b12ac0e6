import { expect } from "vitest";
import { call, faultyAgent, HOLD } from "../../support/acp-agent.ts";
import { pulses } from "../../support/pulses.ts";
import { WRITES_OWN_FILE } from "../../support/repo.ts";
import { until } from "../../support/sandbox.ts";
import { finding, found, isDone, saying, type World } from "../case.ts";

const WAKE = "towline session wake p/a";
const QUIET = [call("1", "completed"), ...HOLD];

async function mailTo({ sandbox, repo, towline }: World, steps: object[], thresholds: object, ...flags: string[]) {
  await towline.run(repo.plan({ ...faultyAgent(sandbox, steps), thresholds }), "--detach", "--yes");
  await until(() => pulses(sandbox)[0]?.calls);
  await towline.ok("send", "a", "A private body", "--id", "m1", ...flags);
}

const isDelivered =
  ({ towline }: World, id = "m1") =>
  () =>
    until(async () => (await towline.ok("message", "show", id)).state === "delivered", 250);

export const MAIL = [
  finding(
    "mail-queued",
    "gives the time, three ids and no body, and leaves out what is cancelled or expired",
    async (world) => {
      const { towline } = world;
      await mailTo(world, QUIET, {});
      for (const id of ["m2", "m3", "m4", "gone"]) await towline.ok("send", "a", "A private body", "--id", id);
      await towline.ok("message", "cancel", "gone");
      await towline.ok("send", "a", "A private body", "--id", "old", "--expires", "100ms");
      const mail = { count: 4, ids: ["m1", "m2", "m3"], dueAt: expect.any(Number) };
      const after = async () => {
        const report = await towline.ok("report");
        expect(JSON.stringify(report)).not.toContain("private");
        expect(report.fingerprint).toBe("none");
      };
      return {
        sees: { actionable: false, fix: null, mail, waiting: expect.stringMatching(/not due before \d\d:\d\d/) },
        after,
      };
    },
  ),
  finding("mail-in-call", "however long it has been due", async (world) => {
    await mailTo(world, [call("1", "in_progress"), ...HOLD], { mail: "1ms" });
    return { sees: { actionable: false, fix: null, evidence: saying("inside `Shell: make`") } };
  }),
  finding("mail-held", "by a turn that is running", async (world) => {
    await mailTo(world, QUIET, { mail: "1ms" });
    await found(world.towline, "mail-held");
    expect((await world.towline.ok("report")).fingerprint).toMatch(/^m/);
    return { sees: { actionable: false, fix: WAKE }, after: isDelivered(world) };
  }),
  finding("mail-failed", "a steer that the turn did not take", async (world) => {
    await mailTo(world, QUIET, {}, "--steer");
    return {
      sees: {
        actionable: true,
        fix: WAKE,
        evidence: saying("failed 1 time. The last time: The running turn could not take it"),
      },
      after: isDelivered(world),
    };
  }),
  finding("mail-failed", "for a task that cannot be woken, with the refusal", async ({ sandbox, repo, towline }) => {
    await towline.run(repo.plan({ setup: `test -e ${sandbox.path("signals/mended.open")}`, tasks: ["a"] }), "--draft");
    await towline.ok("send", "a", "Hello");
    await towline.ok("plan", "start");
    await towline.settled();
    const { code, error } = await towline.json("session", "wake", "a");
    expect([code, error.code]).toEqual([1, "refused"]);
    return {
      sees: { actionable: true, fix: error.fix, mail: { refusal: error } },
      after: isDone(towline),
    };
  }),
  finding("mail-overdue", "with no controller to take it", async (world) => {
    await mailTo(world, QUIET, { mail: "1ms" });
    await world.towline.ok("controller", "stop");
    return { sees: { actionable: true, fix: WAKE }, besides: ["unwatched"], after: isDelivered(world) };
  }),
  finding("mail-sending", "in a packet that has no receipt yet", async ({ sandbox, repo, towline }) => {
    await towline.run(repo.plan({ setup: sandbox.gate("never"), tasks: ["a"] }), "--draft");
    await towline.ok("send", "a", "Hello");
    await towline.ok("plan", "start");
    return { sees: { actionable: false, fix: null } };
  }),
  finding(
    "mail-ended",
    "to a cancelled plan's task, which a later plan has again",
    async ({ sandbox, repo, towline }) => {
      const plan = repo.plan({ run: `cat >> ${sandbox.path("packets")}; ${WRITES_OWN_FILE}`, tasks: ["a"] });
      await towline.run(plan, "--draft");
      await towline.ok("send", "a", "Mind the gap");
      await towline.ok("plan", "cancel");
      await towline.run(plan, "--id", "q");
      const after = async () => {
        await towline.settled("q");
        expect(sandbox.read("packets").match(/Mind the gap/g)).toHaveLength(1);
      };
      return { sees: { actionable: true, fix: "towline message cancel --task p/a --to q/a" }, after };
    },
  ),
  finding("mail-seat", "to a seat that nobody holds", async ({ repo, towline }) => {
    await towline.run(repo.plan({ tasks: ["a"] }));
    await towline.ok("send", "plan@p", "Hello");
    return { sees: { actionable: true, fix: "towline seat take plan@p" } };
  }),
  finding("mail-stopped", "to a session that the user stopped", async (world) => {
    await mailTo(world, QUIET, {});
    await world.towline.ok("session", "stop", "a");
    expect((await world.towline.json("session", "wake", "a")).error).toMatchObject({
      code: "refused",
      fix: "towline task retry p/a",
    });
    return {
      sees: { actionable: true, fix: "towline task retry p/a", alternatives: ["towline message cancel --task p/a"] },
      after: isDelivered(world),
    };
  }),
  finding("mail-queued", "to a session that the user has open, which is not woken", async (world) => {
    const { sandbox, repo, towline } = world;
    await towline.run(repo.plan({ thresholds: { mail: "1ms" }, tasks: ["a"] }));
    const shell = sandbox.program("by-hand", `${sandbox.log("opened")}; ${sandbox.gate("closed")}`);
    const open = towline.with({ env: { SHELL: shell } }).exec("task", "open", "a", "--shell");
    await sandbox.logged("opened");
    await towline.ok("send", "a", "Hello", "--id", "m1");
    const after = async () => {
      expect((await towline.json("session", "wake", "a")).error.message).toContain("opened by hand");
      expect((await towline.task("a")).attempts).toHaveLength(1);
      sandbox.open("closed");
      await open;
      await isDelivered(world)();
    };
    return { sees: { actionable: false, fix: null }, after };
  }),
];
