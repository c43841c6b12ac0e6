import { existsSync } from "node:fs";
import { version } from "../../package.json";
import { parseInput } from "../../src/cli/arguments.ts";
import { OPERATIONS } from "../../src/operations/table.ts";
import { expect, test } from "../support/scenario.ts";

test("every command has help, with an example that it would accept", async ({ towline }) => {
  const overview = (await towline.exec("--help")).stdout;
  for (const [name, { load }] of Object.entries(OPERATIONS)) {
    const { code, stdout } = await towline.exec(...name.split(" "), "--help");
    const [, example] = new RegExp(`Example:\\n.*towline ${name}(.*?)(\\)")?\\n`).exec(stdout);
    const operation = await load();

    expect({ code, listed: overview.includes(`  ${name}  `), json: stdout.includes("--json") }).toEqual({
      code: 0,
      listed: true,
      json: true,
    });
    expect(() => parseInput(name, operation, example.match(/"[^"]*"|\S+/g) ?? [])).not.toThrow();
  }
});

test("--version prints the package's", async ({ towline }) => {
  expect((await towline.exec("--version")).stdout).toBe(`${version}\n`);
});

test.for([
  ["tsak list", 'Did you mean "task"?'],
  ["task lst", 'Did you mean "task list"?'],
  ["retry a", 'Did you mean "task retry"?'],
  ["task", "needs a command"],
  ["run", "needs a plan's file"],
  ["run a b", '"b" is one argument too many'],
  ["run a --dryrun", 'Did you mean "--dry-run"?'],
  ["run a --max-parallel 0", "--max-parallel must be a whole number of 1 or more"],
  ["run a --layout tree", "one of join, chain, wait"],
  ["run a --agent", "--agent needs a value"],
  ["run missing.yaml", "missing.yaml"],
  ["task show nothing", 'There is no task "nothing"'],
  ["plan stop nothing", 'There is no plan "nothing"'],
  ["task list --cursor nonsense", "nextCursor"],
])("`towline %s` is bad input", async ([line, message], { towline }) => {
  expect(await towline.json(...line.split(" "))).toMatchObject({
    code: 2,
    ok: false,
    error: { message: expect.stringContaining(message) },
  });
});

test("outside a repository, with no commit, or with a base that does not exist, the error says so", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = repo.plan({ tasks: ["a"] });
  sandbox.write("new/file", "");
  const outside = towline.with({ cwd: sandbox.path("new") });

  for (const code of ["not_a_repository", "bad_base"]) {
    const result = await outside.json("run", file);
    expect(result).toMatchObject({ code: 2, error: { code } });
    await outside.paste(result.error.fix);
  }
  await outside.run(file, "--dry-run");
  expect(await towline.json("run", file, "--base", "mian")).toMatchObject({ code: 2, error: { code: "bad_base" } });
});

test("reading creates no home, and starts no controller", async ({ sandbox, towline }) => {
  expect(await towline.ok("task", "list")).toMatchObject({ tasks: [], total: 0, nextCursor: null });
  expect(await towline.ok("plan", "list")).toEqual({ plans: [], total: 0 });
  expect(await towline.ok("controller", "status")).toMatchObject({ running: false, pid: null });
  await towline.ok("controller", "stop");
  await towline.ok("doctor");

  expect(existsSync(sandbox.path("home"))).toBe(false);
});

test("the controller can be started and stopped by name", async ({ towline }) => {
  const { pid } = await towline.ok("controller", "start");
  expect(await towline.ok("controller", "status")).toMatchObject({ running: true, pid });
  await towline.ok("controller", "stop");

  expect(await towline.controllerPid()).toBeNull();
});

test("tasks are listed in pages, and a short id must be unambiguous", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a", "b", { id: "c", needs: ["a"] }] }), "--draft");
  await towline.run(repo.plan({ tasks: ["a"] }, "q"), "--draft");
  const first = await towline.ok("task", "list", "--limit", "3");
  const second = await towline.ok("task", "list", "--cursor", first.nextCursor);

  expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual(["p/a", "p/b", "p/c", "q/a"]);
  expect(second).toMatchObject({ total: 4, nextCursor: null });
  expect((await towline.ok("task", "list", "--plan", "p", "--status", "waiting")).tasks).toMatchObject([
    { id: "p/c", title: "Do c" },
  ]);
  expect(await towline.json("task", "show", "a")).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining("p/a and q/a") },
  });
  expect((await towline.exec("plan", "list")).stdout).toMatch(/^p +draft +project +2 ready, 1 waiting/m);
});

test("doctor names what is wrong, and fails only for what would stop a run", async ({ repo, towline }) => {
  const { checks } = await towline.ok("doctor");
  expect(checks.find(({ name }) => name === "settings")).toMatchObject({ status: "warning", fix: "towline init" });

  repo.write({ "towline.yaml": "chekcs: [a]\n" });
  expect(await towline.exec("doctor")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/failed +settings +towline\.yaml:1:1/),
  });
});

test("completion offers commands, flags and ids in a real bash", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }), "--draft");
  const complete = async (words) => {
    const script = `eval "$(towline completion bash)"; COMP_WORDS=(towline ${words}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _towline; echo \${COMPREPLY[*]}`;
    return (await towline.spawn("bash", ["-c", script]).done).output.trim();
  };

  expect(await complete("co")).toBe("completion controller");
  expect(await complete("task re")).toBe("retry release reconcile");
  expect(await complete("task retry ''")).toBe("p/a");
  expect(await complete("run --dr")).toBe("--dry-run --draft");
  expect(await complete("run --layout ''")).toBe("join chain wait");
});

test("a text that starts with a dash is not taken for a flag", async () => {
  const ask = await OPERATIONS["question ask"].load();

  expect(parseInput("question ask", ask, ["a", "- Which?", "--choice", "- this one", "--choice=that one"])).toEqual({
    task: "a",
    text: "- Which?",
    choice: ["- this one", "that one"],
  });
});
