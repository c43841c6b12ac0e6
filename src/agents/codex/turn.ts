import { randomUUID } from "node:crypto";
import type { LimitWindow } from "../../core/provider.ts";
import { answerInMessage } from "../answer.ts";
import type { Connection } from "../connection.ts";
import { PACKET, type Turn, type TurnHost, type TurnOutcome, type TurnResult } from "../driver.ts";
import { UNCLASSIFIED } from "../http-failure.ts";
import type { NativeAgent } from "../native.ts";
import { type Transcript, transcriptFor } from "../transcript.ts";
import { Approvals } from "./approvals.ts";
import { CodexCalls } from "./calls.ts";
import {
  anyResponse,
  type CodexNotification,
  type EndedTurn,
  errorText,
  type Item,
  parseNotification,
  turnResponse,
} from "./messages.ts";
import { narrate } from "./narrate.ts";
import { failureOf, limitsOf } from "./provider.ts";
import { type Rpc, RpcError, rpcOver } from "./rpc.ts";
import { initialize, openThread } from "./thread.ts";
import { Meter } from "./usage.ts";

interface Message {
  id: string;
  /** Comes back in the item that echoes the message. */
  clientUserMessageId: string;
  input: { type: "text"; text: string }[];
}

function refusalOf({ method, message }: RpcError): TurnOutcome {
  // Only a session that is gone is replaced. One that another process holds may be writing in the worktree, and a
  // new session would meet a broken setting or tool server just the same.
  const gone = method === "thread/resume" && !/active writer|configuration|MCP server/i.test(message);
  return { outcome: gone ? "unresumable" : "errored", message };
}

/** One turn of Towline's. For Codex it is several when a message arrives too late to steer the one in hand. */
export class CodexTurn {
  hasSent = false;
  private readonly rpc: Rpc;
  private readonly transcript: Transcript;
  private readonly meter: Meter;
  private readonly approvals: Approvals;
  private readonly calls: CodexCalls;
  private threadId = "";
  /** Set while Codex has a turn that can be steered. */
  private turnId: string | undefined;
  private readonly endedTurns = new Map<string, EndedTurn>();
  private onTurnEnded = (): void => {};
  /** Sent and not echoed, oldest first. */
  private unreceived: Message[] = [];
  /** Settles when every steer so far has been accepted or refused. */
  private steered: Promise<unknown> = Promise.resolve();
  /** A steer has been echoed, and the model has done nothing since. */
  private unanswered = false;
  private interrupted = false;
  private windows: LimitWindow[] = [];
  private summary = "";

  constructor(
    private readonly connection: Connection,
    private readonly turn: Turn<NativeAgent>,
    private readonly host: TurnHost,
  ) {
    this.transcript = transcriptFor(host, turn.worktree);
    this.meter = new Meter(host, turn.counters);
    this.approvals = new Approvals(turn, host, this.transcript);
    this.calls = new CodexCalls(host);
    this.rpc = rpcOver(connection, {
      request: (method, params) => this.approvals.answer(method, params),
      notification: (method, params) => {
        const notification = parseNotification(method, params);
        if (notification) this.follow(notification);
      },
    });
  }

  async run(): Promise<TurnResult> {
    const outcome = await this.converse().catch((error: unknown) => {
      if (error instanceof RpcError) return refusalOf(error);
      throw error;
    });
    return { ...outcome, counted: { tokens: this.meter.counted, cost: false } };
  }

  private async converse(): Promise<TurnOutcome> {
    await initialize(this.rpc);
    const { thread, model } = await openThread(this.rpc, this.turn);
    this.threadId = thread.id;
    this.meter.runsOn(thread.id, model);
    this.connection.turnBegan();
    this.enlist(PACKET, this.turn.packet);

    for (;;) {
      const { status, error } = await this.takeTurn();
      const more = status === "completed" && (this.unreceived.length > 0 || this.unanswered);
      if (this.interrupted) {
        // An interrupt leaves the turn's commands running.
        await this.rpc
          .request("thread/backgroundTerminals/clean", { threadId: thread.id }, anyResponse)
          .catch(() => {});
        if (more || status === "interrupted") return { outcome: "interrupted" };
      }
      if (more) continue;
      if (status === "completed") {
        return {
          outcome: "finished",
          summary: this.summary,
          answer: this.turn.review && answerInMessage(this.summary),
        };
      }
      if (status === "interrupted") return { outcome: "died", message: "Codex was interrupted." };
      if (!error) return { outcome: "errored", message: `Codex ended its turn: ${status}`, provider: UNCLASSIFIED };
      return { outcome: "errored", message: errorText(error), provider: failureOf(error, this.windows) };
    }
  }

