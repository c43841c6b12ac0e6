import type { CallReports } from "../driver.ts";
import { resultText, type Transcript } from "../transcript.ts";
import { type Call, describeCall, subjectOf, updatedCall } from "./calls.ts";
import type { ToolCallUpdate, Update } from "./messages.ts";

/** Turns a session's updates, which come in pieces, into whole lines of the transcript and whole calls. */
export class Narrator {
  /** The latest message that was flushed, whole. */
  lastMessage = "";
  private readonly calls = new Map<string, Call>();
  private readonly announced = new Set<string>();
  private messageId: string | undefined;
  private text = "";
  private closing = "";

  constructor(
    private readonly transcript: Transcript,
    private readonly host: CallReports,
  ) {}

  update(update: Update): void {
    if (update.sessionUpdate === "agent_message_chunk") {
      if (update.messageId !== this.messageId) this.messageBegan();
      this.messageId = update.messageId;
      this.text += update.content.text ?? "";
    } else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      this.toolCall(update);
    } else if (update.sessionUpdate === "session_info_update" && update._meta.codex.error?.willRetry) {
      this.flush();
      this.transcript.retry(update._meta.codex.error.message ?? "a failed request");
    }
  }

  /** All that is known of the call that a permission request is about. */
  asked(update: ToolCallUpdate): Call {
    const call = this.remember(update);
    this.announce(call);
    return call;
  }

  /** Writes out the text so far, and gives the agent's latest message. */
  flush(): string {
    if (this.text.trim() !== "") {
      this.transcript.text(this.text);
      this.lastMessage = this.text;
      this.closing = resultText(this.text);
    }
    this.text = "";
    return this.closing;
  }

  /** ACP does not say which response a call belongs to, so only a new message shows that the model has gone on. */
  private messageBegan(): void {
    this.flush();
    // A subagent's words can pass for its parent's.
    if (![...this.calls.values()].some(({ kind }) => kind === "think")) this.host.responseBegan();
  }

  private remember(update: ToolCallUpdate): Call {
    const call = updatedCall(this.calls.get(update.toolCallId), update);
    this.calls.set(call.id, call);
    return call;
  }

  private announce(call: Call): void {
    const [tool, detail] = describeCall(call);
    // Some agents give no input, and then the title is all that tells two calls apart.
    const input = Object.keys(call.input).length > 0 ? call.input : [call.title, call.paths];
    this.host.callBegan({ id: call.id, tool, detail, input });
    if (this.announced.has(call.id)) return;
    this.announced.add(call.id);
    this.flush();
    this.transcript.toolCall(tool, detail);
  }

  private toolCall(update: ToolCallUpdate): void {
    const { status = "pending", toolCallId, rawOutput } = update;
    // Output can trail in after a call has ended.
    if (this.announced.has(toolCallId) && !this.calls.has(toolCallId)) return;
    const call = this.remember(update);
    // A call is first reported while the model is still writing its input.
    if (status !== "pending" || subjectOf(call) !== undefined || this.announced.has(call.id)) this.announce(call);
    if (status !== "completed" && status !== "failed") return;
    const exit = rawOutput?.metadata?.exit;
    this.transcript.toolResult(call.output, exit ? `exit ${exit}` : status === "failed" ? status : undefined);
    // OpenCode calls an aborted command completed, but gives it no exit code.
    const wasCut = call.kind === "execute" && rawOutput?.metadata !== undefined && exit === undefined;
    this.host.callEnded(toolCallId, status === "completed" && !wasCut);
    this.calls.delete(toolCallId);
  }
}
