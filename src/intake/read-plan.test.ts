import { homedir } from "node:os";
import { basename, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { needsOf, read, refusal } from "./fixtures/folder.ts";
import { projectPaths } from "./projects.ts";

test("a plan of one title gets every default", async () => {
  expect(await read({ "plan.yaml": "tasks: Store tags" })).toEqual({
    id: "plan",
    idIsDefault: true,
    title: "plan",
    brief: "",
    maxParallel: 3,
    maxChecks: 3,
    disk: { keepLogs: 2_592_000_000, keepSpareWorktrees: 86_400_000, minFreeDisk: 500_000_000 },
    keepAwake: true,
    budget: { cost: null, tokens: null, time: null },
    notify: null,
    thresholds: {},
    lead: {
      stays: false,
      wakes: 20,
      budget: { cost: 10, tokens: null, time: 7_200_000 },
      settings: expect.objectContaining({ agent: expect.objectContaining({ name: "codex" }), review: false }),
    },
    pullRequests: "each",
    tasks: [
      {
        id: "store-tags",
        contract: { title: "Store tags", goal: "", scope: [], acceptance: [], checks: [], smoke: null },
        needs: [],
        checkout: expect.stringContaining("towline-intake-"),
        priority: 0,
        issue: null,
        gates: [],
        pr: null,
        forge: {},
        tags: [],
        overrides: [],
        ticked: false,
        settings: {
          agent: { name: "codex", kind: "codex", model: null, command: null },
          base: null,
          layout: "join",
          setup: null,
          teardown: null,
          checks: [],
          finalChecks: [],
          review: null,
          reviewer: null,
          reviewers: [{ name: "codex", kind: "codex", model: null, command: null }],
          replicas: [],
          synthesis: false,
          restack: "merge",
          env: {},
          repairs: 2,
          timeout: 7_200_000,
          checkTimeout: 1_800_000,
          commitMessage: "{{title}}",
          branch: "towline/{{plan}}/{{task}}",
          prTitle: "{{title}}",
          reviews: "ask",
          ciTimeout: 900_000,
          permissions: "workspace",
          network: false,
          taskBudget: { cost: null, tokens: null, time: null },
          resume: "auto",
          usageCeiling: 80,
          extraUsage: false,
        },
      },
    ],
  });
});

test("flags beat the task, which beats the plan, the project and the home", async () => {
  const files = {
    "plan.yaml": "base: plan\ntimeout: 3\nrepairs: 3\ntasks: [{ title: a, repairs: 4, base: task }]",
    "towline.yaml": "base: project\ntimeout: 2\nlayout: chain\nmaxParallel: 9",
    "home/towline.yaml": "base: home\nlayout: wait\ncheckTimeout: 1\nmaxParallel: 2",
  };
  expect(await read(files, { flags: { base: "flag" } })).toMatchObject({
    maxParallel: 9,
    tasks: [
      {
        settings: { base: "flag", repairs: 4, timeout: 3000, layout: "chain", checkTimeout: 1000 },
        overrides: ["base", "repairs"],
      },
    ],
  });
});

test("agents and env merge by name across layers", async () => {
  const { tasks } = await read({
    "plan.yaml": `env: { B: 1.10, c: true, PORT: "{{port}}" }
tasks:
  - { title: a, agent: Mod, env: { A: task } }
  - { title: b, agents: { claude: { model: big } } }`,
    "towline.yaml": "agent: claude\nenv:\n  A: project\n  B: project\n  C:\n  TREE: {{worktree}}",
    "home/towline.yaml": "agents: { mod: { kind: command, command: true } }",
  });
  expect(tasks[0]?.settings.env).toEqual({
    A: "task",
    B: "1.10",
    C: "",
    c: "true",
    PORT: "{{port}}",
    TREE: "{{worktree}}",
  });
  expect(tasks[0]?.settings.agent).toEqual({ name: "mod", kind: "command", command: "true" });
  expect(tasks[1]).toMatchObject({ settings: { agent: { kind: "claude", model: "big" } }, overrides: ["agent"] });
});

test.each([
  ["", "", ["project"]],
  ["checks: [plan]", "checks: [own, plan, own]", ["plan", "own"]],
  ["checks: []", "checks: own", ["own"]],
  ["checks:", "checks: []", ["project"]],
])("with %j on the plan and %j on the task, the checks are %j", async (plan, task, checks) => {
  const files = { "plan.yaml": `${plan}\ntasks:\n  - title: a\n    ${task}`, "towline.yaml": "checks: project" };
  const [first] = (await read(files)).tasks;
  expect(first).toMatchObject({ contract: { checks }, overrides: [] });
  expect(first?.settings.checks).not.toContain("own");
});

test("the plan's smoke command is each task's default", async () => {
  const { tasks } = await read({
    "p.yaml": "smoke: all\ntasks: [a, { title: b, smoke: own }, { title: c, smoke: [] }]",
  });
  expect(tasks.map((task) => task.contract.smoke)).toEqual(["all", "own", null]);
});

test("a task in another project takes that project's settings", async () => {
  const { tasks } = await read({
    "plans/plan.yaml": "tasks: [a, { title: b, project: near }, { title: c, project: far }]",
    "towline.yaml": "setup: default",
    "plans/near/towline.yaml": "setup: beside the plan",
    "near/towline.yaml": "setup: not this one",
    "far/towline.yaml": "setup: under the root",
  });
  expect(tasks.map((task) => task.settings.setup)).toEqual(["default", "beside the plan", "under the root"]);
  expect(basename(tasks[2]?.checkout ?? "")).toBe("far");
  expect(projectPaths("~/api", ["/a", "/b"])).toEqual([join(homedir(), "api")]);
});

test("the plan's id comes from the flag, the file, or the file's name", async () => {
  const named = { "plan.yaml": "id: 1.10\ntasks: a" };
  expect(await read(named, { flags: { id: "flag" } })).toMatchObject({ id: "flag", idIsDefault: false });
  expect(await read(named)).toMatchObject({ id: "1.10", idIsDefault: false });
  expect(await read({ "My plan (2).YML": "tasks: a" })).toMatchObject({ id: "my-plan-2", idIsDefault: true });
});

test.each([{ id: "../up" }, { agent: "cluade" }, { maxParallel: 0 }, { base: "--all" }])(
  "the flag %j is a usage error",
  async (flags) => {
    expect(await refusal({ "plan.yaml": "tasks: a" }, { flags })).toMatchObject({ code: "usage" });
  },
);

test("a missing title is the goal's first line, clipped", async () => {
  const { tasks } = await read({ "plan.yaml": `tasks: [{ goal: "One.\\nTwo." }, { goal: ${"word ".repeat(40)} }]` });
  expect(tasks[0]).toMatchObject({ id: "one", contract: { title: "One.", goal: "One.\nTwo." } });
  expect(tasks[1]?.contract.title).toMatch(/^word .{66}…$/);
});

test("a need names an id, or else a title", async () => {
  const plan = await read({
    "plan.yaml": `tasks:
  - { id: a, title: b }
  - { id: b, title: Read and write }
  - { id: c, title: C, needs: [b, READ AND WRITE] }
  - { id: d, title: D, Depends-On: "a, c" }
  - { id: e, title: E, after: d }`,
  });
  expect(needsOf(plan)).toEqual({ a: [], b: [], c: ["b"], d: ["a", "c"], e: ["d"] });
});

test("reordering the tasks changes none of them", async () => {
  const tasks = ["Store tags", "🎉", { goal: "Sök", needs: "Store tags" }, { id: "x", title: "X", needs: ["sök"] }];
  const byId = async (order: unknown[]): Promise<unknown> => {
    const project = { root: "/project", settings: undefined };
    const plan = await read({ "plan.json": JSON.stringify({ tasks: order }, null, 1) }, { project });
    return Object.fromEntries(plan.tasks.map((task) => [task.id, task]));
  };
  const expected = await byId(tasks);
  const orders = fc.shuffledSubarray(tasks, { minLength: tasks.length });
  await fc.assert(
    fc.asyncProperty(orders, async (order) => {
      expect(await byId(order)).toEqual(expected);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("a budget at the top is the plan's, and in a task that task's, over taskBudget", async () => {
  const plan = "budget: {cost: 20}\ntaskBudget: {tokens: 1M, time: 1h}\ntasks: [a, {title: b, budget: {tokens: 5k}}]";
  const { budget, tasks } = await read({ "plan.yaml": plan, "towline.yaml": "budget: time=8h" });

  expect(budget).toEqual({ cost: 20, tokens: null, time: 28_800_000 });
  expect(tasks.map(({ settings }) => settings.taskBudget)).toEqual(
    [1_000_000, 5000].map((tokens) => ({ cost: null, tokens, time: 3_600_000 })),
  );
});

test("an ACP agent is a preset, a preset with a model, or any command", async () => {
  const agents =
    "agents: {big: {kind: opencode, model: p/m}, own: {kind: acp, command: /opt/opencode acp}, any: {kind: acp, command: x --acp}}";
  const tasks = ["gemini", "big", "own", "any"].map((agent) => `{title: ${agent}, agent: ${agent}}`);

  expect(
    (await read({ "plan.yaml": `${agents}\ntasks: [${tasks}]` })).tasks.map(({ settings }) => settings.agent),
  ).toMatchObject([
    { kind: "acp", preset: "gemini", command: "gemini --acp" },
    { kind: "acp", preset: "opencode", command: "opencode acp", model: "p/m" },
    { preset: "opencode", command: "/opt/opencode acp" },
    { preset: null, command: "x --acp" },
  ]);
});
