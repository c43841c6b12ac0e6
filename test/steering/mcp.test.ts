import { connectMcp } from "../support/mcp.ts";
import { expect, isRunning, test, until, WRITES_OWN_FILE } from "../support/scenario.ts";

const KIB = 1024;
const sizeOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

test("an operator gets one tool for each of its operations, with hints, within 32 KiB", async ({ towline }) => {
  const { client } = await connectMcp(towline);

  const list = await client.listTools();

  const tools = Object.fromEntries(list.tools.map((tool) => [tool.name, tool]));
  expect(sizeOf(list)).toBeLessThanOrEqual(32 * KIB);
  expect(tools.task_list.annotations).toEqual({ readOnlyHint: true, destructiveHint: false });
  expect(tools.send.annotations).toEqual({ readOnlyHint: false, destructiveHint: false });
  expect(tools.plan_cancel.annotations).toEqual({ readOnlyHint: false, destructiveHint: true });
  expect(tools.send.inputSchema.required).toEqual(["task", "text"]);
  expect(tools).toHaveProperty("session_retry_show");
  for (const name of ["land", "archive", "task_accept", "delivery_adopt", "mcp"])
    expect(tools).not.toHaveProperty(name);
  expect(Object.keys(tools.plan_start.inputSchema.properties)).toEqual(["plan", "until"]);
});

test("a call gives what --json gives, and bad arguments name their fix", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  const mcp = await connectMcp(towline);

  const { content, structuredContent, isError } = await mcp.raw("task_show", { task: "a" });

  expect(structuredContent).toEqual({ ok: true, data: await towline.task("a") });
  expect([JSON.parse(content[0].text), isError]).toEqual([structuredContent, false]);
  expect(await mcp.ok("task_list", { plan: null, search: "", all: false })).toMatchObject({ total: 1 });
  for (const [tool, input, message] of [
    ["task_show", {}, 'task_show needs "task"'],
    ["task_show", { task: "a", id: 1 }, 'no argument "id". It takes task.'],
    ["task_list", { limit: 0 }, '"limit" must be a whole number from 1 to 100, not 0'],
    ["task_lsit", {}, 'There is no tool "task_lsit"'],
  ] as const) {
    expect(await mcp.raw(tool, input)).toMatchObject({
      isError: true,
      structuredContent: { error: { code: "usage", message: expect.stringContaining(message) } },
    });
  }
  const { error } = await mcp.call("land", { target: "p", squash: true });
  expect(error).toMatchObject({ code: "forbidden", fix: "towline land p --squash" });
  await towline.paste(error.fix);
  expect(repo.files("main")).toContain("a.txt");
});

test("a large reply is cut, says where, and gives the command for the rest", async ({ repo, towline }) => {
  await towline.run(repo.plan({ run: "seq -f 'é %g' 30000 > a.txt", tasks: ["a"] }));
  const mcp = await connectMcp(towline);

  const reply = await mcp.call("task_diff", { task: "p/a" });

  expect(sizeOf(reply)).toBeLessThanOrEqual(32 * KIB);
  expect(JSON.stringify(reply.data)).toMatch(/é 1\\n.*characters cut …\].*é 30000/);
  const whole = await towline.paste(reply.cut.rest.split("shell: ")[1]);
  expect(whole.stdout).toContain("é 15000");
});

test("no call outlasts its wait, and the plan outlasts the server", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({ run: `${sandbox.gate("go")}; ${WRITES_OWN_FILE}`, tasks: ["a"] });
  await towline.run(file, "--detach");
  await towline.reaches("a", "working");
  const mcp = await connectMcp(towline, "--wait", "1");

  const [run, shown, report] = await Promise.all([
    mcp.call("run", { file }),
    mcp.ok("plan_show", { watch: true }),
    mcp.ok("report", { watch: true }),
  ]);

  expect(run).toMatchObject({ ok: true, data: { running: true, done: false } });
  expect(run.notes.at(-1)).toContain("It goes on without this call");
  expect([shown.running, report.plans[0].id]).toEqual([true, "p"]);
  await mcp.client.close();
  await until(() => !isRunning(mcp.pid));
  sandbox.open("go");
  await towline.reaches("a", "delivered");
});

test("outside a repository it must be given a project", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  const outside = towline.with({ cwd: sandbox.root });

  expect(await outside.json("mcp")).toMatchObject({ code: 2, error: { code: "not_a_repository" } });
  expect(await (await connectMcp(outside, "--project", repo.root)).ok("plan_show")).toMatchObject({ id: "p" });
});
