import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, testWith, until } from "../support/scenario.ts";
import { inTerminal } from "../support/terminal.ts";

/** A plan for a model agent. These stories end before its first turn, so its program only records that it was started. */
function modelPlan(sandbox, repo, settings = {}) {
  sandbox.program("claude", `${sandbox.log("agent")}; exit 1`);
  return repo.plan({ agent: "claude", tasks: ["a"], ...settings });
}

test("without a terminal nothing prompts: the error shows the agent, and names the flag", async ({
  sandbox,
  repo,
  towline,
}) => {
  const user = towline.with({ env: { ANTHROPIC_API_KEY: "dummy-key" } });
  const file = modelPlan(sandbox, repo);
  const { code, error } = await user.json("run", file, "--detach");

  expect([code, error.code, error.fix]).toEqual([2, "consent_needed", `towline run ${file} --yes`]);
  expect(error.message).toMatch(/Agent: +Claude Code\nBilling: .*ANTHROPIC_API_KEY.*\nReach: .*runs .*command/);
  expect(existsSync(sandbox.path("home"))).toBe(false);
  await user.paste(`${error.fix} --detach`);
  await sandbox.logged("agent");
  expect((await user.run(repo.plan({ agent: "claude", tasks: ["b"] }, "q"), "--detach")).status).toBe("active");
});

test("an agent that is not installed is found missing before anything starts", async ({ sandbox, repo, towline }) => {
  const result = await towline.json(
    "run",
    repo.plan({ agents: { x: { kind: "codex", command: sandbox.path("codex") } }, agent: "x", tasks: ["a"] }),
    "--yes",
  );

  expect(result).toMatchObject({ code: 2, error: { code: "no_agent", fix: "npm install -g @openai/codex" } });
});

test("a base that already fails stops the plan before any agent is paid, and --yes goes on", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = modelPlan(sandbox, repo, {
    setup: sandbox.log("jobs", "setup"),
    checks: ["echo Broken before; false"],
    tasks: [{ id: "a", checks: ["own"] }],
  });
  await towline.ok("init", "--yes");
  const plan = await towline.runStuck(file);

  expect(plan).toMatchObject({
    status: "stopped",
    failure: { excerpt: "Broken before" },
    fix: "towline plan start p --yes",
  });
  expect(plan.reason).toContain("main already fails");
  expect([sandbox.lines("jobs"), sandbox.lines("agent")]).toEqual([["setup"], []]);
  await towline.paste(plan.fix);
  await sandbox.logged("agent");
});

test("a base that has been mended is checked again, once", async ({ sandbox, repo, towline }) => {
  const file = modelPlan(sandbox, repo, { checks: [`${sandbox.log("checked", "base")}; test -f mended`] });
  await towline.ok("init", "--yes");
  await towline.runStuck(file);
  repo.commit({ mended: "" });
  await towline.runStuck(file);
  await towline.runStuck(file);

  // The failure is tried twice.
  expect(sandbox.lines("checked")).toHaveLength(3);
  expect(sandbox.lines("agent")).not.toEqual([]);
});

test("a plan of command agents needs no consent, and its base is not checked", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ checks: [`${sandbox.log("checked")}; test -f a.txt`], tasks: ["a"] }));

  expect(sandbox.lines("checked")).toEqual(["a"]);
});

const PACKAGE = { "package.json": '{"scripts": {"test": "node --test"}}', "package-lock.json": "{}" };

test("init proposes setup and checks, writes only when told to, and never replaces a file", async ({
  repo,
  towline,
}) => {
  repo.commit(PACKAGE);
  const file = join(repo.root, "towline.yaml");
  const refused = await towline.json("init");
  expect(refused).toMatchObject({ code: 2, data: { setup: "npm ci", checks: ["npm test"] } });
  expect(existsSync(file)).toBe(false);

  await towline.paste(refused.error.fix);
  expect((await towline.run(repo.plan({ tasks: ["a"] }), "--dry-run")).tasks).toMatchObject([
    { setup: "npm ci", checks: ["npm test"] },
  ]);
  repo.write({ "towline.yaml": "repairs: 1\n" });
  expect((await towline.ok("init", "--yes")).written).toBe(false);
  expect(readFileSync(file, "utf8")).toBe("repairs: 1\n");
});

testWith("script --version")(
  "a first run in a terminal offers init, shows the agent, and starts nothing on a no",
  async ({ sandbox, repo, towline }) => {
    repo.commit(PACKAGE);
    const terminal = inTerminal(towline, `towline run ${modelPlan(sandbox, repo)}`);
    await until(() => terminal.seen.stdout.includes("Write this one?"));
    terminal.child.stdin.write("y");
    await until(() => terminal.seen.stdout.includes("Let this agent work on project?"));
    terminal.child.stdin.write("n");
    const { code, stdout } = await terminal.done;

    expect(code).toBe(1);
    expect(stdout).toMatch(/setup: npm ci.*Claude Code.*Billing:.*Reach:.*Nothing was started/s);
    expect(existsSync(join(repo.root, "towline.yaml"))).toBe(true);
    expect((await towline.ok("plan", "list")).total).toBe(0);
  },
);

testWith("script --version")(
  "a terminal gets a live view, with each task's status, time and activity",
  async ({ sandbox, repo, towline }) => {
    const file = repo.plan({
      run: `echo Reading the schema; ${sandbox.gate("go")}; touch $TOWLINE_TASK`,
      tasks: ["a", { id: "b", needs: ["a"] }],
    });
    const terminal = inTerminal(towline.with({ env: { NO_COLOR: "1" } }), `towline run ${file}`);
    await until(() => /a +working +\d+s +Reading the schema\r\n +b +waiting +waits for a/.test(terminal.seen.stdout));
    sandbox.open("go");

    expect(await terminal.done).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/p is done: 2 delivered.*\r\nNext: /),
    });
  },
);