  private enlist(id: string, text: string): Message {
    const message: Message = { id, clientUserMessageId: randomUUID(), input: [{ type: "text", text }] };
    this.hasSent = true;
    this.unreceived.push(message);
    this.host.sending(id);
    return message;
  }

  /** Opens a turn with the oldest message that Codex has not taken. With none, the model answers what it has stored. */
  private async takeTurn(): Promise<EndedTurn> {
    const [first, ...others] = this.unreceived;
    this.unanswered = false;
    const params = {
      threadId: this.threadId,
      input: first?.input ?? [],
      clientUserMessageId: first?.clientUserMessageId,
      outputSchema: this.turn.review?.schema,
    };
    const { id } = (await this.rpc.request("turn/start", params, turnResponse)).turn;
    this.turnId = id;
    for (const message of others) this.steer(message);
    if (this.interrupted) this.interrupt();
    if (first?.id === PACKET) this.offerControls();

    // A quick turn's end can be read before the answer that gives its id is.
    const ended = await new Promise<EndedTurn>((resolve) => {
      this.onTurnEnded = (): void => {
        const turn = this.endedTurns.get(id);
        if (!turn) return;
        this.turnId = undefined;
        resolve(turn);
      };
      this.onTurnEnded();
    });
    await this.steered;
    // The message that opened a turn is never sent again, echoed or not.
    this.unreceived = this.unreceived.filter((message) => message !== first);
    return ended;
  }

  private offerControls(): void {
    this.host.controls({
      steer: (id, text) => {
        if (this.turnId === undefined || this.interrupted) return false;
        this.steer(this.enlist(id, text));
        return true;
      },
      interrupt: () => this.interrupt(),
    });
  }

  /** Acceptance is no receipt. A steer that is refused or lost as the turn ends opens the next. */
  private steer({ input, clientUserMessageId }: Message): void {
    const params = { threadId: this.threadId, expectedTurnId: this.turnId, input, clientUserMessageId };
    const answered = this.rpc.request("turn/steer", params, anyResponse).then(
      () => this.meter.doubt(),
      () => {},
    );
    this.steered = Promise.all([this.steered, answered]);
  }

  private interrupt(): void {
    this.interrupted = true;
    if (this.turnId === undefined) return;
    // It is refused when the turn has just ended by itself.
    this.rpc.request("turn/interrupt", { threadId: this.threadId, turnId: this.turnId }, anyResponse).catch(() => {});
  }

  private follow(notification: CodexNotification): void {
    narrate(notification, this.transcript);
    this.calls.take(notification);
    this.meter.take(notification);
    const { method, params } = notification;
    if (method === "item/started") this.approvals.itemStarted(params.item);
    if (method === "account/rateLimits/updated") {
      const limits = limitsOf(params.rateLimits);
      this.windows = limits?.windows ?? [];
      if (limits) this.host.limits(limits);
    }
    // Subagents report on threads of their own.
    if (!("threadId" in params) || params.threadId !== this.threadId) return;
    if (method === "turn/completed") {
      this.endedTurns.set(params.turn.id, params.turn);
      this.onTurnEnded();
    } else if (method === "item/completed") {
      this.itemCompleted(params.item);
    } else if (method === "thread/tokenUsage/updated") {
      this.unanswered = false;
    }
  }

  private itemCompleted(item: Item): void {
    if (item.type === "agentMessage") {
      this.summary = item.text;
      this.unanswered = false;
    }
    if (item.type !== "userMessage") return;
    const message = this.unreceived.find(({ clientUserMessageId }) => clientUserMessageId === item.clientId);
    if (!message) return;
    this.unreceived = this.unreceived.filter((other) => other !== message);
    // A thread is saved with its first message, and cannot be resumed before.
    if (message.id === PACKET) this.host.session(this.threadId);
    else this.unanswered = true;
    this.host.received(message.id);
  }
}
