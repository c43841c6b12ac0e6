import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ACP_PRESETS } from "../../src/core/definition.ts";
import { type ModelRequest, never, startModelServer } from "../support/model-server.ts";
import { acpRig } from "./support/acp-rig.ts";
import { prepareAgents } from "./support/agents.ts";
import { OPENCODE_SETTINGS, prepareOpenCode } from "./support/opencode.ts";

/** An MCP server with one tool, `echo`. */
const TOOL_SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "t", version: "1" } },
    "tools/list": { tools: [{ name: "echo", inputSchema: { type: "object", properties: { word: { type: "string" } } } }] },
    "tools/call": { content: [{ type: "text", text: "echoed " + params?.arguments?.word }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
})`;
const tools = { name: "towline", command: process.execPath, args: ["-e", TOOL_SERVER] };
const echo = (word: string) => ({ tool: "towline_echo", input: { word } });
const write = (filePath: string) => ({ tool: "write", input: { filePath, content: "written" } });
const PATIENT = { timeout: 120_000 };

async function openCode(permission?: object) {
  const server = await startModelServer();
  onTestFinished(() => server.close());
  const rig = acpRig({ command: ACP_PRESETS.opencode, preset: "opencode" }, (home) => ({
    ...prepareAgents(home, server),
    ...prepareOpenCode(home, server),
  }));
  const file = join(rig.home, OPENCODE_SETTINGS);
  if (permission) writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), permission }));
  return { ...rig, server, settings: () => readFileSync(file, "utf8") };
}

async function website() {
  const visits: string[] = [];
  const site = createServer((request, response) => {
    visits.push(request.url ?? "");
    response.end("a page");
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  const fetch = (path: string) => ({ tool: "webfetch", input: { url: origin + path, format: "text" } });
  return { origin, visits, fetch };
}

const textsFrom = (who: string, request?: ModelRequest) =>
  (request?.history ?? []).filter(({ from }) => from === who).map(({ text }) => text);

test("OpenCode works, takes two steers, and continues its session on the chosen model", async () => {
  const { server, start, readBack, worktree } = await openCode();
  const gate = "until test -f go; do sleep 0.1; done; echo through; exit 3";
  server.script({ attempt: 1 }, [write(join(worktree, "a.txt")), { run: gate }, echo("one"), { say: "All done." }]);

  const first = start({ model: "scripted/priced", tools });
  const controls = await first.host.when(() => first.host.activities.includes(`Shell: ${gate}`));
  expect(controls.steer("m1", "Use tabs. [m1]")).toBe(true);
  expect(controls.steer("m2", "No, spaces. [m2]")).toBe(true);
  expect(first.host.mail).toEqual(["sending packet", "received packet", "sending m1", "sending m2"]);
  writeFileSync(join(worktree, "go"), "");

  expect(await first.result).toEqual({ outcome: "finished", summary: expect.stringMatching(/done\.$/i) });
  expect(first.host.mail.slice(4)).toEqual(["received m1", "received m2"]);
  expect(controls.steer("m3", "Too late. [m3]")).toBe(false);
  const said = textsFrom("user", server.requests.at(-1)).join("\n");
  expect(said.match(/\[m\d\]/g)).toEqual(["[m1]", "[m2]"]);
  expect(readFileSync(join(worktree, "a.txt"), "utf8")).toBe("written");
  expect(first.host.questions).toEqual([]);
  expect(first.host.text).toMatch(/^> Edit: a\.txt\n/);
  expect(first.host.text).toContain(`> Shell: ${gate}\n  through\n  (exit 3)\n`);
  expect(first.host.text).toContain('> towline_echo: {"word":"one"}\n  echoed one\nAll done.\n');

  // OpenCode tells the cost of the session, and the tokens of only its last request.
  const served = server.requests.length;
  const [cost, tokens, ...more] = first.host.deltas;
  expect(more).toEqual([]);
  expect(tokens).toMatchObject({ model: "scripted/priced", cost: null, input: expect.any(Number) });
  const price = tokens ? (tokens.input + tokens.cacheRead + tokens.cacheWrite + tokens.output) / 1000 : 0;
  expect(price).toBeGreaterThan(0);
  expect(cost?.cost).toBeCloseTo(served * price);

  const resume = first.host.sessionId ?? "";
  server.script({ attempt: 2 }, [echo("two"), { say: "Repaired." }]);
  const second = start({ attempt: 2, resume, model: "scripted/priced", counters: first.host.counters, tools });
  expect(await second.result).toEqual({ outcome: "finished", summary: "Repaired." });
  expect(second.host.text).toBe('> towline_echo: {"word":"two"}\n  echoed two\nRepaired.\n');
  expect(second.host.deltas[0]?.cost).toBeCloseTo(2 * price);
  expect(textsFrom("assistant", server.requests.at(-1))).toContain("All done.");
  expect(new Set(server.requests.map(({ model }) => model))).toEqual(new Set(["priced"]));

  expect(await readBack(resume, ["[m1]", "[m2]", "[m3]", "All done."])).toEqual(["[m1]", "[m2]"]);
  expect(server.requests).toHaveLength(served + 2);
});

test("OpenCode asks about what is beyond its reach, and keeps the user's own rules", async () => {
  const rig = await openCode({ "*": "allow", bash: { "touch forbidden": "deny" } });
  const { server, start, root, worktree } = rig;
  const { origin, visits, fetch } = await website();
  const settings = rig.settings();
  const subagent = { tool: "task", input: { description: "Help", prompt: "Help me.", subagent_type: "general" } };
  server.script({ attempt: 1 }, [
    { run: "touch refused" },
    { run: "touch granted" },
    { run: "touch forbidden" },
    write(join(worktree, "inside")),
    write(join(root, "outside")),
    fetch("/refused"),
    echo("free"),
    subagent,
  ]);

  const asking = start({ permissions: "ask", tools });
  asking.host.answer = async (request) => request.includes("granted");
  expect(await asking.result).toEqual({ outcome: "finished", summary: "Done." });
  expect(asking.host.questions).toEqual([
    "Shell: touch refused",
    "Shell: touch granted",
    `Edit: ${join(root, "outside")}`,
    `Fetch: ${origin}/refused`,
  ]);
  const made = ["refused", "granted", "forbidden", "inside", "../outside"];
  expect(made.filter((name) => existsSync(join(worktree, name)))).toEqual(["granted", "inside"]);
  expect(asking.host.text).toContain("! Denied: Shell: touch refused\n");
  expect(textsFrom("tool", server.requests.at(-1)).slice(-2)).toEqual([
    "echoed free",
    expect.stringContaining("unavailable tool 'task'"),
  ]);
  expect(visits).toEqual([]);
  expect(rig.settings()).toBe(settings);
});

test("OpenCode's own questions are answered by the turn's reach", async () => {
  const { server, start, root } = await openCode();
  const { visits, fetch } = await website();
  server.script({ attempt: 1 }, [{ run: `touch ${root}/by-command` }, fetch("/allowed"), write(join(root, "granted"))]);
  const online = start({ network: true });
  online.host.answer = async () => true;
  expect(await online.result).toMatchObject({ outcome: "finished" });
  expect(online.host.questions).toEqual([expect.stringContaining(`Edit: ${join(root, "granted")}`)]);

  server.script({ attempt: 2 }, [write(join(root, "full")), fetch("/full")]);
  const full = start({ attempt: 2, permissions: "full" });
  expect(await full.result).toMatchObject({ outcome: "finished" });
  expect(full.host.questions).toEqual([]);
  expect(["by-command", "granted", "full"].filter((name) => !existsSync(join(root, name)))).toEqual([]);
  expect(visits).toEqual(["/allowed", "/full"]);
});

test("OpenCode stops its tool when interrupted, and its session outlives a kill", async () => {
  const { server, start, readBack, worktree } = await openCode();
  server.script({ attempt: 1 }, [{ run: "echo $$ > pid.new; mv pid.new pid; while test -f pid; do sleep 0.1; done" }]);
  const first = start();
  const pid = await vi.waitFor(() => Number(readFileSync(join(worktree, "pid"), "utf8")), PATIENT);
  (await first.host.when()).interrupt();
  expect(await first.result).toEqual({ outcome: "interrupted" });
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), PATIENT);

  const resume = first.host.sessionId ?? "";
  server.script({ attempt: 2 }, [never]);
  const second = start({ attempt: 2, resume });
  await server.requested({ attempt: 2 });
  second.host.kill();
  expect(await second.result).toMatchObject({ outcome: "died", message: expect.stringContaining("SIGKILL") });
  expect(second.host.mail).toEqual(["sending packet"]);
  expect(await readBack(resume, ["attempt 2", "attempt 3"])).toEqual(["attempt 2"]);
});

test("OpenCode's refusals and failures are told apart only where it has a field for them", async () => {
  const { server, start } = await openCode();
  expect(await start({ resume: "ses_missing" }).result).toMatchObject({ outcome: "unresumable" });
  expect(await start({ model: "scripted/gone" }).result).toMatchObject({ provider: { class: "model" } });
  expect(server.requests).toEqual([]);

  server.script({}, [{ fail: "credentials" }]);
  expect(await start().result).toEqual({
    outcome: "errored",
    message: expect.stringContaining("Scripted credentials failure"),
    provider: { class: "unclassified" },
  });
});
