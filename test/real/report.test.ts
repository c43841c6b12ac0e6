import { expect } from "vitest";
import { findings, play } from "../report/case.ts";
import { AGENTS } from "../report/cases/agents.ts";
import { until } from "../support/sandbox.ts";
import { test } from "./support/installed.ts";

for (const each of AGENTS)
  test(`${each.kind}: ${each.how}`, ({ sandbox, repo, towline, server }) =>
    play(each, { sandbox, repo, towline, server }));

test("a parked worker that holds another task up is told of again, while its plan is at rest", async ({
  sandbox,
  repo,
  server,
  towline,
}) => {
  server.script({}, [{ mcp: "park", input: { awaits: "access to staging" } }]);
  const settings = { agent: "claude", notify: `cat >> ${sandbox.path("signals/told")}`, thresholds: { alarm: "3s" } };
  await towline.runStuck(repo.plan({ ...settings, tasks: ["a", { id: "b", needs: ["a"] }] }), "--yes");
  const events = (await sandbox.logged("told", 4)).slice(0, 4).map((line) => JSON.parse(line).event);
  expect(events.sort()).toEqual(["alarm", "alarm", "blocked", "plan-stuck"]);

  await towline.ok("plan", "stop");
  await until(async () => !(await towline.controllerPid()), 250);
});

test("a healthy run with ordinary mail raises no actionable finding", async ({ repo, server, towline }) => {
  server.script({}, [{ run: "sleep 2" }, { run: 'echo "$TOWLINE_ATTEMPT" > "$TOWLINE_TASK.txt"' }]);
  const tasks = ["a", { id: "b", agent: "codex" }, { id: "c", needs: ["a", "b"] }];
  const seen = new Map();
  let isOver = false;
  const looking = (async () => {
    while (!isOver) for (const each of await findings(towline)) seen.set(`${each.kind} ${each.actionable}`, each);
  })();

  // Mail is due at once, so nothing is excused for being new.
  await towline.run(
    repo.plan({ agent: "claude", checks: ["sleep 1"], thresholds: { mail: "1ms" }, tasks }),
    "--detach",
    "--yes",
  );
  await towline.ok("send", "c", "Before it starts");
  for (const task of ["a", "b"]) {
    await server.requested({ task });
    await towline.ok("send", task, "Into its turn", "--steer");
    await towline.ok("send", task, "For its next turn");
  }
  await towline.settled();
  await towline.ok("send", "c", "A follow-up");
  await towline.settled();
  isOver = true;
  await looking;

  expect([...seen.values()].filter(({ actionable }) => actionable)).toEqual([]);
  expect([...seen.keys()]).toEqual(expect.arrayContaining(["mail-queued false", "delivered false"]));
  expect((await towline.ok("message", "list")).messages).toMatchObject(Array(6).fill({ state: "delivered" }));
});
