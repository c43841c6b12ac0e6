import { randomUUID } from "node:crypto";
import type { UsageDelta } from "../../core/usage.ts";
import type { Connection } from "../connection.ts";
import { PACKET, type Turn, type TurnHost, type TurnOutcome, type TurnResult } from "../driver.ts";
import type { NativeAgent } from "../native.ts";
import { askUser } from "../permit.ts";
import { READING_ADVICE } from "../reading-command.ts";
import { type Transcript, transcriptFor } from "../transcript.ts";
import { ClaudeCalls } from "./calls.ts";
import {
  type ClaudeMessage,
  type ClaudeResult,
  type ControlRequest,
  type LimitInfo,
  ledgerOf,
  parseMessage,
  type ToolRequest,
  tokensOf,
} from "./messages.ts";
import { narrate } from "./narrate.ts";
import { questionFor, reviewerMay } from "./permissions.ts";
import { failureOf, limitsOf, wasCutOff } from "./provider.ts";
import { Meter } from "./usage.ts";

const TOTALS_REQUEST = "totals";

function failureText({ result, errors, terminal_reason }: ClaudeResult): string {
  return result || errors.join("\n") || `Claude Code ended its turn: ${terminal_reason ?? "no reason given"}`;
}

/** One turn of Towline's. For Claude Code it is several when a message arrives too late to steer the one in hand. */
export class ClaudeTurn {
  hasSent = false;
  private readonly transcript: Transcript;
  private readonly packetUuid = randomUUID();
  /** The messages that Claude Code has not finished with, by their uuids. */
  private readonly open = new Map<string, { id: string; received: boolean }>();
  private meter = new Meter(new Map());
  private session: string | undefined;
  private sessionReported = false;
  private lastError: string | undefined;
  private lastLimits: LimitInfo | undefined;
  private hadSubagent = false;
  private interrupted = false;
  /** Of the latest result. It stands once no message is open. */
  private outcome: TurnOutcome | undefined;
  private over = false;
  private resolve: (result: TurnResult) => void = () => {};

  constructor(
    private readonly connection: Connection,
    private readonly turn: Turn<NativeAgent>,
    private readonly host: TurnHost,
  ) {
    this.transcript = transcriptFor(host, turn.worktree);
  }

  run(): Promise<TurnResult> {
    return new Promise((resolve) => {
      this.resolve = resolve;
      const calls = new ClaudeCalls(this.host);
      this.connection.listen((value) => {
        const message = this.over ? undefined : parseMessage(value);
        if (!message) return;
        narrate(message, this.transcript);
        calls.take(message);
        this.measure(message);
        this.follow(message);
      });
      // A resumed session's totals go on from its last clean exit, whichever that was, so only it can say from where.
      if (this.turn.resume === null) this.send(PACKET, this.turn.packet, this.packetUuid);
      else this.control({ subtype: "get_usage", skip_behaviors: true }, TOTALS_REQUEST);
    });
  }

  /** The uuid is always new: Claude Code may pass over one that it knows, and give no result. */
  private send(id: string, text: string, uuid: string = randomUUID()): void {
    this.hasSent = true;
    this.open.set(uuid, { id, received: false });
    this.host.sending(id);
    this.connection.send({ type: "user", uuid, message: { role: "user", content: text } });
  }

  private control(request: object, id: string = randomUUID()): void {
    this.connection.send({ type: "control_request", request_id: id, request });
  }

  private offerControls(): void {
    this.host.controls({
      steer: (id, text) => {
        if (this.over || this.interrupted) return false;
        this.send(id, text);
        return true;
      },
      interrupt: () => {
        if (this.over || this.interrupted) return;
        this.interrupted = true;
        // Otherwise a message that is still queued would start another turn.
        this.control({ subtype: "interrupt", cancel_queued: true });
      },
    });
  }

  private report(deltas: UsageDelta[]): void {
    for (const delta of deltas) this.host.usage(delta);
  }

  private measure(message: ClaudeMessage): void {
    if (message.type === "stream_event" && !message.parent_tool_use_id) {
      const { event } = message;
      if (event.type === "message_start")
        this.meter.replyBegan(event.message.model ?? null, tokensOf(event.message.usage));
      else this.report(this.meter.replyEnded((begun) => tokensOf(event.usage, begun)));
    } else if (message.type === "assistant") {
      if (!message.error && !message.parent_tool_use_id) this.meter.contentCame();
    } else if (message.type === "system") {
      if (message.subtype === "api_retry" && !message.error_status) this.meter.doubt();
      if (message.subtype === "status" && message.status) this.meter.requested();
      if (message.subtype === "task_started" && message.task_type !== "local_bash") this.hadSubagent = true;
    } else if (message.type === "result") {
      if (message.modelUsage) this.report(this.meter.totalled(ledgerOf(message.modelUsage)));
      if (!message.modelUsage || wasCutOff(message)) this.meter.doubt();
    } else if (message.type === "rate_limit_event") {
      this.lastLimits = message.rate_limit_info;
      const limits = limitsOf(message.rate_limit_info);
      if (limits) this.host.limits(limits);
    }
  }

