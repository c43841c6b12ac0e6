import type { ToolServer } from "../agents/driver.ts";
import type { Parking } from "../core/question.ts";
import { awakeTimeout } from "../system/awake.ts";
import { listen } from "../system/channel.ts";
import { scriptOf } from "../system/programs.ts";
import type { Host } from "./host.ts";
import { type ToolCall, type ToolReply, toolSocket } from "./protocol.ts";
import { isWellFormedCall } from "./well-formed.ts";

/** A worker that has said that it will wait is interrupted if it goes on for this long. */
const PARKING_GRACE = 60_000;
const MOST_QUESTIONS = 5;
const END_TURN = "End your turn now. Your work stays as it is, and this session is resumed";

/** The host's side of a worker's MCP server. Each call becomes an event in the journal. */
export class WorkerTools {
  parking: Parking | undefined;
  private questions = 0;
  private closers: (() => void)[] = [];

  constructor(
    private readonly host: Host,
    private readonly packet: string,
  ) {}

  async open(): Promise<ToolServer> {
    const { home, spec } = this.host;
    const server = await listen<ToolCall, ToolReply>(home, toolSocket(spec.id), (channel) => {
      channel.onMessage = (call) => channel.send({ type: "reply", text: this.answer(call) });
      this.closers.push(() => channel.close());
    });
    this.closers.push(() => server.close());
    return { name: "towline", command: process.execPath, args: [scriptOf("worker-tools"), home.root, spec.id] };
  }

  close(): void {
    for (const close of this.closers.splice(0)) close();
  }

  private answer(call: ToolCall): string {
    const { host } = this;
    if (!isWellFormedCall(call)) return "Towline could not read that call.";
    switch (call.type) {
      case "packet":
        return this.packet;
      case "ask":
        if (++this.questions > MOST_QUESTIONS)
          return `That is too many questions for one turn. ${END_TURN} with the answers to the others.`;
        host.record({
          type: "question",
          text: host.redact(call.text),
          choices: call.choices.map((choice) => host.redact(choice)),
        });
        this.park({ kind: "question" });
        return `The user will be asked. ${END_TURN} with the answer.`;
      case "park":
        this.park(
          "reason" in call.parking ? { ...call.parking, reason: host.redact(call.parking.reason) } : call.parking,
        );
        return call.parking.kind === "impossible"
          ? "The user will be told. End your turn now."
          : `You are parked. ${END_TURN} when that has happened.`;
    }
  }

  private park(parking: Parking): void {
    if (!this.parking)
      this.closers.push(awakeTimeout(PARKING_GRACE, () => this.host.inbox.interrupt("parked and lingering")).cancel);
    this.parking = parking;
    this.host.record({ type: "parked", parking });
  }
}
