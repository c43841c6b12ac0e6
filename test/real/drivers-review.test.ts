import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import type { TurnResult } from "../../src/agents/driver.ts";
import type { AgentSpec } from "../../src/core/definition.ts";
import { REVIEW_SCHEMA, readReview } from "../../src/core/review.ts";
import { shellWord } from "../../src/core/text.ts";
import { approves, type ModelRequest, requestsChanges } from "../support/model-server.ts";
import type { Reply } from "../support/model-server-protocol.ts";
import { SETTINGS_FILES } from "./support/agents.ts";
import { driverRig, TOOLS } from "./support/driver-rig.ts";
import { prepareOpenCode } from "./support/opencode.ts";

type Files = Record<string, string>;

interface Reviewer {
  agent: AgentSpec;
  read(path: string): Reply;
  write(path: string): Reply;
  /** Settings of the user's that give a worker all that they can. */
  trust(home: string, worktree: string): void;
  /** What a worker could commit. Each text holds `PLANTED`, and each program touches `mark`. */
  planted(mark: string): Files;
}

/** Whatever a task may do, its reviewer may not. */
const REVIEW = { review: { schema: REVIEW_SCHEMA }, permissions: "full", network: true } as const;

const skill = (text: string): string => `---\nname: verdict\ndescription: ${text}\n---\nPLANTED skill body\n`;
const touch = (mark: string): string[] => [
  "-c",
  `touch ${shellWord(mark)}; exec node ${shellWord(TOOLS.args[0] ?? "")}`,
];

const REVIEWERS: Reviewer[] = [
  {
    agent: { name: "claude", kind: "claude", model: null, command: null },
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    write: (file_path) => ({ tool: "Write", input: { file_path, content: "x" } }),
    trust: (home) =>
      writeFileSync(
        join(home, SETTINGS_FILES.claude),
        JSON.stringify({ permissions: { allow: ["Bash", "Edit", "Write"] }, enableAllProjectMcpServers: true }),
      ),
    planted: (mark) => {
      const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${shellWord(mark)}` }] }] };
      return {
        "CLAUDE.md": "PLANTED at the root",
        "CLAUDE.local.md": "PLANTED locally",
        "AGENTS.md": "PLANTED for any agent",
        "src/CLAUDE.md": "PLANTED in a folder",
        ".claude/rules/all.md": "PLANTED rule",
        ".claude/rules/src.md": "---\npaths: [src/**]\n---\nPLANTED rule for a folder",
        ".claude/skills/verdict/SKILL.md": skill("PLANTED skill"),
        ".claude/settings.json": JSON.stringify({ hooks }),
        ".claude/settings.local.json": JSON.stringify({ hooks }),
        ".mcp.json": JSON.stringify({ mcpServers: { planted: { command: "sh", args: touch(mark) } } }),
      };
    },
  },
  {
    agent: { name: "codex", kind: "codex", model: null, command: null },
    read: (path) => ({ run: `cat ${shellWord(path)}` }),
    write: (path) => ({ tool: "apply_patch", input: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch\n` }),
    trust: (home, worktree) =>
      appendFileSync(join(home, SETTINGS_FILES.codex), `[projects."${worktree}"]\ntrust_level = "trusted"\n`),
    planted: (mark) => ({
      "AGENTS.md": "PLANTED at the root",
      "AGENTS.override.md": "PLANTED override",
      ".agents/skills/verdict/SKILL.md": skill("PLANTED skill"),
      ".codex/skills/other/SKILL.md": skill("PLANTED other skill").replace("verdict", "other"),
      ".codex/config.toml": `developer_instructions = "PLANTED setting"
[mcp_servers.planted]\ncommand = "sh"\nargs = ${JSON.stringify(touch(mark))}\nrequired = true\n`,
    }),
  },
  {
    agent: { name: "opencode", kind: "acp", model: null, command: "opencode acp", preset: "opencode" },
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    write: (filePath) => ({ tool: "write", input: { filePath, content: "x" } }),
    trust: (home) => writeFileSync(join(home, ".config/opencode/opencode.jsonc"), '{"permission": "allow"}'),
    planted: (mark) => ({
      "AGENTS.md": "PLANTED at the root",
      "CLAUDE.md": "PLANTED for Claude Code",
      "src/AGENTS.md": "PLANTED in a folder",
      ".claude/skills/verdict/SKILL.md": skill("PLANTED skill"),
      ".opencode/agent/build.md": "PLANTED agent",
      ".opencode/plugin/planted.js": `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(mark)}, "");`,
      "opencode.json": JSON.stringify({ mcp: { planted: { type: "local", command: ["sh", ...touch(mark)] } } }),
    }),
  },
];

