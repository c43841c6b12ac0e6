import type { CallReports, ToolCall } from "../agents/driver.ts";
import type { HostEvent } from "../core/launch.ts";
import type { Pulse } from "../core/pulse.ts";
import { oneLine, printable } from "../core/text.ts";
import type { Git } from "../git/git.ts";
import { readTreeState } from "../git/tree-state.ts";
import { keyOf, type MadeCall, Repeats } from "./repeats.ts";

const LABEL_LIMIT = 120;

interface OpenCall extends MadeCall {
  /** In the journal. An agent's own can be of any length. */
  id: string;
  by: string | undefined;
  state: Pulse["open"][number]["state"];
}

export interface CallSetting {
  git: Git;
  record(event: HostEvent): void;
  redact(text: string): string;
  isInterrupted(): boolean;
}

/** Turns what a driver tells of tool calls into the journal's events. */
export class Calls implements CallReports {
  private readonly open = new Map<string, OpenCall>();
  private readonly repeats: Repeats;
  private count = 0;

  constructor(private readonly setting: CallSetting) {
    this.repeats = new Repeats(
      () => readTreeState(setting.git),
      (run) => setting.record({ type: "repeated", run }),
    );
  }

  /** Settles once the last repeat has been judged. */
  get settled(): Promise<void> {
    return this.repeats.settled;
  }

  callBegan(call: ToolCall): void {
    const known = this.open.get(call.id);
    if (known) {
      known.key = keyOf(call);
      return;
    }
    const { git, redact, record } = this.setting;
    // Redacted once no escape can split a secret, and before the cut, which would leave half of one.
    const whole = redact(printable([call.tool, call.detail].filter(Boolean).join(": ")));
    const label = oneLine(whole.replaceAll(`${git.cwd}/`, ""), LABEL_LIMIT);
    const [id, startedAt] = [String(++this.count), Date.now()];
    this.open.set(call.id, { id, label, startedAt, key: keyOf(call), by: call.by, state: "running" });
    record({ type: "call-began", id, label, at: startedAt });
    this.repeats.began(label);
  }

  callEnded(id: string, succeeded: boolean): void {
    const call = this.open.get(id);
    // Agents word an abort as any other failure.
    if (!call || (!succeeded && this.setting.isInterrupted())) return;
    this.open.delete(id);
    this.setting.record({ type: "call-ended", id: call.id });
    this.repeats.ended(call);
  }

  callDenied(id: string): void {
    // An interrupt refuses every open question, which is nobody's answer.
    if (!this.setting.isInterrupted()) this.move(this.open.get(id), "denied");
  }

  callAwaited(id: string): void {
    const call = this.open.get(id);
    if (call?.state === "overtaken") this.move(call, "running");
  }

  responseBegan(by?: string): void {
    for (const call of this.open.values()) {
      if (call.by === by && call.state === "running") this.move(call, "overtaken");
    }
  }

  private move(call: OpenCall | undefined, state: OpenCall["state"]): void {
    if (!call || call.state === state) return;
    call.state = state;
    this.setting.record({ type: "call-state", id: call.id, state });
  }
}
