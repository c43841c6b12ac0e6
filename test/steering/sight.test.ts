import { connectMcp } from "../support/mcp.ts";
import { expect, Repo, test } from "../support/scenario.ts";
import { borrow, lendsIdentity, withLead } from "./support.ts";

const ASKS = 'towline question ask $TOWLINE_TASK "Which one?"';
const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id).sort();

test("an operator counts and finds only what is in its projects", async ({ sandbox, repo, towline }) => {
  const other = Repo.create(sandbox, "secret");
  const there = towline.with({ cwd: other.root });
  await towline.runStuck(repo.plan({ run: ASKS, tasks: ["a"] }));
  await there.runStuck(other.plan({ run: ASKS, tasks: ["a", "b"] }, "hidden"));
  await towline.runStuck(
    repo.plan({ run: "exit 1", repairs: 0, tasks: ["here", { id: "away", project: other.root }] }, "both"),
  );
  await there.ok("plan", "stop", "hidden");
  await there.ok("send", "hidden/a", "Hello", "--id", "theirs");
  await there.ok("seat", "take");
  const mcp = await connectMcp(towline);

  const lists = [
    "task_list",
    "plan_list",
    "report",
    "usage",
    "message_list",
    "question_list",
    "session_list",
    "seat_list",
    "doctor",
  ];
  const replies = await Promise.all(lists.map((name) => mcp.ok(name)));

  expect(JSON.stringify(replies)).not.toMatch(/hidden|secret|away/);
  const [catalog, plans, report, usage, messages, questions, sessions] = replies;
  expect(idsOf(catalog.tasks)).toEqual(["both/here", "p/a"]);
  expect(catalog).toMatchObject({ total: 2, attention: { questions: { count: 1 }, work: { count: 2, omitted: 0 } } });
  expect([plans.total, messages.total, questions.total, usage.total.attempts, sessions.sessions.length]).toEqual([
    1, 0, 1, 2, 2,
  ]);
  expect(report.plans.find(({ id }) => id === "both").counts).toEqual({ blocked: 1 });
  expect(await mcp.ok("task_list", { search: "a" })).toMatchObject({ total: 1 });
  for (const [tool, input] of [
    ["task_show", { task: "hidden/a" }],
    ["task_show", { task: "b" }],
    ["task_retry", { task: "both/away" }],
    ["plan_cancel", { plan: "hidden" }],
    ["plan_stop", { plan: "both" }],
    ["task_add", { plan: "hidden", title: "More" }],
    ["task_list", { project: other.root }],
    ["answer", { question: 2, text: "This" }],
    ["message_cancel", { message: "theirs" }],
    ["session_show", { session: "hidden/a#1" }],
    ["seat_release", { seat: "project@secret" }],
    ["send", { task: "plan@hidden", text: "Hello" }],
  ] as const)
    expect(await mcp.call(tool, input), tool).toMatchObject({ error: { code: "not_found" } });
  expect((await mcp.call("report", { project: "x" })).error.message).toContain("You may see project.");
  expect(await mcp.call("run", { file: sandbox.path("both.yaml") })).toMatchObject({ error: { code: "forbidden" } });

  const wider = await connectMcp(towline, "--project", other.root);
  expect(await wider.ok("task_list")).toMatchObject({ total: 5, attention: { questions: { count: 3 } } });
  expect(await wider.ok("plan_show", { plan: "both" })).toMatchObject({ id: "both" });
});

test("a lead steers its own plan, on the record, and a worker has its own task", async ({ sandbox, repo, towline }) => {
  await towline.runStuck(repo.plan({ run: ASKS, tasks: ["a"] }, "other"));
  const asks = `if [ $TOWLINE_ATTEMPT = 1 ]; then ${ASKS}; else cat > packet.txt; fi`;
  const tasks = [
    { id: "a", run: asks },
    { id: "w", run: lendsIdentity(sandbox, "worker") },
    { id: "c", needs: ["w"] },
  ];
  const lead = await connectMcp(await withLead(sandbox, repo, towline, { tasks }));
  const worker = await connectMcp(await borrow(sandbox, towline, "worker"));
  await towline.reaches("p/a", "blocked");

  expect(await lead.ok("task_list")).toMatchObject({ total: 3, attention: { questions: { count: 1 } } });
  expect(idsOf((await lead.ok("plan_list")).plans)).toEqual(["p"]);
  expect(JSON.stringify(await lead.ok("report", { project: "project" }))).not.toContain("other/");
  expect(await lead.call("answer", { question: "other/a", text: "Red" })).toMatchObject({
    error: { code: "not_found" },
  });
  expect(await worker.call("task_logs", { task: "p/a" })).toMatchObject({
    error: { code: "not_found", fix: "towline task show p/w" },
  });
  expect(await worker.ok("question_list")).toMatchObject({ total: 0 });

  await lead.ok("answer", { question: "a", text: "Red" });
  const { history } = await towline.reaches("p/a", "delivered");
  expect(repo.show("towline/p/a", "packet.txt")).toMatch(/From the lead of p:.*Red/s);
  expect(history.changes).toMatchObject([
    { by: "the worker of p/a" },
    { role: "lead", command: "towline answer a Red" },
  ]);
  expect((await towline.exec("plan", "show", "p")).stdout).toMatch(
    /the user +towline run .*the lead of p +towline answer/s,
  );

  const sent = await lead.ok("send", { task: "project@project", text: "The base is broken." });
  expect(await lead.ok("message_show", { message: sent.id })).toMatchObject({ sender: "the lead of p" });
  expect(await lead.call("seat_release", { seat: "project@project" })).toMatchObject({ error: { code: "not_found" } });
  expect(await lead.call("send", { task: "plan@p", text: "Again" })).toMatchObject({ error: { code: "refused" } });
  expect(await lead.ok("task_add", { title: "More", needs: "w" })).toMatchObject({ id: "p/more" });

  // What the user has asked or ended is theirs.
  const { id } = await towline.ok("question", "ask", "p/c", "Shall we?");
  expect(await lead.call("answer", { question: id, text: "yes" })).toMatchObject({ error: { code: "forbidden" } });
  await towline.ok("task", "cancel", "p/c");
  expect(await lead.call("task_retry", { task: "c" })).toMatchObject({ error: { code: "forbidden" } });
  expect((await towline.task("p/c")).history.changes.map(({ role }) => role)).toEqual(["user", "user"]);
});
