import type { Transcript } from "../transcript.ts";
import { type CodexNotification, errorText, type Item } from "./messages.ts";

export function callOf(item: Item): [tool: string, detail: string] | undefined {
  switch (item.type) {
    case "commandExecution": {
      const [action, ...others] = item.commandActions;
      return ["Shell", action && others.length === 0 ? action.command : item.command];
    }
    case "fileChange":
      return ["Edit", item.changes.map((change) => change.path).join(", ")];
    case "mcpToolCall":
      return [`${item.server}.${item.tool}`, JSON.stringify(item.arguments ?? {})];
    case "collabAgentToolCall":
      return [item.tool, item.prompt ?? ""];
    case "dynamicToolCall":
      return [item.tool, JSON.stringify(item.arguments ?? {})];
    case "imageGeneration":
      return ["Draw", item.revisedPrompt ?? ""];
    case "sleep":
      return ["Sleep", item.durationMs ? `${item.durationMs} ms` : ""];
    case "webSearch":
      return ["Search", item.query ?? ""];
    case "imageView":
      return ["View", item.path ?? ""];
    default:
      return undefined;
  }
}

function narrateEnd(item: Item, transcript: Transcript): void {
  const failure = "status" in item && item.status !== "completed" ? item.status : undefined;
  if (item.type === "agentMessage") {
    transcript.text(item.text);
  } else if (item.type === "commandExecution") {
    transcript.toolResult(item.aggregatedOutput ?? "", item.exitCode ? `exit ${item.exitCode}` : failure);
  } else if (item.type === "mcpToolCall") {
    const output = item.error?.message ?? item.result?.content.map((part) => part.text).join("\n");
    transcript.toolResult(output ?? "", failure);
  } else {
    transcript.toolResult("", failure);
  }
}

export function narrate({ method, params }: CodexNotification, transcript: Transcript): void {
  if (method === "item/started") {
    const call = callOf(params.item);
    if (call) transcript.toolCall(...call);
  } else if (method === "item/completed") {
    narrateEnd(params.item, transcript);
  } else if (method === "warning") {
    transcript.notice(params.message);
  } else if (method === "error" && params.willRetry) {
    // An error that is not retried comes again with the end of the turn.
    transcript.retry(errorText(params.error));
  }
}
