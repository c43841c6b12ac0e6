import { expect } from "vitest";
import { END } from "../../../src/agents/acp/fixtures/scripted.ts";
import { drafted, planOf, useLead } from "../../steering/drafting.ts";
import { call, faultyAgent, HOLD } from "../../support/acp-agent.ts";
import { WRITES_OWN_FILE } from "../../support/repo.ts";
import { edit } from "../../support/store.ts";
import { allFindings, finding, findings, found, isDone, saying, type World } from "../case.ts";

const isMended = ({ sandbox }: Pick<World, "sandbox">) => `test -e ${sandbox.path("signals/mended.open")}`;

/** With one slot, which a task gives up while no controller is there to hand it on. */
async function freeSlot({ sandbox, repo, towline }: World, thresholds: object) {
  const tasks = ["a", "low", { id: "high", priority: 1, needs: ["a"] }, { id: "kept", priority: 2, needs: ["a"] }];
  await towline.run(repo.plan({ maxParallel: 1, thresholds, tasks }), "--draft");
  for (const id of ["low", "high", "kept"]) await towline.ok("task", "hold", id);
  await towline.ok("plan", "start");
  await towline.settled();
  await towline.ok("controller", "stop");
  // A release would start the controller again.
  edit(sandbox, "UPDATE tasks SET held = 0 WHERE shortId != 'kept'; UPDATE plans SET moving = 1");
}

/** With no terminal, the fix shows the draft and gives the command that approves it. */
const reviews =
  ({ sandbox, towline }: World) =>
  async (fix: string) => {
    const user = towline.with({ cwd: sandbox.root });
    const { stdout } = await user.spawn("/bin/sh", ["-c", fix]).done;
    expect(stdout).toMatch(/test -f a.txt.*towline run 'add tags' --yes/s);
    await user.paste(`${fix} --yes`);
  };

