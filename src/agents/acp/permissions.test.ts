import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { END, scripted } from "./fixtures/scripted.ts";

const tools = { name: "towline", command: "node", args: [] };
const edit = (...paths) => ({ kind: "edit", title: "Edit", locations: paths.map((path) => ({ path })) });
const COMMAND = { kind: "execute", title: "ls", rawInput: { command: "ls" } };
const FETCH = { kind: "fetch", title: "Fetch", rawInput: { url: "http://docs.invalid/" } };
const asking = (calls) => ({ "session/prompt": [[...calls.map((ask) => ({ ask })), END]] });

test.for([
  ["workspace", false, ["Fetch: http://docs.invalid/", "Edit: ../b", "deploy"]],
  ["workspace", true, ["Edit: ../b", "deploy"]],
  ["ask", true, ["Shell: ls", "Edit: ../b", "deploy"]],
  ["full", false, []],
])("under %s with network %s, the user is asked about %j", async ([permissions, network, questions]) => {
  const calls = [edit("new/a"), COMMAND, FETCH, edit("../b"), { kind: "other", title: "deploy" }];
  const { start, answers } = scripted(asking(calls));
  const { host, result } = start({ permissions, network });
  await result;
  expect(host.questions).toEqual(questions);
  expect(answers().filter((kind) => kind === "reject_once")).toHaveLength(questions.length);
  expect(answers().filter((kind) => kind === "allow_once")).toHaveLength(calls.length - questions.length);
});

test("an edit is inside the worktree only if all its paths are known to lead there", async () => {
  const calls = [
    edit("a", "../b"),
    edit("../work tree 2/a"),
    edit("out/a"),
    edit("out/../a"),
    edit("dangling"),
    edit(),
  ];
  const { start, answers, root, worktree } = scripted(asking(calls));
  symlinkSync(join(root, "tmp"), join(worktree, "out"));
  symlinkSync(join(root, "nothing"), join(worktree, "dangling"));
  await start().result;
  expect(answers()).toEqual(calls.map(() => "reject_once"));
});

test("Towline's tools are allowed in each agent's spelling, but not a command of that name", async () => {
  const { host, result } = scripted(
    asking([
      { title: "towline_ask" },
      { kind: "other", title: "mcp__towline__ask" },
      { kind: "other", title: "ask (towline MCP Server)" },
      { kind: "execute", title: "mcp.towline.ask", rawInput: { server: "towline", tool: "ask" } },
      { kind: "execute", title: "towline_ask", rawInput: { command: "towline_ask" } },
      { kind: "other", title: "mcp__other__ask" },
    ]),
  ).start({ permissions: "ask", tools });
  await result;
  expect(host.questions).toEqual(["Shell: towline_ask", "mcp__other__ask"]);
});

test("the user's yes holds for one call, and never becomes an `always`", async () => {
  const twice = { ask: { ...COMMAND, toolCallId: "1" } };
  const steps = [twice, twice, { ask: COMMAND, options: ["allow_always", "reject_once"] }, END];
  const { start, answers } = scripted({ "session/prompt": [steps] });
  const { host, result } = start({ permissions: "ask" });
  host.answer = async () => true;
  await result;
  expect(host.questions).toHaveLength(2);
  expect(answers()).toEqual(["allow_once", "allow_once", "cancelled"]);
});

test("an interrupt cancels the request that waits for the user", async () => {
  const { start, answers } = scripted(asking([FETCH, COMMAND]));
  const { host, result } = start();
  host.answer = () => new Promise(() => {});
  (await host.when(() => host.questions.length > 0)).interrupt();
  expect(await result).toEqual({ outcome: "interrupted" });
  expect(answers()).toEqual(["cancelled", "cancelled"]);
});

test.for([
  ["claude-acp", "workspace", "default"],
  ["claude-acp", "full", "default"],
  ["codex-acp", "workspace", "workspace-write"],
  ["codex-acp", "ask", "read-only"],
  ["codex-acp", "full", "agent-full-access"],
  ["opencode", "ask", undefined],
])("%s under %s is put in mode %s", async ([preset, permissions, modeId]) => {
  const ids = ["auto", "default", "plan", "read-only", "workspace-write", "agent-full-access"];
  const modes = { currentModeId: "auto", availableModes: ids.map((id) => ({ id, name: id })) };
  const { start, paramsOf } = scripted({ "session/new": [[{ result: { sessionId: "s1", modes } }]] }, preset);
  await start({ permissions }).result;
  expect(paramsOf("session/set_mode")).toEqual(modeId ? [{ sessionId: "s1", modeId }] : []);
});

test("a command that would leave the Codex bridge's sandbox is a question", async () => {
  const { host, result } = scripted(asking([COMMAND]), "codex-acp").start();
  await result;
  expect(host.questions).toEqual(["Shell: ls"]);
});

test("a reviewer may read its folder and its history, and nothing is a question", async () => {
  const git = (rawInput: object): object => ({ kind: "execute", title: "git", rawInput });
  const allowed = [{ ...edit("a"), kind: "read" }, { kind: "search", title: "Search" }, git({ command: "git log" })];
  const refused = [
    edit("a"),
    { ...edit("../b"), kind: "read" },
    FETCH,
    git({ command: "git commit" }),
    git({ command: "git log", workdir: "nested" }),
  ];
  const { start, answers } = scripted(asking([...allowed, ...refused]));
  const { host, result } = start({ review: { schema: {} }, permissions: "full", network: true });
  await result;
  expect(answers()).toEqual([...allowed.map(() => "allow_once"), ...refused.map(() => "reject_once")]);
  expect(host.questions).toEqual([]);
});