  private follow(message: ClaudeMessage): void {
    switch (message.type) {
      case "control_response": {
        if (message.response.request_id !== TOTALS_REQUEST || this.hasSent) break;
        const totals = message.response.response?.session.model_usage;
        this.meter = new Meter(totals && ledgerOf(totals));
        this.send(PACKET, this.turn.packet, this.packetUuid);
        break;
      }
      case "system":
        if (message.subtype !== "init") break;
        this.session = message.session_id;
        this.connection.turnBegan();
        break;
      case "command_lifecycle":
        if (message.state === "started") this.receive(message.command_uuid);
        if (message.state === "completed" || message.state === "cancelled") this.close([message.command_uuid]);
        break;
      case "user":
        if (message.uuid !== this.packetUuid) break;
        // Versions that give no receipts still echo the packet.
        this.receive(this.packetUuid);
        // The session is saved with its first message, and cannot be resumed before.
        this.reportSession();
        break;
      case "assistant":
        this.lastError = message.error;
        break;
      case "control_request":
        void this.answer(message).then((response) => this.connection.send({ type: "control_response", response }));
        break;
      case "result":
        this.conclude(message);
    }
  }

  private receive(uuid: string): void {
    const sent = this.open.get(uuid);
    if (!sent || sent.received) return;
    sent.received = true;
    this.connection.turnBegan();
    this.host.received(sent.id);
    if (uuid === this.packetUuid) this.offerControls();
  }

  private reportSession(): void {
    if (this.session === undefined || this.sessionReported) return;
    this.sessionReported = true;
    this.host.session(this.session);
  }

  /** Claude Code waits for an answer to each control request. */
  private async answer({ request_id, request }: ControlRequest): Promise<object> {
    if (request?.subtype !== "can_use_tool") {
      this.transcript.notice(`Denied a request: ${request?.subtype ?? "unknown"}`);
      return { subtype: "error", request_id, error: "Nobody can answer this during an unattended run." };
    }
    const message = await this.refusalOf(request);
    if (message !== null && request.tool_use_id) this.host.callDenied(request.tool_use_id);
    const response =
      message === null ? { behavior: "allow", updatedInput: request.input ?? {} } : { behavior: "deny", message };
    return { subtype: "success", request_id, response };
  }

  private async refusalOf(request: ToolRequest): Promise<string | null> {
    if (this.turn.review) return reviewerMay(request) ? null : READING_ADVICE;
    const question = questionFor(request, this.turn);
    const allowed = question === null || (await askUser(question, this.host, this.transcript));
    return allowed ? null : "The user did not allow this. Go on without it.";
  }

  private outcomeOf(result: ClaudeResult): TurnOutcome {
    if (result.terminal_reason?.startsWith("aborted")) {
      this.meter.aborted();
      // A subagent's requests cannot be seen, so one may have been under way.
      if (this.hadSubagent) this.meter.doubt();
      return this.interrupted
        ? { outcome: "interrupted" }
        : { outcome: "died", message: "Claude Code was interrupted." };
    }
    if (result.subtype === "error_max_budget_usd") return { outcome: "interrupted" };
    // A model that cannot fill in the schema has given no answer. Its provider has not failed.
    if (result.subtype === "error_max_structured_output_retries")
      return { outcome: "finished", summary: failureText(result) };
    if (!result.is_error)
      return { outcome: "finished", summary: result.result ?? "", answer: result.structured_output };
    return {
      outcome: "errored",
      message: failureText(result),
      provider: failureOf(result, this.lastError, this.lastLimits),
    };
  }

  private conclude(result: ClaudeResult): void {
    if (this.session === undefined && result.is_error) {
      this.end({ outcome: this.hasSent ? "errored" : "unresumable", message: failureText(result) });
      return;
    }
    // Claude Code also starts turns of its own. Versions that name no message in a result still echo ours first.
    const received = [...this.open].flatMap(([uuid, sent]) => (sent.received ? [uuid] : []));
    const answered = (result.user_message_uuids ?? received).filter((uuid) => this.open.has(uuid));
    if (answered.length === 0 && (this.open.size > 0 || !this.hasSent)) return;
    for (const uuid of answered) this.receive(uuid);
    this.reportSession();
    this.outcome = this.outcomeOf(result);
    this.close(answered);
  }

  private close(uuids: string[]): void {
    for (const uuid of uuids) this.open.delete(uuid);
    if (this.open.size === 0 && this.outcome) this.end(this.outcome);
  }

  private end(outcome: TurnOutcome): void {
    this.over = true;
    this.resolve({ ...outcome, counted: this.meter.counted });
  }
}
