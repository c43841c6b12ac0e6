import { createHash } from "node:crypto";
import { expect, Repo, test } from "../support/scenario.ts";

const idsOf = ({ tasks }) => tasks.map(({ id }) => id);

test("the catalog is filtered by project and text, and says what it counted", async ({ sandbox, repo, towline }) => {
  const other = Repo.create(sandbox, "shop");
  other.write({ "src/file": "" });
  const tasks = ["a", { id: "b", tags: ["Billing"], project: other.root }, "old"];
  await towline.run(repo.plan({ tasks }), "--draft");
  await towline.ok("task", "cancel", "old");
  await towline.ok("archive", "p/old", "--abandon");
  const list = (...flags) => towline.ok("task", "list", ...flags);

  expect(await list()).toMatchObject({ total: 2, archivedLeftOut: 1, scope: { archived: false } });
  expect(await list("--all")).toMatchObject({ total: 3, archivedLeftOut: 0, scope: { archived: true } });
  expect(idsOf(await list("--status", "archived"))).toEqual(["p/old"]);
  expect(idsOf(await list("--project", "."))).toEqual(["p/a"]);
  expect(idsOf(await list("--project", "../shop/src"))).toEqual(["p/b"]);
  expect((await towline.exec("task", "list", "--project", "shop", "--search", "bill")).stdout).toMatch(
    /^p\/b +ready +Do b\n\n1 task in this home matches project \S+shop and search "bill", not counting archived ones/m,
  );
  expect(await towline.json("task", "list", "--project", "shpo")).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining("knows project and shop") },
  });
});

test("pages of long texts stay within 32 KiB, and a ref leads to the original until it is edited", async ({
  repo,
  towline,
}) => {
  const goal = '"標籤" 🙂 '.repeat(1000).trim();
  const tasks = Array.from({ length: 40 }, (_, index) => ({ id: `t${index + 10}`, title: "é".repeat(150), goal }));
  await towline.run(repo.plan({ tasks }), "--draft");
  const { stdout } = await towline.exec("task", "list", "--limit", "100", "--json");
  const first = JSON.parse(stdout).data;
  const { ref } = first.tasks[0];

  expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(32 * 1024);
  expect(Buffer.byteLength(stdout)).toBeGreaterThan(30 * 1024);
  expect(first.tasks[0]).toMatchObject({ title: `${"é".repeat(126)}…`, titleCut: true, summaryCut: true });
  const { record } = await towline.ok("task", "inspect", ref.task, "--digest", ref.digest);
  expect(record.contract.goal).toBe(goal);
  expect(createHash("sha256").update(JSON.stringify(record)).digest("hex")).toBe(ref.digest);

  await towline.run(repo.plan({ tasks: [{ ...tasks[0], goal: "Less" }, ...tasks.slice(1), "new"] }), "--draft");
  const second = await towline.ok("task", "list", "--cursor", first.nextCursor);
  expect([...idsOf(first), ...idsOf(second)]).toEqual(tasks.map(({ id }) => `p/${id}`));
  expect(second).toMatchObject({ total: 41, nextCursor: null });

  const stale = await towline.json("task", "inspect", ref.task, "--digest", ref.digest);
  expect(stale).toMatchObject({ code: 2, error: { code: "stale_digest" }, data: { ref: { revision: 2 } } });
  expect((await towline.paste(stale.error.fix)).stdout).toContain("Goal\n  Less\n");
  const misused = await towline.json("task", "list", "--search", "-é' ", "--cursor", first.nextCursor);
  expect((await towline.paste(misused.error.fix)).stdout).toContain(`No task in this home matches search "-é'"`);
});

test("attention follows a run whatever the filters, and a briefing leads on", async ({ sandbox, repo, towline }) => {
  const go = sandbox.path("go");
  const tasks = [
    { id: "failing", run: `test -f ${go} && echo done > failing.txt` },
    { id: "checked", checks: [sandbox.gate("check")] },
    { id: "later", needs: ["failing"] },
  ];
  await towline.run(repo.plan({ tasks, repairs: 0 }), "--detach");
  await towline.reaches("failing", "blocked");
  await towline.reaches("checked", "verifying");
  await towline.ok("question", "ask", "later", "Which colour?");
  await towline.ok("send", "later", "Keep it small");
  const refs = (...ids) => ids.map((id) => ({ task: `p/${id}`, revision: 1 }));

  expect(await towline.ok("task", "list", "--search", "nothing")).toMatchObject({
    tasks: [],
    attention: {
      questions: { count: 1, tasks: 1, refs: refs("later"), omitted: 0, filter: "questions" },
      jobs: { refs: expect.arrayContaining([expect.objectContaining({ task: "p/checked" })]) },
      unknown: { count: 0, refs: [] },
      work: { count: 2, refs: refs("checked", "failing") },
    },
  });
  expect((await towline.exec("task", "list", "--attention", "questions")).stdout).toMatch(
    /^p\/later .*live or failed work +2 +--attention work +p\/checked and p\/failing$/ms,
  );
  const later = await towline.ok("task", "context", "later");
  expect(later).toMatchObject({
    needs: [{ task: "p/failing", met: false }],
    mail: [{ state: "queued", text: "Keep it small" }],
    questions: [{ text: "Which colour?" }],
    next: { action: "wait", command: "towline task context p/failing" },
  });

  const [, fix] = /^Next: (.*)/m.exec((await towline.paste(later.next.command)).stdout);
  sandbox.write("go", "");
  sandbox.open("check");
  await towline.ok("task", "cancel", "later");
  await towline.paste(fix);
  await towline.settled();
  const { attention } = await towline.ok("task", "list");
  expect(attention).toMatchObject({ questions: { count: 0 }, jobs: { tasks: 0 }, work: { count: 0 } });
  expect((await towline.ok("task", "context", "failing")).next.command).toBe("towline land p/failing");
});

test("a long record reaches a slow reader whole, and one that stops early is no failure", async ({ repo, towline }) => {
  const goal = "Größe ".repeat(100_000).trim();
  await towline.run(repo.plan({ tasks: [{ id: "a", goal }] }), "--draft");
  const cut = await towline.spawn("bash", ["-o", "pipefail", "-c", "towline task inspect p/a | head -c 3"]).done;
  // A pipe that does not block, as another Node process leaves it, refuses what it has no room for.
  const nonBlocking = towline.with({ env: { NODE_OPTIONS: "--import=data:text/javascript,process.stdout" } });

  expect(cut).toMatchObject({ code: 0, output: "p/a" });
  expect((await nonBlocking.ok("task", "inspect", "p/a")).record.contract.goal === goal).toBe(true);
});
