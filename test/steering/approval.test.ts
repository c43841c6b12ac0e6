import { askQuestion } from "../../src/store/questions.ts";
import { openStore } from "../../src/store/store.ts";
import { Home } from "../../src/system/home.ts";
import { connectMcp } from "../support/mcp.ts";
import { expect, test, WRITES_OWN_FILE } from "../support/scenario.ts";

const SETTINGS = { agents: { script: { kind: "command", command: WRITES_OWN_FILE } }, checks: ["true"] };
const forbidden = (text: string) => ({ error: { code: "forbidden", message: expect.stringContaining(text) } });

test("an agent runs what the settings or an earlier plan have, and nothing else", async ({
  sandbox,
  repo,
  towline,
}) => {
  repo.commit({ "towline.yaml": JSON.stringify({ ...SETTINGS, budget: { cost: 5 } }) });
  const mcp = await connectMcp(towline);
  const fresh = sandbox.log("ran");
  const run = (plan: object, name = "new") =>
    mcp.call("run", { file: repo.plan({ tasks: ["a"], ...plan }, name), detach: true });

  expect(await run({}, "known")).toMatchObject({ ok: true });
  for (const plan of [
    { run: fresh },
    { tasks: [{ id: "a", smoke: fresh }] },
    { resource: "db", resources: { db: { reset: fresh } } },
    { checks: [{ command: "true", resource: "db" }], resources: { db: { reset: fresh } } },
    { review: true, reviewer: "x", agents: { x: { kind: "command", command: fresh } } },
    { lead: true, leadAgent: "x", agents: { x: { kind: "command", command: fresh } } },
    ...["setup", "teardown", "checks", "finalChecks", "notify"].map((key) => ({ [key]: fresh })),
  ])
    expect(await run(plan), JSON.stringify(plan)).toMatchObject(forbidden(fresh));
  expect(await run({ budget: { cost: 6 } })).toMatchObject(forbidden("a higher budget"));
  expect(await run({ extraUsage: true })).toMatchObject(forbidden("extraUsage"));
  expect(await run({ permissions: "full" })).toMatchObject(forbidden("permissions: full"));
  expect(await run({ sendIncluded: true })).toMatchObject(forbidden("sendIncluded"));
  expect(await run({ env: { NODE_OPTIONS: "--require x" } })).toMatchObject(forbidden("env: NODE_OPTIONS"));
  const { error } = await run({ checks: [fresh] });
  expect([await towline.ok("plan", "list"), sandbox.lines("ran")]).toMatchObject([{ total: 1 }, []]);

  await towline.with({ cwd: sandbox.root }).paste(error.fix);
  expect(await run({ checks: [fresh], budget: { cost: 4 } }, "again")).toMatchObject({ ok: true });
});

test("a draft or an edit is no way round", async ({ sandbox, repo, towline }) => {
  repo.commit({ "towline.yaml": JSON.stringify(SETTINGS) });
  const mcp = await connectMcp(towline);
  const fresh = sandbox.log("ran");
  const draft = (name: string) =>
    mcp.ok("run", { file: repo.plan({ checks: [fresh], tasks: ["a"] }, name), draft: true });

  await draft("dropped");
  await mcp.ok("plan_cancel", { plan: "dropped" });
  await draft("d");
  const refused = await mcp.call("plan_start", { plan: "d" });
  expect(refused).toMatchObject(forbidden(fresh));
  expect(await mcp.call("run", { file: sandbox.path("d.yaml") })).toMatchObject(forbidden(fresh));

  await towline.runStuck(repo.plan({ checks: ["false"], repairs: 0, tasks: ["a"] }));
  repo.plan({ checks: [fresh], agents: { x: { kind: "command", command: fresh } }, tasks: ["a"] });
  expect(await mcp.call("task_retry", { task: "p/a", edit: true })).toMatchObject(forbidden(fresh));
  expect(await mcp.call("task_retry", { task: "p/a", agent: "x" })).toMatchObject(forbidden(fresh));
  expect(sandbox.lines("ran")).toEqual([]);

  await towline.paste(refused.error.fix);
  await towline.reaches("d/a", "delivered");
  await mcp.ok("task_retry", { task: "p/a", edit: true });
  await towline.reaches("p/a", "delivered");
});

test("the user's word in a flag or an answer is not an agent's to give", async ({ repo, towline }) => {
  const file = repo.plan({ run: "exit 1", repairs: 0, tasks: ["a"] });
  await towline.runStuck(file);
  const store = openStore(new Home(towline.env.TOWLINE_HOME));
  const permit = { launch: "gone", request: 1 };
  askQuestion(store, { plan: "p", task: "p/a", text: "May I?", choices: ["allow", "deny"], askedBy: "worker", permit });
  store.close();
  const mcp = await connectMcp(towline);

  for (const [tool, input, fix] of [
    ["run", { file, yes: true }, `cd ${repo.root} && towline run ${file} --yes`],
    ["run", { issue: 7, approve: ["1a2b"] }, `cd ${repo.root} && towline run --issue 7 --approve 1a2b`],
    ["plan_start", { plan: "p", budget: "cost=9" }, "towline plan start p --budget cost=9"],
    ["plan_start", { plan: "p", extraUsage: true }, "towline plan start p --extra-usage"],
    ["task_retry", { task: "a", budget: "cost=9" }, "towline task retry a --budget cost=9"],
    ["task_retry", { task: "a", pr: 3 }, "towline task retry a --pr 3"],
    ["answer", { question: 1, text: "allow" }, "towline answer 1 allow"],
  ] as const)
    expect(await mcp.call(tool, input)).toMatchObject({ error: { code: "forbidden", fix } });
  expect((await towline.ok("plan", "show", "p")).history.total).toBe(1);
});
