import { expect } from "vitest";
import { END, update } from "../../../src/agents/acp/fixtures/scripted.ts";
import { call, faultyAgent, HOLD } from "../../support/acp-agent.ts";
import { approves } from "../../support/model-server.ts";
import { WRITES_OWN_FILE } from "../../support/repo.ts";
import { edit } from "../../support/store.ts";
import { finding, found, isDone, saying, type World } from "../case.ts";

const SOON = { idle: "1s" };
const INTERRUPTS = expect.stringMatching(/^towline send p\/a '.*' --interrupt$/);

async function start({ sandbox, repo, towline }: World, steps: object[] | string, settings: object = {}) {
  await towline.run(repo.plan({ ...faultyAgent(sandbox, steps), thresholds: SOON, ...settings }), "--detach", "--yes");
}

const idle = ({ towline }: World, words: string, rest: object = {}) => ({
  sees: { actionable: true, fix: INTERRUPTS, evidence: saying(words), ...rest },
  after: isDone(towline),
});

export const WORKERS = [
  finding("idle", "a worker that only talks, with its dependents", async (world) => {
    const chatter = update("agent_thought_chunk", { content: { type: "text", text: "Hmm" } });
    await start(world, [call("1", "completed"), chatter, ...HOLD], { tasks: ["a", { id: "b", needs: ["a"] }] });
    await found(world.towline, "idle");
    expect(await world.towline.task("a")).toMatchObject({ status: "working", attempts: [{}] });
    return idle(world, "No tool call is open. A plain message would wait", { dependents: ["p/b"] });
  }),
  finding("idle", "a call that has been open for too long", async (world) => {
    await start(world, [call("1", "in_progress"), ...HOLD], { thresholds: { ...SOON, openCall: "2s" } });
    return idle(world, "`Shell: make` has been open for too long");
  }),
  finding("idle", "a call that was denied", async (world) => {
    await start(world, [call("1", "in_progress"), { ask: { toolCallId: "1" } }, ...HOLD], { permissions: "ask" });
    await world.towline.paste((await found(world.towline, "question")).fix);
    return idle(world, "was denied");
  }),
  finding("idle", "a call that was overtaken", async (world) => {
    const later = update("agent_message_chunk", { messageId: "next", content: { type: "text", text: "Moving on" } });
    await start(world, [call("1", "in_progress"), later, ...HOLD]);
    return idle(world, "was overtaken");
  }),
  finding("idle", "a machine on which every worker is quiet", async (world) => {
    await start(world, [call("1", "completed"), ...HOLD], { tasks: ["a", "b"] });
    const sees = {
      actionable: true,
      fix: INTERRUPTS,
      evidence: saying("probably slept: try a message before a stop"),
      alternatives: ["towline session stop p/a"],
    };
    return { sees, besides: ["idle"] };
  }),
  finding("idle", "a host that does not obey the first fix", async (world) => {
    const { towline } = world;
    await start(world, [call("1", "completed"), ...HOLD]);
    const { fix } = await found(towline, "idle");
    expect((await towline.ok("task", "context", "a")).next).toEqual({ action: "fix", command: fix });
    for (const pid of towline.hostPids()) process.kill(pid, "SIGSTOP");
    await towline.paste(fix);
    return { sees: { actionable: true, fix: saying("session stop") }, after: isDone(towline) };
  }),
  finding("idle", "a reviewer", async ({ sandbox, repo, towline }) => {
    const verdict = JSON.stringify(approves().answer);
    const agents = {
      critic: { kind: "command", command: `[ $TOWLINE_ATTEMPT != 2 ] || ${sandbox.gate("never")}; echo '${verdict}'` },
    };
    await towline.run(
      repo.plan({ agents, reviewer: "critic", thresholds: { ...SOON, openCall: "2s" }, tasks: ["a"] }),
      "--detach",
    );
    return {
      sees: { actionable: true, agent: "critic", fix: "towline session interrupt p/a" },
      after: isDone(towline),
    };
  }),
  finding("unfinished-call", "at once, after a turn that ended inside a call", async (world) => {
    await start(world, [call("1", "in_progress"), END], { thresholds: {} });
    return {
      sees: {
        actionable: true,
        section: "idle",
        fix: saying("towline send p/a"),
        evidence: saying("`Shell: make` unfinished"),
      },
      after: isDone(world.towline),
    };
  }),
  finding("in-flight", "quiet inside an open call", async (world) => {
    await start(world, [call("1", "in_progress"), ...HOLD]);
    return {
      sees: {
        actionable: false,
        fix: null,
        evidence: "It is quiet inside `Shell: make`.",
        waiting: saying("excuses that until"),
      },
    };
  }),
  finding("looping", "one call again and again", async (world) => {
    await start(world, [...["1", "2", "3", "4", "5"].map((id) => call(id, "completed")), ...HOLD], { thresholds: {} });
    return idle(world, "`Shell: make` 5 times");
  }),
  finding("no-session", "an agent that does not answer", async (world) => {
    await start(world, world.sandbox.gate("never"), { thresholds: { ...SOON, launch: "1s" } });
    const fix = "towline session stop p/a --force && towline task retry p/a";
    return {
      sees: { actionable: true, fix, evidence: saying("its packet was not delivered") },
      after: isDone(world.towline),
    };
  }),
  finding("no-session", "a long setup, and a task that only waits for a slot", async (world) => {
    const { sandbox, towline } = world;
    const setup = `[ -z "$TOWLINE_ATTEMPT" ] || ${sandbox.gate("never")}`;
    await start(world, HOLD, { setup, maxParallel: 1, tasks: ["a", "b"], thresholds: { launch: "1s" } });
    const after = async () =>
      expect((await towline.ok("report")).findings.map(({ subject }) => subject)).toEqual(["p/a"]);
    return { sees: { actionable: false, fix: null, waiting: saying("Its host is") }, after };
  }),
  finding("no-session", "a pickup that no controller took further", async ({ sandbox, repo, towline }) => {
    await towline.run(repo.plan({ thresholds: { launch: "1ms" }, tasks: ["a"] }), "--draft");
    edit(sandbox, "UPDATE plans SET status = 'active', moving = 1; UPDATE tasks SET status = 'working'");
    return { sees: { actionable: true, fix: "towline task reconcile p/a" }, after: isDone(towline) };
  }),
  finding("abandoned", "an agent that takes its packet and dies", async (world) => {
    const { sandbox, repo, towline } = world;
    const run = `test -e ${sandbox.path("signals/mended.open")} || { echo Out of memory; exit 7; }; ${WRITES_OWN_FILE}`;
    await towline.runStuck(repo.plan({ run, repairs: 0, tasks: ["a"] }));
    return {
      sees: {
        actionable: true,
        fix: "towline task retry p/a",
        evidence: saying("exited with 7. Its last line: Out of memory."),
      },
      after: isDone(towline),
    };
  }),
  finding("blocked", "is what is left when an abandoned row has had its time", async ({ repo, towline }) => {
    await towline.runStuck(
      repo.plan({
        run: `[ $TOWLINE_ATTEMPT != 1 ] || exit 7; ${WRITES_OWN_FILE}`,
        repairs: 0,
        thresholds: { abandoned: "1ms" },
        tasks: ["a"],
      }),
    );
    return { sees: { actionable: true, fix: "towline task retry p/a" }, after: isDone(towline) };
  }),
];
