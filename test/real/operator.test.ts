import { join } from "node:path";
import { shellWord } from "../../src/core/text.ts";
import type { ModelRequest } from "../support/model-server.ts";
import { expect } from "../support/scenario.ts";
import { PINNED_BIN } from "./support/agents.ts";
import { test } from "./support/installed.ts";

/** The scripted model knows a conversation by a packet's heading. */
const PROMPT = "# Task user/operator, attempt 1 (talk)";

const resultsOf = ({ history }: ModelRequest) => history.filter(({ from }) => from === "tool").map(({ text }) => text);

test("Claude Code, as operator, starts, inspects and steers a plan over MCP", async ({
  sandbox,
  repo,
  server,
  towline,
}) => {
  const asks = 'if [ $TOWLINE_ATTEMPT = 1 ]; then towline question ask a "Which colour?"; else tail -1 > colour; fi';
  const settings = { agents: { script: { kind: "command", command: asks } }, checks: ["test -f colour"] };
  repo.commit({ "towline.yaml": JSON.stringify(settings) });
  await towline.runStuck(repo.plan({ run: "exit 1", repairs: 0, tasks: ["stuck"] }, "earlier"));
  server.script({ task: "operator" }, [
    { mcp: "run", input: { file: repo.plan({ run: asks, tasks: ["a"] }), detach: true } },
    async () => {
      await towline.reaches("p/a", "blocked");
      return { mcp: "task_context", input: { task: "p/a" } };
    },
    { mcp: "answer", input: { question: "p/a", text: "Teal" } },
    async () => {
      await towline.reaches("p/a", "delivered");
      return { mcp: "task_diff", input: { task: "p/a" } };
    },
    { run: "towline land p" },
    { say: "It is delivered, and yours to land." },
  ]);
  // With no terminal, Claude Code answers the prompt and ends, and nobody could allow its command.
  sandbox.write("user/.claude/settings.json", JSON.stringify({ permissions: { allow: ["Bash(towline *)"] } }));

  const { stdout } = await towline.paste(`towline operator --agent claude ${shellWord(PROMPT)} < /dev/null`);

  expect(stdout).toContain("yours to land");
  const first = JSON.stringify(server.requests[0].body);
  expect(first).toContain("# Operating Towline");
  expect(first.split("towline task retry earlier/stuck")).toHaveLength(2);
  expect(resultsOf(server.requests.at(-1))).toEqual([
    expect.stringContaining("Starting p"),
    expect.stringContaining("Which colour?"),
    expect.stringContaining("Answered question 1"),
    expect.stringContaining("+Teal"),
    expect.stringContaining("needs the user"),
  ]);
  expect(repo.show("towline/p/a", "colour")).toBe("Teal");
  expect(repo.files("main")).not.toContain("colour");
  const { history } = await towline.ok("plan", "show", "p");
  expect(history.changes.map(({ role }) => role)).toEqual(["operator", "worker", "operator"]);
});

test("Codex takes the server and the skill that it is opened with", async ({ sandbox, repo, server, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  server.script({ task: "operator" }, [{ mcp: "task_list", input: {} }, { say: "Seen." }]);
  // Its own interface needs a person, so the same arguments go to `codex exec`.
  sandbox.program("codex", `exec ${shellWord(join(PINNED_BIN, "codex"))} exec "$@"`);

  await towline.paste(`towline operator --agent codex ${shellWord(PROMPT)} < /dev/null`);

  expect(JSON.stringify(server.requests[0].body)).toContain("# Operating Towline");
  expect(resultsOf(server.requests.at(-1)).join()).toContain("p/a");
});