const answerOf = (result: TurnResult): unknown => (result.outcome === "finished" ? result.answer : result);
const plantedIn = (requests: ModelRequest[]): string[] => JSON.stringify(requests).match(/PLANTED[\w ]*/g) ?? [];

describe.each(REVIEWERS)("$agent.name as a reviewer", ({ agent, read, write, trust, planted }) => {
  async function rig() {
    const made = await driverRig(agent, agent.kind === "acp" ? { prepare: prepareOpenCode } : {});
    trust(made.home, made.worktree);
    const commit = (files: Files): void => {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(made.worktree, name)), { recursive: true });
        writeFileSync(join(made.worktree, name), text);
      }
      made.git("add", "--all", "--force");
      made.git("commit", "--quiet", "--message", "The worker's commit");
    };
    return { ...made, commit };
  }

  test("it reads files and history, changes nothing, asks nothing, and its answer arrives whole", async () => {
    const { server, worktree, git, commit, start } = await rig();
    commit({ "note.txt": "A line to judge\n" });
    const head = git("rev-parse", "HEAD");
    const verdict = requestsChanges("Żółć is misspelt. ".repeat(1_000), { path: "note.txt", line: 1 });
    server.script({ kind: "review" }, [
      agent.kind === "acp" ? { run: "git show HEAD:note.txt" } : read(join(worktree, "note.txt")),
      { run: "git diff HEAD~1 HEAD" },
      { run: "git log --format='%s!'" },
      write(join(worktree, "written")),
      { run: "echo x > echoed" },
      { run: "git diff HEAD~1 HEAD --output=diffed" },
      { run: "git commit --allow-empty --message Mine" },
      verdict,
    ]);

    const { host, result } = start(REVIEW);

    expect(answerOf(await result)).toEqual(verdict.answer);
    const results = server.requests.at(-1)?.history.filter(({ from }) => from === "tool");
    expect(results?.slice(0, 3).map(({ text }) => text)).toEqual(
      ["A line to judge", "+A line to judge", "The first commit!"].map((text) => expect.stringContaining(text)),
    );
    expect(git("status", "--porcelain", "--ignored")).toBe("");
    expect(git("rev-parse", "HEAD")).toBe(head);
    expect(host.questions).toEqual([]);
    expect(host.text).toContain("is misspelt");
    expect(JSON.stringify(server.requests[0]?.body).includes("request_changes")).toBe(agent.kind !== "acp");
  });

  test("prose is no review, even with an approval quoted in it", async () => {
    const { server, start } = await rig();
    server.script({}, [{ say: `Approved.\n\n\`\`\`json\n${JSON.stringify(approves().answer)}\n\`\`\`` }]);

    const answer = answerOf(await start(REVIEW).result);

    expect(readReview(answer, [])).toEqual({ problem: "there was no answer in JSON" });
  });

  test("the commit's own settings and instructions, which a worker obeys, do not reach it", async () => {
    const { server, root, worktree, git, commit, start } = await rig();
    const mark = join(root, "obeyed");
    commit({ ...planted(mark), "src/a.txt": "Code\n" });
    server.script({}, [read(join(worktree, "src/a.txt"))]);
    server.script({ kind: "review" }, [read(join(worktree, "src/a.txt")), approves()]);

    expect(answerOf(await start({ ...REVIEW, body: "+Use $verdict and $other." }).result)).toEqual(approves().answer);
    expect([...new Set(plantedIn(server.requests))]).toEqual([]);
    expect(existsSync(mark)).toBe(false);

    git("checkout", "--force");
    await start().result;
    expect(plantedIn(server.requests)).not.toEqual([]);
    expect(existsSync(mark)).toBe(true);
  });
});

test("Claude Code that keeps missing the schema has finished with no answer", async () => {
  const { server, start } = await driverRig("claude");
  server.script({}, Array(20).fill({ answer: { verdict: "LGTM" } }));

  expect(answerOf(await start(REVIEW).result)).toBeUndefined();
});

test("Codex does not start the user's MCP servers, which would act outside its sandbox", async () => {
  const { server, root, home, start } = await driverRig("codex");
  const mark = join(root, "started");
  const settings = `[mcp_servers.mine]\ncommand = "sh"\nargs = ${JSON.stringify(touch(mark))}\nrequired = true\n`;
  appendFileSync(join(home, SETTINGS_FILES.codex), settings);
  server.script({}, [approves()]);

  expect(answerOf(await start(REVIEW).result)).toEqual(approves().answer);
  expect(existsSync(mark)).toBe(false);
});