export const PLANS = [
  finding("draft", "that awaits approval", async (world) => {
    const { sandbox, repo, towline } = world;
    useLead(sandbox, [planOf(drafted("a"))]);
    for (const sentence of ["add tags", "add more"]) await towline.run(sentence, "--draft");
    await towline.paste((await findings(towline, "--plan", "add-more"))[0].alternatives[0]);
    expect((await towline.exec("report")).stdout).toMatch(/add-tags \(draft\): 1 ready\s+Needs you/);
    return {
      sees: { actionable: true, subject: "add-tags", fix: `cd ${repo.root} && towline run 'add tags'` },
      paste: reviews(world),
      after: isDone(towline, "add-tags"),
    };
  }),
  finding("draft", "whose lead has answered with nobody waiting", async (world) => {
    const { sandbox, towline } = world;
    useLead(sandbox, [planOf(drafted("a"))], { before: sandbox.gate("go") });
    const { child, done } = towline.start("run", "add tags");
    await sandbox.logged("lead");
    child.kill("SIGINT");
    await done;
    sandbox.open("go");
    return {
      sees: { actionable: true, fix: saying("towline run 'add tags'"), evidence: saying("has answered") },
      paste: reviews(world),
      after: isDone(towline, "add-tags"),
    };
  }),
  finding("never-started", "the best task beside a free slot", async (world) => {
    await freeSlot(world, { freeSlot: "1ms" });
    const available = (await findings(world.towline)).filter(({ section }) => section === "available");
    expect(available.map(({ subject }) => subject)).toEqual(["p/high"]);
    return {
      sees: { actionable: true, fix: "towline controller start", evidence: saying("never started") },
      after: async () => expect((await world.towline.settled()).counts).toEqual({ delivered: 3, ready: 1 }),
    };
  }),
  finding("never-started", "is not marked before its time", async (world) => {
    await freeSlot(world, {});
    return { sees: { actionable: false, fix: "towline controller start", waiting: saying("counts as stuck at") } };
  }),
  finding("given-up", "a task whose turn was stopped", async ({ sandbox, repo, towline }) => {
    const run = `${sandbox.log("started")}; ${sandbox.gate("mended")}; ${WRITES_OWN_FILE}`;
    await towline.run(repo.plan({ run, thresholds: { freeSlot: "1ms" }, tasks: ["a"] }), "--detach");
    await sandbox.logged("started");
    await towline.ok("plan", "stop", "--now");
    await towline.ok("controller", "stop");
    edit(sandbox, "UPDATE plans SET status = 'active', stop = NULL, moving = 1");
    return {
      sees: { actionable: true, fix: "towline controller start", evidence: saying("given up (It was stopped.)") },
      after: isDone(towline),
    };
  }),
  finding("question", "a worker's, with what it holds up", async ({ repo, towline }) => {
    const ask = `[ $TOWLINE_ATTEMPT != 1 ] || towline question ask a 'Which one?' --choice red --choice '$(touch x)'; ${WRITES_OWN_FILE}`;
    await towline.runStuck(
      repo.plan({
        tasks: [
          { id: "a", run: ask },
          { id: "b", needs: ["a"] },
        ],
      }),
    );
    const alternatives = ["towline answer 1 red", "towline answer 1 2"];
    return {
      sees: { actionable: true, fix: saying("towline answer 1"), alternatives, dependents: ["p/b"] },
      after: isDone(towline),
    };
  }),
  finding("question", "a permit, during which the worker is not idle", async ({ sandbox, repo, towline }) => {
    const agent = faultyAgent(sandbox, [call("1", "in_progress"), { ask: { toolCallId: "1" } }, END]);
    await towline.run(
      repo.plan({ ...agent, permissions: "ask", thresholds: { idle: "1ms", openCall: "1ms" } }),
      "--detach",
      "--yes",
    );
    return { sees: { actionable: true, fix: "towline answer 1 deny", alternatives: ["towline answer 1 allow"] } };
  }),
  finding("blocked", "a failed check, and all that it holds up", async ({ sandbox, repo, towline }) => {
    const tasks = [
      { id: "a", checks: [isMended({ sandbox })] },
      { id: "b", needs: ["a"] },
      { id: "c", needs: ["b"] },
    ];
    await towline.runStuck(repo.plan({ repairs: 0, tasks }));
    const sees = {
      actionable: true,
      subject: "p/a",
      fix: "towline task retry p/a",
      dependents: ["p/b", "p/c"],
      agent: "script",
      machine: "local",
    };
    return { sees, after: isDone(towline) };
  }),
  finding("blocked", "one setup that fails for several tasks", async ({ sandbox, repo, towline }) => {
    await towline.runStuck(repo.plan({ setup: isMended({ sandbox }), tasks: ["a", "b"] }));
    return {
      sees: { actionable: true, fix: "towline task retry p/a && towline task retry p/b" },
      after: isDone(towline),
    };
  }),
  finding("held", "a task that another waits for", async ({ repo, towline }) => {
    await towline.run(repo.plan({ tasks: ["a", { id: "b", needs: ["a"] }] }), "--draft");
    await towline.ok("task", "hold", "a");
    await towline.ok("plan", "start");
    return {
      sees: { actionable: false, fix: "towline task release p/a", dependents: ["p/b"] },
      after: isDone(towline),
    };
  }),
  finding("unwatched", "a controller that hangs", async ({ sandbox, repo, towline }) => {
    await towline.run(
      repo.plan({ run: `${sandbox.log("started")}; ${sandbox.gate("mended")}; ${WRITES_OWN_FILE}`, tasks: ["a"] }),
      "--detach",
    );
    await sandbox.logged("started");
    const pid = await towline.controllerPid();
    process.kill(pid, "SIGSTOP");
    return {
      sees: { actionable: true, fix: saying(`kill -KILL ${pid};`), evidence: saying("does not answer") },
      after: isDone(towline),
    };
  }),
  finding("unattended", "a plan that no seat covers, while another has a lead", async ({ sandbox, repo, towline }) => {
    await towline.run(repo.plan({ lead: "on", leadAgent: "script", tasks: ["a"] }, "led"));
    await towline.run(repo.plan({ run: sandbox.gate("never"), tasks: ["a"] }), "--detach");
    return { sees: { actionable: false, subject: "p", fix: "towline seat take plan@p" } };
  }),
  finding("wakes-spent", "a lead that has left its seat", async ({ repo, towline }) => {
    const agents = { boss: { kind: "command", command: "towline task retry p/a >&2; echo {}" } };
    const work = {
      repairs: 0,
      run: "echo $TOWLINE_ATTEMPT > a.txt",
      tasks: [{ id: "a", checks: ["grep -q 3 a.txt"] }],
    };
    await towline.runStuck(repo.plan({ lead: "on", leadAgent: "boss", leadWakes: 1, agents, ...work }));
    return {
      sees: { actionable: true, fix: "towline plan start plan@p" },
      besides: ["blocked"],
      after: isDone(towline),
    };
  }),
  finding("lost-need", "a cancelled task that another waits for", async ({ repo, towline }) => {
    await towline.run(repo.plan({ tasks: ["a", { id: "b", needs: ["a"] }] }), "--draft");
    await towline.ok("task", "cancel", "a");
    await towline.ok("plan", "start");
    return { sees: { actionable: true, fix: "towline task retry p/a", dependents: ["p/b"] }, after: isDone(towline) };
  }),
  finding("unlanded", "a join that waits for its parents to land", async ({ repo, towline }) => {
    await towline.runStuck(repo.plan({ layout: "wait", tasks: ["a", "b", { id: "c", needs: ["a", "b"] }] }));
    return { sees: { actionable: true, subject: "p/c", fix: "towline land p" }, after: isDone(towline) };
  }),
  finding("collision", "two tasks that conflict", async ({ repo, towline }) => {
    await towline.runStuck(repo.plan({ run: "echo $TOWLINE_TASK > same.txt", tasks: ["a", "b"] }));
    return {
      sees: { actionable: true, fix: "towline task retry p/b", evidence: saying("conflict in same.txt") },
      after: isDone(towline),
    };
  }),
  finding("collision", "a prediction, while the plan goes on", async ({ sandbox, repo, towline }) => {
    await towline.run(
      repo.plan({ run: "echo $TOWLINE_TASK > same.txt", tasks: ["a", "b", { id: "c", run: sandbox.gate("never") }] }),
      "--detach",
    );
    return { sees: { actionable: false, fix: null, tasks: ["p/a", "p/b"] } };
  }),
  finding("budget", "a plan's", async ({ repo, towline }) => {
    await towline.runStuck(
      repo.plan({ budget: { time: "1ms" }, maxParallel: 1, run: `sleep 0.1; ${WRITES_OWN_FILE}`, tasks: ["a", "b"] }),
    );
    return {
      sees: { actionable: true, subject: "p", fix: saying("towline plan start p --budget time=") },
      after: isDone(towline),
    };
  }),
  finding("budget", "a task's", async ({ sandbox, repo, towline }) => {
    const tasks = [{ id: "a", budget: { time: "1ms" }, checks: [isMended({ sandbox })] }];
    await towline.runStuck(repo.plan({ run: `sleep 0.1; ${WRITES_OWN_FILE}`, tasks }));
    return {
      sees: { actionable: true, subject: "p/a", fix: saying("towline task retry p/a --budget time=") },
      after: isDone(towline),
    };
  }),
  finding("combination", "a final check that fails", async ({ sandbox, repo, towline }) => {
    await towline.runStuck(repo.plan({ finalChecks: [isMended({ sandbox })], tasks: ["a"] }));
    return {
      sees: { actionable: true, fix: "towline plan start p", evidence: saying("fail together") },
      after: isDone(towline),
    };
  }),
  finding("plan-stopped", "on purpose", async ({ sandbox, repo, towline }) => {
    await towline.run(
      repo.plan({ maxParallel: 1, run: `${sandbox.gate("mended")}; ${WRITES_OWN_FILE}`, tasks: ["a", "b"] }),
      "--detach",
    );
    await towline.ok("plan", "stop", "--now");
    return { sees: { actionable: false, fix: "towline plan start p" }, after: isDone(towline) };
  }),
  finding("plan-stopped", "by a base that fails", async ({ sandbox, repo, towline }) => {
    const agent = faultyAgent(sandbox, HOLD);
    sandbox.open("mended");
    await towline.run(repo.plan(agent, "first"), "--yes");
    await towline.runStuck(repo.plan({ ...agent, checks: ["test -f a.txt"] }));
    return { sees: { actionable: true, fix: "towline plan start p --yes" }, after: isDone(towline) };
  }),
  finding(
    "unwatched",
    "a controller that was stopped, beside which no worker is called idle",
    async ({ sandbox, repo, towline }) => {
      const run = `${sandbox.gate("mended")}; ${WRITES_OWN_FILE}`;
      await towline.run(repo.plan({ run, thresholds: { idle: "1ms", openCall: "1ms" }, tasks: ["a"] }), "--detach");
      await found(towline, "idle");
      await towline.ok("controller", "stop");
      return {
        sees: { actionable: true, fix: "towline controller start", evidence: saying("the state of a is unknown") },
        after: isDone(towline),
      };
    },
  ),
  finding("delivered", "in landing order, with size and evidence", async ({ repo, towline }) => {
    await towline.run(
      repo.plan({
        checks: ["true"],
        tasks: [
          { id: "b", needs: ["a"] },
          { id: "a", run: "seq 3 > a.txt; : > README.md" },
        ],
      }),
    );
    expect((await findings(towline)).map(({ subject }) => subject)).toEqual(["p/a", "p/b"]);
    return { sees: { actionable: false, fix: null, evidence: "2 files, +3 -1; verified by 1 check. On towline/p/a." } };
  }),
  finding(
    "slow-path",
    "an operation that is slow, and not one that waits on purpose",
    async ({ sandbox, repo, towline }) => {
      sandbox.write("home/towline.yaml", "thresholds: { slowTypical: 3s }");
      await towline.run(repo.plan({ run: `sleep 4; ${WRITES_OWN_FILE}`, tasks: ["a"] }));
      sandbox.program("git", 'case "$*" in *diff*) sleep 4;; esac; exec /usr/bin/git "$@"');
      await towline.ok("task", "diff", "a");
      expect(
        (await allFindings(towline)).filter(({ kind }) => kind === "slow-path").map(({ subject }) => subject),
      ).toEqual(["task diff"]);
      expect((await towline.ok("report")).findings.map(({ kind }) => kind)).toEqual(["delivered"]);
      return { sees: { actionable: false, fix: null, evidence: saying("1 call in the last hour") } };
    },
  ),
];
