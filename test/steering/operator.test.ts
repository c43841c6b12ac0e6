import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { connectMcp } from "../support/mcp.ts";
import { expect, test, until } from "../support/scenario.ts";
import type { Towline } from "../support/towline.ts";
import { openOperator } from "./support.ts";

const FAILS = { run: "exit 1", repairs: 0, tasks: ["a"] };

/** Calls the hook as Claude Code does, and gives what it prints. */
async function hook(towline: Towline, session: string, event = "UserPromptSubmit") {
  const { child, done } = towline.start("report", "--hook");
  child.stdin.end(JSON.stringify({ session_id: session, hook_event_name: event, source: "compact" }));
  const { code, output } = await done;
  expect(code, output).toBe(0);
  return output;
}

test("the operator's shell is the operator, holds a seat, and is refused once it has ended", async ({
  sandbox,
  towline,
}) => {
  expect(await towline.json("operator")).toMatchObject({ code: 2, error: { code: "no_agent" } });
  const operator = await openOperator(sandbox, towline);

  await operator.ok("seat", "take");

  expect(await (await connectMcp(operator)).ok("seat_list")).toMatchObject({ seats: [{ yours: true, live: true }] });
  expect(await operator.json("mcp", "--project", ".")).toMatchObject({ error: { code: "forbidden" } });
  sandbox.open("operator");
  expect(await operator.ended).toMatchObject({ code: 0 });
  expect(await operator.json("plan", "list")).toMatchObject({ error: { code: "bad_identity" } });
  expect(await towline.ok("seat", "list")).toMatchObject({ seats: [{ live: false }] });
});

test("a session is told of each change once, by its hook or by its watcher", async ({ repo, towline }) => {
  expect(await hook(towline, "one")).toBe("");
  await towline.runStuck(repo.plan(FAILS));

  const told = await Promise.all([hook(towline, "one"), hook(towline, "one")]);
  expect(told.filter(Boolean)).toEqual([expect.stringContaining("towline task retry p/a")]);
  expect(await hook(towline, "two")).toContain("p/a");
  expect(await hook(towline, "two", "SessionStart")).toContain("p/a");

  const inSession = towline.with({ env: { CLAUDE_CODE_SESSION_ID: "one" } });
  const mcp = await connectMcp(inSession, "--wait", "1");
  expect(await mcp.ok("report", { watch: true })).toMatchObject({ findings: [], total: 1 });
  const watcher = inSession.start("report", "--watch");
  await towline.ok("plan", "cancel", "p");
  await until(() => watcher.seen.stdout.includes("Cleared"));
  watcher.child.kill();
  await watcher.done;
  expect(await hook(towline, "one")).toBe("");
  expect(await hook(towline, "two")).toContain("Cleared");

  // With 2, Claude Code would drop the prompt.
  expect(await towline.exec("report", "--hook", "--session", "one", "--plan", "gone")).toMatchObject({ code: 1 });
});

test("init adds the server, the skill and the hook only on consent, and keeps what is there", async ({
  repo,
  towline,
}) => {
  const read = (file: string) => readFileSync(join(repo.root, file), "utf8");
  repo.write({
    ".mcp.json": "{ not json",
    ".claude/settings.local.json": '{"hooks":{"SessionStart":[{"hooks":[]}]},"model":"m"}',
  });
  const broken = await towline.json("init", "--agent", "claude", "--yes");
  expect(broken).toMatchObject({ code: 2, error: { code: "bad_settings" } });
  await towline.paste(broken.error.fix);
  repo.write({ ".mcp.json": '{"mcpServers":{"mine":{"command":"x"}}}', ".codex/config.toml": 'model = "m"' });
  const before = repo.fingerprint();

  const shown = await towline.ok("init", "--agent", "claude");
  expect(shown.message).toContain("towline report --hook");
  expect(repo.fingerprint()).toEqual(before);

  await towline.paste(shown.next);
  await towline.ok("init", "--agent", "codex", "--yes");
  expect(JSON.parse(read(".mcp.json")).mcpServers).toEqual({
    mine: { command: "x" },
    towline: { command: "towline", args: ["mcp"] },
  });
  expect(JSON.parse(read(".claude/settings.local.json"))).toMatchObject({
    model: "m",
    hooks: { SessionStart: [{}, {}], UserPromptSubmit: [{}] },
  });
  expect(parse(read(".codex/config.toml"))).toMatchObject({ model: "m", mcp_servers: { towline: { args: ["mcp"] } } });
  for (const folder of [".claude", ".agents"])
    expect(read(`${folder}/skills/towline-operator/SKILL.md`)).toContain("# Operating");
  for (const agent of ["claude", "codex"])
    expect(await towline.ok("init", "--agent", agent, "--yes")).toMatchObject({ files: [], written: false });
});
