import type { RequestPermissionResponse } from "@agentclientprotocol/sdk";
import type { Turn, TurnHost } from "../driver.ts";
import { leadsInto } from "../paths.ts";
import { questionLine } from "../permit.ts";
import { isReadingCommand } from "../reading-command.ts";
import type { Transcript } from "../transcript.ts";
import { type Call, describeCall } from "./calls.ts";
import { CANCELLED } from "./link.ts";
import type { PermissionRequest } from "./messages.ts";
import { type AcpAgent, presetOf } from "./presets.ts";

const FILE_KINDS = new Set(["edit", "delete", "move", "read", "search"]);
/** Where agents name the folder that a command runs in. */
const FOLDER_FIELDS = ["cwd", "workdir", "directory", "dir_path"];

/** ACP has no field for a tool's server, so each agent spells it into the title. A command can have any title. */
function isServerTool({ name, kind, input }: Call, server: string): boolean {
  if ("command" in input) return false;
  if (kind === "execute") return name.startsWith(`mcp.${server}.`) && input.server === server;
  if (kind !== "other" || !/^[\w-]+( \(.* MCP Server\))?$/.test(name)) return false;
  const prefixes = [`mcp__${server}__`, `${server}__`, `${server}_`];
  return prefixes.some((prefix) => name.startsWith(prefix)) || name.endsWith(` (${server} MCP Server)`);
}

function reviewerMay({ kind, input, paths }: Call, { agent, worktree }: Turn<AcpAgent>): boolean {
  if (kind === "read" || kind === "search") return paths.every((path) => leadsInto(worktree, path));
  if (kind !== "execute" || presetOf(agent)?.asksToLeaveSandbox) return kind === "think";
  // A folder in the commit can pass for a bare repository, whose config would have git run programs.
  const staysHere = FOLDER_FIELDS.every((field) => [undefined, ".", worktree].some((here) => here === input[field]));
  return staysHere && isReadingCommand(input.command);
}

function isWithinReach(call: Call, turn: Turn<AcpAgent>): boolean {
  if (turn.tools && isServerTool(call, turn.tools.name)) return true;
  if (turn.review) return reviewerMay(call, turn);
  if (turn.permissions === "full" || call.kind === "think") return true;
  if (call.kind === "execute") return turn.permissions === "workspace" && !presetOf(turn.agent)?.asksToLeaveSandbox;
  if (call.kind === "fetch") return turn.network;
  return (
    FILE_KINDS.has(call.kind) && call.paths.length > 0 && call.paths.every((path) => leadsInto(turn.worktree, path))
  );
}

/** Answers an agent's permission requests, by the turn's reach or by asking the user. */
export class Permissions {
  /** OpenCode can ask twice about one call: first for its folder, then for the call itself. */
  private readonly granted = new Set<string>();
  private readonly waiting = new Set<(answer: undefined) => void>();
  private cancelled = false;

  constructor(
    private readonly turn: Turn<AcpAgent>,
    private readonly host: TurnHost,
    private readonly transcript: Transcript,
  ) {}

  async answer(call: Call, options: PermissionRequest["options"]): Promise<RequestPermissionResponse> {
    if (this.cancelled) return CANCELLED;
    const allowed = isWithinReach(call, this.turn) || this.granted.has(call.id) || (await this.ask(call));
    if (allowed === undefined) return CANCELLED;
    if (!allowed) this.host.callDenied(call.id);
    // The `always` kinds would outlast this turn, and some agents write them into the user's settings.
    const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
    if (!option && allowed) this.transcript.notice("Cancelled a request that could not be allowed just once.");
    return option ? { outcome: { outcome: "selected", optionId: option.optionId } } : CANCELLED;
  }

  /** ACP wants every open request answered when its turn is cancelled. */
  cancel(): void {
    this.cancelled = true;
    for (const settle of this.waiting) settle(undefined);
  }

  private async ask(call: Call): Promise<boolean | undefined> {
    const request = questionLine(describeCall(call).filter(Boolean).join(": "));
    const allowed = await new Promise<boolean | undefined>((resolve, reject) => {
      if (this.turn.review) return resolve(false);
      this.waiting.add(resolve);
      this.host.permit(request).then(resolve, reject);
    });
    if (allowed) this.granted.add(call.id);
    if (allowed === false) this.transcript.notice(`Denied: ${request}`);
    return allowed;
  }
}
