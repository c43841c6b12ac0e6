import { update } from "../../src/agents/acp/fixtures/scripted.ts";
import { acpAgent, call } from "../support/acp-agent.ts";
import { DIAMOND, expect, statuses, test, WRITES_OWN_FILE } from "../support/scenario.ts";

const kindsIn = ({ spans }, types = ["attempt", "check"]) =>
  spans.filter(({ type }) => types.includes(type)).map(({ kind }) => kind);

test("plan show adds the graph, the stack and the timeline, each only when asked", async ({ repo, towline }) => {
  await towline.run(repo.plan({ checks: ["true"], tasks: DIAMOND.toReversed() }));

  const plain = await towline.ok("plan", "show", "p");
  for (const key of ["graph", "stack", "timeline"]) expect(plain).not.toHaveProperty(key);
  const { graph, stack, timeline } = await towline.ok("plan", "show", "p", "--graph", "--stack", "--timeline");

  expect(graph.edges).toContainEqual({
    task: "p/b",
    need: "p/a",
    kind: "need",
    provenance: "declared",
    evidence: "named in the plan",
    parent: true,
  });
  expect(graph.criticalPath.tasks.map(({ id }) => id).join()).toMatch(/^p\/a,p\/[bc],p\/d$/);
  expect(stack).toMatchObject([{ base: "main", pullRequest: null }]);
  expect(stack[0].tasks).toMatchObject([
    { id: "p/a", builtOn: [], size: { files: 1 } },
    { id: "p/b" },
    { id: "p/c" },
    { id: "p/d", branch: "towline/p/d", builtOn: ["p/b", "p/c"] },
  ]);
  const last = timeline.lanes.find(({ id }) => id === "p/d");
  expect(kindsIn(last)).toEqual(["work", "check"]);
  expect(last.spans[0]).toMatchObject({ kind: "needs", reason: "b and c" });
  expect(timeline.totals).toContainEqual(expect.objectContaining({ kind: "work", count: 4, unmeasured: 0 }));
  expect((await towline.ok("plan", "show", "p", "--timeline")).timeline, "a plan that is done stands still").toEqual(
    timeline,
  );

  const { stdout } = await towline.exec("plan", "show", "p", "--graph", "--stack", "--timeline");
  expect(stdout).toMatch(/b +needs a, and is built on it +declared +named in the plan/);
  expect(stdout).toMatch(/4\. +towline\/p\/d +delivered, verified +on b and c +1 file/);
  expect(stdout).toMatch(/Totals[\s\S]*Work +4/);
});

test("the timeline has an agent's cost, the plan's own checks and a wait for a person", async ({
  sandbox,
  repo,
  towline,
}) => {
  const cost = update("usage_update", { used: 1, size: 2, cost: { amount: 1.5, currency: "USD" } });
  const agent = acpAgent(sandbox, [call("w", "completed"), cost, { result: { stopReason: "end_turn" } }]);
  await towline.runStuck(repo.plan({ ...agent, checks: ["true"] }), "--yes");

  const { timeline, usage } = await towline.ok("plan", "show", "p", "--timeline");

  const [own, task] = timeline.lanes;
  expect(own).toMatchObject({ of: "plan", spans: [{ kind: "baseline" }] });
  expect(task.usage).toEqual(usage);
  expect(task.spans.find(({ kind }) => kind === "work").attempt).toMatchObject({
    agent: "mine",
    usage: { cost: { state: "partial", total: 1.5 } },
  });
  expect(task.spans.at(-1)).toMatchObject({ kind: "person", open: true });
});

test("replicas have lanes of their own, and their task waits for them", async ({ repo, towline }) => {
  await towline.json("run", repo.plan({ checks: ["true"], tasks: [{ id: "a", replicas: ["script", "script"] }] }));

  const { lanes } = (await towline.ok("plan", "show", "p", "--timeline")).timeline;

  const [task, ...replicas] = lanes.filter(({ of }) => of !== "plan");
  expect(replicas.map(({ id, of }) => `${of} ${id}`)).toEqual(["replica p/a+1", "replica p/a+2"]);
  expect(kindsIn(replicas[0])[0]).toBe("work");
  expect(kindsIn(task), "the work that it took counts once").not.toContain("work");
  expect(kindsIn(task, ["wait"])).toContain("replicas");
});

test("plan cancel --dry-run says the same each time, and changes nothing", async ({ sandbox, repo, towline }) => {
  const held = { id: "b", needs: ["a"], run: `${sandbox.gate("go")}; ${WRITES_OWN_FILE}` };
  await towline.run(repo.plan({ tasks: ["a", held, { id: "c", needs: ["b"] }] }), "--detach");
  await towline.reaches("b", "working");

  const { stdout } = await towline.exec("plan", "cancel", "p", "--dry-run");

  expect(stdout).toContain("Would cancel p, with 2 unfinished tasks: b and c.");
  expect(stdout).toContain("Kept as delivered or landed: a.");
  expect((await towline.exec("plan", "cancel", "p", "--dry-run")).stdout).toBe(stdout);
  sandbox.open("go");
  expect(statuses(await towline.settled())).toEqual({ a: "delivered", b: "delivered", c: "delivered" });
});
