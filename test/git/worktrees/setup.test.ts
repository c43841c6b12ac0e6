import { readdirSync } from "node:fs";
import { expect, statuses, test, WRITES_OWN_FILE } from "../../support/scenario.ts";
import { addSubmodule, byAttempt, keepsPacket, packetOf, storeText } from "./support.ts";

const SECRET = "hunter2-in-a-file";

test("included files reach agents and checks, and neither a commit, a packet nor the store", async ({
  sandbox,
  repo,
  towline,
}) => {
  repo.commit({ ".gitignore": ".env\nlocal/\n*.log\n", ".worktreeinclude": ".env\nlocal/\ndraft.txt\n" });
  repo.write({ ".env": `API_TOKEN=${SECRET}\n`, "local/my conf": "x", "debug.log": "x", "draft.txt": "not ignored" });
  const sees = `grep -q API_TOKEN .env && test -f "local/my conf" && test ! -e debug.log && test ! -e draft.txt`;
  const forces = `${WRITES_OWN_FILE}; git add -f .`;
  const { tasks } = await towline.run(
    repo.plan({
      checks: [sees],
      teardown: "cat .env; false",
      tasks: [
        { id: "stages", run: `${sees} && ${forces}; cat .env` },
        { id: "commits", run: `${forces}; git commit -qm All` },
        // The first attempt is collected as it is, because of the nested repository.
        { id: "earlier", run: byAttempt(`${forces}; git commit -qm All; git init -q x`, "rm -rf x; touch more") },
        {
          id: "reads",
          needs: ["stages"],
          run: `${keepsPacket(sandbox)}; ${byAttempt(WRITES_OWN_FILE, "touch mended")}`,
          checks: ["cat .env; test -f mended"],
        },
      ],
    }),
  );

  for (const { branch, id } of tasks) {
    const touched = repo.git("log", "--format=", "--name-only", `main..${branch}`);
    expect(touched, id).toContain(`${id.slice(2)}.txt`);
    expect(touched, id).not.toMatch(/\.env|local/);
  }
  for (const attempt of [1, 2]) {
    expect(packetOf(sandbox, "reads", attempt)).toContain("API_TOKEN=[redacted]");
    expect(packetOf(sandbox, "reads", attempt)).not.toContain(SECRET);
  }
  expect(storeText(sandbox)).not.toContain(SECRET);
});

test("setup runs once in each worktree and again for a new lock file, and teardown before removal", async ({
  sandbox,
  repo,
  towline,
}) => {
  repo.commit({ ".gitignore": "deps/\n", "deps.lock": "v1\n" });
  const where = '$(basename "$(dirname "$PWD")")';
  await towline.run(
    repo.plan({
      maxParallel: 1,
      setup: `mkdir -p deps; touch "deps/$(cat deps.lock)"; ${sandbox.log("setup", `$TOWLINE_TASK ${where} $(cat deps.lock)`)}`,
      teardown: sandbox.log("teardown", `${where} $(ls deps)`),
      checks: ['test "$(ls deps)" = "$(cat deps.lock)"', "test -f $TOWLINE_TASK.txt"],
      tasks: [
        { id: "a", run: byAttempt("touch draft", WRITES_OWN_FILE) },
        { id: "b", needs: ["a"], run: byAttempt("echo v2 > deps.lock", `test -f deps/v2 && ${WRITES_OWN_FILE}`) },
      ],
    }),
  );

  expect(sandbox.lines("setup")).toEqual(["a p v1", "a checks v1", "b p v1", "b checks v2", "b p v2"]);
  expect(sandbox.lines("teardown")).toEqual(["checks v2"]);
  expect(readdirSync(sandbox.path("home/checks"))).toEqual([]);
});

test("what setup leaves is not the agent's work, even when setup was cut short", async ({ sandbox, repo, towline }) => {
  addSubmodule(sandbox, repo);
  repo.commit({ "tool.conf": "plain\n" });
  const file = repo.plan({
    setup: [
      "touch generated lib/built.o; echo tuned > tool.conf; mkdir -p node_modules; touch node_modules/a",
      `${sandbox.log("setup")}; ${sandbox.gate("setup")}`,
    ],
    checks: ["grep tuned tool.conf"],
    tasks: [
      { id: "idle", run: "true" },
      { id: "works", run: `${WRITES_OWN_FILE}; touch node_modules/cache` },
      { id: "edits", needs: ["works"], run: "echo more >> tool.conf; echo mine > generated" },
    ],
  });
  await towline.run(file, "--detach");
  await sandbox.logged("setup", 2);
  await towline.ok("plan", "stop", "p", "--now");
  await towline.settled();
  sandbox.open("setup");
  const { tasks } = await towline.runStuck(file);

  expect(tasks[0]).toMatchObject({ status: "blocked", reason: expect.stringContaining("changed nothing") });
  expect(repo.git("diff", "--name-only", "main", "towline/p/works")).toBe("works.txt");
  expect(repo.git("diff", "--name-only", "towline/p/works", "towline/p/edits")).toBe("generated\ntool.conf");
});

