import type { Reach } from "../../core/definition.ts";
import { fieldsOf } from "../files.ts";
import { isReadingCommand } from "../reading-command.ts";
import type { ToolRequest } from "./messages.ts";
import { detailOf } from "./narrate.ts";

const NETWORK_TOOLS = ["SandboxNetworkAccess", "WebFetch", "WebSearch"];
/** A command could read the same files. */
export const READING_TOOLS = ["Read", "Glob", "Grep"];
/** The user's own settings want this asked, or Claude Code holds it to be dangerous even in its sandbox. */
const INSISTING_REASONS = ["rule", "hook", "safetyCheck", "sandboxOverride"];

/** It reads its own folder unasked, so any other request is for something beyond that. */
export function reviewerMay({ tool_name: tool, input }: ToolRequest): boolean {
  return tool === "Bash" && isReadingCommand(input?.command);
}

/** The question to put to the user, or null when the request is within the turn's reach. */
export function questionFor(request: ToolRequest, { permissions, network }: Reach): string | null {
  if (permissions === "full") return null;
  const { tool_name: tool = "a tool", input, decision_reason_type: reason = "" } = request;
  const { dangerouslyDisableSandbox: outside, host } = fieldsOf(input);
  const within =
    tool === "Bash"
      ? permissions === "workspace" && !outside
      : READING_TOOLS.includes(tool) || (network && NETWORK_TOOLS.includes(tool));
  if (within && !INSISTING_REASONS.includes(reason)) return null;
  if (tool === "Bash") return `Run${outside ? " outside the sandbox" : ""}: ${detailOf(input)}`;
  return tool === "SandboxNetworkAccess" ? `Connect to ${String(host)}` : `${tool}: ${detailOf(input)}`;
}
