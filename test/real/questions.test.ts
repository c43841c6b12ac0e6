import { describe } from "vitest";
import { expect, statuses, until } from "../support/scenario.ts";
import { test } from "./support/installed.ts";

describe.each(["claude", "codex", "opencode"])("%s", (agent) => {
  test("reads its packet, asks, gives up its slot, and has the answer in the same session", async ({
    repo,
    server,
    towline,
  }) => {
    const asks = { mcp: "ask", input: { question: "Which colour?", choices: ["red", "blue"] } };
    server.script({ attempt: 1 }, [{ run: "touch half" }, { mcp: "read_packet", input: {} }, asks]);
    const tasks = [
      { id: "a", goal: "Paint the shed" },
      { id: "b", run: "touch b" },
    ];
    const plan = await towline.runStuck(repo.plan({ agent, maxParallel: 1, tasks }), "--yes");

    expect(statuses(plan)).toEqual({ a: "blocked", b: "delivered" });
    expect((await server.requested({ step: 2 })).history.findLast(({ from }) => from === "tool").text).toContain(
      "Paint the shed",
    );
    await towline.paste((await towline.ok("question", "show", "a")).answers[1]);
    const { attempts } = await towline.reaches("a", "delivered");
    expect((await server.requested({ attempt: 2 })).packet).toMatch(/Which colour\?.*blue/s);
    expect(attempts[1].session).toBe(attempts[0].session);
    expect(repo.files("towline/p/a")).toEqual(["README.md", "half"]);
  });

  test("has a request beyond its permissions put to the user, and holds no slot meanwhile", async ({
    sandbox,
    repo,
    server,
    towline,
  }) => {
    server.script({}, [{ run: "touch allowed" }, { run: "touch denied" }]);
    const tasks = ["a", { id: "b", run: "touch b" }];
    const plan = await towline.runStuck(
      repo.plan({ agent, permissions: "ask", maxParallel: 1, notify: sandbox.log("notices", "$(cat)"), tasks }),
      "--yes",
    );

    expect(plan.tasks).toMatchObject([
      { reason: expect.stringContaining("touch allowed"), fix: "towline question show 1" },
      { status: "delivered" },
    ]);
    expect(JSON.parse(sandbox.lines("notices")[0])).toMatchObject({ event: "question", task: "p/a" });
    expect((await towline.json("answer", "1", "maybe")).code).toBe(2);
    await towline.ok("answer", "1", "allow");
    await until(async () => (await towline.ok("question", "list")).questions[0]?.text.includes("touch denied"), 200);
    await towline.ok("answer", "2", "deny");
    expect((await towline.reaches("a", "delivered")).attempts).toHaveLength(1);
    expect(repo.files("towline/p/a")).toEqual(["README.md", "allowed"]);
  });
});

test("a worker parks for a task, for a time or for a person, or gives up, and each says so", async ({
  sandbox,
  repo,
  server,
  towline,
}) => {
  const calls = {
    task: { mcp: "park", input: { awaits: "the schema", task: "slow" } },
    time: { mcp: "park", input: { awaits: "the cache to expire", seconds: 1 } },
    person: { mcp: "park", input: { awaits: "access to staging" } },
    self: { mcp: "park", input: { awaits: "myself", task: "self" } },
    impossible: { mcp: "give_up", input: { reason: "There is no such API" } },
  };
  for (const [task, call] of Object.entries(calls)) server.script({ task, attempt: 1 }, [{ run: "touch half" }, call]);
  // A parking stands, even if the request after it fails.
  server.script({ task: "person", attempt: 1 }, [{ run: "touch half" }, calls.person, { fail: "server" }]);
  const slow = { id: "slow", run: `${sandbox.gate("go")}; touch slow` };
  const stuck = towline.runStuck(
    repo.plan({ agent: "claude", maxParallel: 2, tasks: [slow, ...Object.keys(calls)] }),
    "--yes",
  );
  await server.requested({ task: "time", attempt: 2 });
  expect(await towline.task("task")).toMatchObject({
    status: "waiting",
    reason: "its worker is parked until slow is delivered (the schema)",
  });
  sandbox.open("go");
  const { tasks } = await stuck;

  expect((await server.requested({ task: "task", attempt: 2 })).packet).toContain(
    `slow is delivered, as the commit ${tasks[0].head}`,
  );
  expect(tasks.slice(3).map(({ reason }) => reason)).toEqual([
    "its worker is parked, and awaits access to staging",
    "its worker is parked, and awaits self: myself",
    "its worker says that it cannot be done: There is no such API",
  ]);
  for (const { fix } of tasks.slice(3)) await towline.paste(fix);
  expect((await towline.settled()).done).toBe(true);
});