test("every check in a pooled worktree finds it as setup left it", async ({ sandbox, repo, towline }) => {
  addSubmodule(sandbox, repo);
  repo.commit({ ".gitignore": "dist/\ndeps/\n.env\n", ".worktreeinclude": ".env\n", "tool.conf": "plain\n" });
  repo.write({ ".env": "A=1\n" });
  const looks = `${sandbox.log("seen", "$(ls -d dist deps/* lib/*.o 2>/dev/null | xargs) $(cat deps/tool .env | xargs)")}`;
  await towline.run(
    repo.plan({
      setup: `mkdir deps; echo clean > deps/tool; echo B=2 >> .env; ${sandbox.log("setup", "$PWD")}`,
      checks: [`${looks}; ${sandbox.log("where", "$PWD")}`],
      tasks: [
        { id: "adds", checks: ["mkdir dist deps/cache; touch dist/out deps/cache/out lib/built.o"] },
        { id: "alters", needs: ["adds"], checks: ["echo patched > deps/tool"] },
        { id: "last", needs: ["alters"] },
      ],
    }),
  );

  const [pooled, ...others] = new Set(sandbox.lines("where"));
  expect(others).toEqual([]);
  expect(sandbox.lines("seen")).toEqual(Array(4).fill("deps/tool clean A=1 B=2"));
  expect(sandbox.lines("setup").filter((path) => path === pooled)).toHaveLength(2);
});

test("parallel tasks and their checks each get their own port and name", async ({ sandbox, repo, towline }) => {
  const logs = sandbox.log("values", "$PORT $DATABASE");
  const running = towline.run(
    repo.plan({
      env: { PORT: "{{port}}", DATABASE: "app_{{worktree}}" },
      run: `${logs}; ${WRITES_OWN_FILE}`,
      checks: [`${logs}; ${sandbox.gate("checks")}`],
      tasks: ["a-b", "a_b"],
    }),
  );
  const values = await sandbox.logged("values", 4);
  sandbox.open("checks");

  expect(statuses(await running)).toEqual({ "a-b": "delivered", a_b: "delivered" });
  for (const line of values) expect(line).toMatch(/^\d{5} app_[a-z0-9_]+$/);
  expect(new Set(values.flatMap((line) => line.split(" "))).size).toBe(8);
});

test("the environment arrives less what points at the checkout, and is not stored", async ({
  sandbox,
  repo,
  towline,
}) => {
  const dropped = {
    VIRTUAL_ENV: `${repo.root}/.venv`,
    GIT_DIR: `${repo.root}/.git`,
    GIT_INDEX_FILE: ".git/index",
    GIT_LITERAL_PATHSPECS: "1",
    TOOL_OPTIONS: `--quiet --config=${repo.root}/tool.conf`,
    CLAUDECODE: "1",
    GH_TOKEN: "a-forge-token",
  };
  const PATH = `${repo.root}/node_modules/.bin:${sandbox.env.PATH}`;
  const dump = (name: string) => `env > ${sandbox.path("signals", name)}`;
  const before = repo.fingerprint();
  await towline
    .with({ env: { ...dropped, PATH, FLAVOUR: "salted-caramel" } })
    .run(repo.plan({ run: `${dump("agent")}; ${WRITES_OWN_FILE}`, checks: [dump("check")], tasks: ["a"] }));

  for (const seen of [sandbox.lines("agent"), sandbox.lines("check")]) {
    expect(seen).toEqual(expect.arrayContaining(["FLAVOUR=salted-caramel", `PATH=${sandbox.env.PATH}`]));
    expect(seen.filter((line) => line.split("=")[0] in dropped || line.includes(repo.root))).toEqual([]);
  }
  expect(storeText(sandbox)).toContain("FLAVOUR");
  expect(storeText(sandbox)).not.toMatch(/salted-caramel|a-forge-token/);
  expect(repo.fingerprint()).toEqual(before);
});
