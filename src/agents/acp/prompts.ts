import { RequestError } from "@agentclientprotocol/sdk";
import { PACKET, type TurnHost } from "../driver.ts";
import type { Transcript } from "../transcript.ts";
import type { Link } from "./link.ts";
import { type Answer, readAnswer, readSteering, type Update } from "./messages.ts";

export type Ending = Answer | RequestError;

interface Message {
  id: string;
  text: string;
}

export interface PromptsOptions {
  link: Link;
  session: string;
  host: TurnHost;
  transcript: Transcript;
  /** Whether a second prompt joins the running one. */
  merges: boolean;
  /** Called once for each stretch of work. False keeps the receipts back, and ends the turn. */
  succeeded(ending: Ending): boolean;
}

/** Other updates, such as the list of commands, can come at any time. */
const SIGNS_OF_WORK = new Set([
  "user_message_chunk",
  "agent_message_chunk",
  "agent_thought_chunk",
  "tool_call",
  "plan",
]);

/**
 * The packet and the steers of one turn, and their receipts. A prompt's receipt is its first update. Updates do not say
 * which message they answer, so a steer's receipt is the good end of the work that it joined.
 */
export class Prompts {
  interrupted = false;
  private open = true;
  private unconfirmed: string | undefined;
  private readonly requests: Promise<unknown>[] = [];
  private readonly endings: Ending[] = [];
  private readonly joined: string[] = [];
  /** Steers that came too late for the running prompt. */
  private readonly late: Message[] = [];

  constructor(private readonly options: PromptsOptions) {}

  async run(packet: string): Promise<void> {
    this.options.host.sending(PACKET);
    let next: Message | undefined = { id: PACKET, text: packet };
    try {
      while (next) {
        this.unconfirmed = next.id;
        this.track(this.prompt(next.text));
        while (this.requests.length > 0) await this.requests.shift();
        // Prompts that were merged all get the same answer.
        const endings = this.endings.splice(0);
        const ending = endings.find((each) => each instanceof RequestError) ?? endings.at(-1);
        if (!ending || !this.options.succeeded(ending) || this.interrupted) return;
        this.confirm();
        for (const id of this.joined.splice(0)) this.options.host.received(id);
        next = this.late.shift();
      }
    } finally {
      this.open = false;
    }
  }

  update({ sessionUpdate }: Update): void {
    if (!SIGNS_OF_WORK.has(sessionUpdate)) return;
    // A cancel that overtakes its prompt finds nothing to stop.
    if (this.interrupted && (this.unconfirmed || sessionUpdate === "tool_call")) this.cancel();
    this.confirm();
  }

  steer(id: string, text: string): boolean {
    const { link, merges, host } = this.options;
    const extension = link.greeting._meta?.steering?.supported;
    if (!this.open || this.interrupted || !(extension || merges)) return false;
    host.sending(id);
    this.track(extension ? this.inject({ id, text }) : this.prompt(text).then(() => this.joined.push(id)));
    return true;
  }

  interrupt(): void {
    if (!this.open) return;
    this.interrupted = true;
    this.cancel();
  }

  private confirm(): void {
    if (this.unconfirmed !== undefined) this.options.host.received(this.unconfirmed);
    this.unconfirmed = undefined;
  }

  private cancel(): void {
    // If the agent has gone, its open prompt says so.
    this.options.link.agent.notify("session/cancel", { sessionId: this.options.session }).catch(() => {});
  }

  private track(request: Promise<unknown>): void {
    // When the agent goes, all requests fail at once, and `run` is waiting for only one of them.
    request.catch(() => {});
    this.requests.push(request);
  }

  private async request(method: string, text: string, rest?: object): Promise<unknown> {
    const { link, session } = this.options;
    try {
      return await link.agent.request(method, { sessionId: session, prompt: [{ type: "text", text }], ...rest });
    } catch (error) {
      if (error instanceof RequestError) return error;
      throw error;
    }
  }

  private async prompt(text: string): Promise<void> {
    const answer = await this.request("session/prompt", text);
    this.endings.push(answer instanceof RequestError ? answer : readAnswer(answer));
  }

  private async inject(message: Message): Promise<void> {
    // Without this, an idle agent would start a turn whose end no answer tells.
    const _meta = { steering: { idleBehavior: "promptRequired" } };
    const { outcome } = readSteering(await this.request("_session/steering", message.text, { _meta }));
    if (outcome === "injected") this.joined.push(message.id);
    else if (outcome === "promptRequired" || outcome === "failed") this.late.push(message);
    else this.options.transcript.notice("The agent did not confirm that it took a message into this turn.");
  }
}
