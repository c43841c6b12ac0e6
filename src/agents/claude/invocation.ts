import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Invocation } from "../connection.ts";
import type { Turn } from "../driver.ts";
import { fieldsOf, readFields } from "../files.ts";
import type { NativeAgent } from "../native.ts";
import { READING_TOOLS } from "./permissions.ts";
import { variablesOf } from "./settings.ts";

/** These wait for a person at Claude Code's own interface. */
const INTERACTIVE_TOOLS = "AskUserQuestion,EnterPlanMode,ExitPlanMode";

/** For this process alone. Claude Code lays them over the user's settings files. */
function settingsOf({ permissions, network }: Turn<NativeAgent>, confined: boolean): object {
  if (permissions === "full") return { sandbox: { enabled: false } };
  const sandbox = {
    enabled: true,
    // The user has been told that commands are confined, so they must not quietly run without it.
    failIfUnavailable: true,
    autoAllowBashIfSandboxed: permissions === "workspace",
    ...(network ? { network: { allowLocalBinding: true } } : {}),
  };
  return { ...(confined ? { sandbox } : {}), ...(permissions === "ask" ? { permissions: { ask: ["Bash"] } } : {}) };
}

function setsRetries({ environment, worktree, review }: Turn<NativeAgent>): boolean {
  const project = (review ? [] : ["settings.json", "settings.local.json"]).map(
    (name) => readFields(join(worktree, ".claude", name)).env,
  );
  return [variablesOf(environment), ...project].some(
    (variables) => fieldsOf(variables).CLAUDE_CODE_MAX_RETRIES !== undefined,
  );
}

function serverArgs({ tools }: Turn<NativeAgent>): string[] {
  return tools
    ? ["--mcp-config", JSON.stringify({ mcpServers: { [tools.name]: { command: tools.command, args: tools.args } } })]
    : [];
}

function workerArgs(turn: Turn<NativeAgent>, confined: boolean): string[] {
  const { tools, permissions } = turn;
  // In the sandbox, a rule that allows Bash would also let a command leave it unasked.
  const allowed = [...(confined || permissions === "ask" ? [] : ["Bash"]), ...(tools ? [`mcp__${tools.name}`] : [])];

  return [
    // Not bypassPermissions, even for full permissions: that is refused as root. The driver grants each request.
    ...["--permission-mode", "acceptEdits"],
    ...(allowed.length > 0 ? ["--allowedTools", allowed.join(",")] : []),
    ...["--disallowedTools", INTERACTIVE_TOOLS],
    ...["--settings", JSON.stringify(settingsOf(turn, confined))],
  ];
}

function reviewerArgs({ tools }: Turn<NativeAgent>, schema: object): string[] {
  // Under `dontAsk`, the user's own allow rules would let it write. This way the driver judges every command.
  const settings = { permissions: { ask: ["Bash"] }, sandbox: { autoAllowBashIfSandboxed: false } };
  return [
    ...["--permission-mode", "default", "--tools", [...READING_TOOLS, "Bash"].join(",")],
    ...["--settings", JSON.stringify(settings)],
    // The project's settings, CLAUDE.md files, skills and servers may be the worker's writing.
    ...["--setting-sources", "user", "--strict-mcp-config", "--disable-slash-commands"],
    ...(tools ? ["--allowedTools", `mcp__${tools.name}`] : []),
    ...["--json-schema", JSON.stringify(schema)],
  ];
}

export function invocationOf(turn: Turn<NativeAgent>, confined: boolean): Invocation {
  const { agent, resume, costLimit, review } = turn;
  return {
    product: "Claude Code",
    program: agent.command ?? "claude",
    args: [
      ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
      ...["--replay-user-messages", "--include-partial-messages"],
      ...(resume === null ? ["--session-id", randomUUID()] : ["--resume", resume]),
      ...(agent.model === null ? [] : ["--model", agent.model]),
      ...["--permission-prompt-tool", "stdio"],
      ...(review ? reviewerArgs(turn, review.schema) : workerArgs(turn, confined)),
      ...serverArgs(turn),
      // Unlike the totals that it reports, this counts from the start of the process. It must be above zero.
      ...(costLimit === null ? [] : ["--max-budget-usd", Math.max(costLimit, 1e-6).toFixed(6)]),
    ],
    env: {
      // Otherwise the model ends its turn to wait for a subagent or command, which then ends with the process.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      // Otherwise the session is saved on a timer, and a kill can lose one that the host has been told of.
      CLAUDE_CODE_EAGER_FLUSH: "1",
      // Its own retries would multiply with the controller's.
      ...(setsRetries(turn) ? {} : { CLAUDE_CODE_MAX_RETRIES: "0" }),
    },
  };
}
