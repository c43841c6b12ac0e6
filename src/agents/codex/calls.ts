import type { CallReports } from "../driver.ts";
import type { CodexNotification, Item } from "./messages.ts";
import { callOf } from "./narrate.ts";

/** What makes a call the same as another, where its detail does not say it all. */
function inputOf(item: Item): unknown {
  if (item.type === "commandExecution") return { command: item.command, cwd: item.cwd };
  if (item.type === "fileChange") return item.changes;
  if (item.type === "collabAgentToolCall") return { prompt: item.prompt, to: item.receiverThreadIds };
  if (item.type === "webSearch") return { query: item.query, action: item.action };
  return "arguments" in item ? item.arguments : undefined;
}

/** Tells the host of Codex's tool calls. A subagent is known by its thread. */
export class CodexCalls {
  /** The threads whose latest response is over. Codex reports its usage once its calls have returned or yielded. */
  private readonly between = new Set<string>();

  constructor(private readonly host: CallReports) {}

  take({ method, params }: CodexNotification): void {
    if (method === "thread/tokenUsage/updated") this.between.add(params.threadId);
    // A long command yields to the model, which then polls it. Codex tells of a poll only as it ends.
    if (method === "item/commandExecution/terminalInteraction") this.host.callAwaited(params.itemId);
    if (method !== "item/started" && method !== "item/completed") return;
    const { item, threadId: by } = params;
    const call = callOf(item);
    // Words alone overtake nothing: a model talks between its polls.
    if (!call || !("id" in item) || !item.id) return;
    if (method === "item/started" && this.between.delete(by)) this.host.responseBegan(by);
    const [tool, detail] = call;
    // Also at its end: a search has its query only then.
    this.host.callBegan({ id: item.id, tool, detail, input: inputOf(item) ?? detail, by });
    if (method === "item/completed") this.host.callEnded(item.id, !("status" in item) || item.status === "completed");
  }
}
