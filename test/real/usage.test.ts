import { describe } from "vitest";
import { never } from "../support/model-server.ts";
import { expect, kill, until } from "../support/scenario.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { overflowsAfter, test } from "./support/installed.ts";

const WORKS = { run: "touch try-$TOWLINE_ATTEMPT" };
const tokensOf = async (towline) => (await towline.ok("usage")).total.tokens;

describe.each(AGENT_KINDS)("%s", (agent) => {
  test("has its usage counted exactly across a repair and a follow-up, by attempt kind too", async ({
    repo,
    server,
    towline,
  }) => {
    server.script({}, [WORKS]);
    await towline.run(repo.plan({ agent, tasks: [{ id: "a", checks: ["test -f try-2"] }] }), "--yes");
    await towline.ok("send", "a", "Once more");
    await towline.settled();
    const { total, by } = await towline.ok("usage");

    expect(total).toMatchObject({ attempts: 3, tokens: { state: "exact", ...server.served } });
    expect(total.cost).toMatchObject(
      agent === "claude" ? { state: "exact", total: expect.toSatisfy((cost) => cost > 0) } : { state: "unknown" },
    );
    expect(by.kind.groups.map(({ name, tokens }) => [name, tokens.total])).toEqual([
      ["work", (total.tokens.total / 3) * 2],
      ["repair", total.tokens.total / 3],
    ]);
    expect((await towline.ok("session", "show", "a")).usage).toEqual(total);
  });

  test("has nothing counted twice across a kill, which is marked as partial", async ({ repo, server, towline }) => {
    server.script({}, [WORKS]);
    server.script({ attempt: 2 }, [WORKS, never]);
    const run = towline.run(repo.plan({ agent, tasks: [{ id: "a", checks: ["test -f try-3"] }] }), "--yes");
    await server.requested({ attempt: 2, step: 1 });
    await until(async () => (await tokensOf(towline)).output === server.served.output, 100);
    await kill(...towline.hostPids());
    await run;

    expect(await tokensOf(towline)).toMatchObject({ state: "partial", ...server.served });
  });

  test("has its usage counted across an overflow", async ({ repo, server, towline }) => {
    server.script({}, [WORKS]);
    server.script({ attempt: 1 }, overflowsAfter(WORKS));
    await towline.run(repo.plan({ agent, tasks: ["a"] }), "--yes");

    expect(await tokensOf(towline)).toMatchObject(server.served);
  });

  test("is interrupted by a budget of tokens, with its work kept", async ({ repo, server, towline }) => {
    server.script({ attempt: 1 }, [WORKS, WORKS, never]);
    const plan = await towline.runStuck(repo.plan({ agent, tasks: [{ id: "a", budget: { tokens: 200 } }] }), "--yes");

    expect(plan.tasks[0].reason).toContain("budget of 200 tokens is spent");
    await towline.paste(plan.fix);
    await towline.settled();
    expect(repo.files("towline/p/a")).toContain("try-1");
  });
});

test("Claude Code is held to a plan's budget of cost within one turn", async ({ repo, server, towline }) => {
  server.script({ attempt: 1 }, Array(200).fill(WORKS));
  const plan = await towline.runStuck(repo.plan({ agent: "claude", budget: { cost: 0.002 }, tasks: ["a"] }), "--yes");

  expect(plan.reason ?? "", JSON.stringify(plan.tasks)).toContain("budget of $0.0020 is spent");
  expect(server.requests.length).toBeLessThan(20);
  await towline.paste(plan.fix);
  await towline.settled();
  expect(repo.files("towline/p/a")).toContain("try-1");
});

test("OpenCode's usage is marked as partial, and is never more than was served", async ({ repo, server, towline }) => {
  server.script({}, [WORKS]);
  await towline.run(repo.plan({ agent: "opencode", tasks: [{ id: "a", checks: ["test -f try-2"] }] }), "--yes");

  expect(await tokensOf(towline)).toMatchObject({
    state: "partial",
    output: expect.toSatisfy((output) => output > 0 && output <= server.served.output),
  });
});
