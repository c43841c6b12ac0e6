import type { TurnControls } from "../agents/driver.ts";
import type { HostEvent } from "../core/launch.ts";
import type { KillReason } from "../core/pulse.ts";
import type { HostCommand } from "./protocol.ts";
import { isWellFormedCommand } from "./well-formed.ts";

type Steer = HostCommand & { type: "steer" };

/** What the controller asks of a turn. A command may come before the turn is running, after it has ended, or twice. */
export class Inbox {
  /** Why the turn is to be interrupted. The first reason stands. */
  reason: KillReason | null = null;
  /** Settles when the turn is to be interrupted. */
  readonly interruption: Promise<void>;
  private readonly seen = new Set<string>();
  private readonly waiting: Steer[] = [];
  private readonly permits = new Map<number, (allowed: boolean) => void>();
  private controls: TurnControls | undefined;
  private state: "waiting" | "open" | "closed" = "waiting";
  private noteInterruption = (): void => {};

  constructor(
    private readonly record: (event: HostEvent) => void,
    private readonly redact: (text: string) => string,
  ) {
    this.interruption = new Promise((resolve) => {
      this.noteInterruption = resolve;
    });
  }

  take(command: HostCommand): void {
    if (!isWellFormedCommand(command)) return;
    if (command.type === "interrupt") this.interrupt();
    if (command.type === "permit") this.permits.get(command.request)?.(command.allowed);
    if (command.type !== "steer" || this.seen.has(command.message)) return;
    this.seen.add(command.message);
    this.waiting.push(command);
    this.flush();
  }

  get interrupted(): boolean {
    return this.reason !== null;
  }

  interrupt(reason: KillReason = "interrupted"): void {
    if (this.interrupted) return;
    this.reason = reason;
    this.controls?.interrupt();
    for (const answer of this.permits.values()) answer(false);
    this.noteInterruption();
  }

  get canInterrupt(): boolean {
    return this.controls !== undefined;
  }

  attach(controls: TurnControls): void {
    this.controls = controls;
    if (this.interrupted) controls.interrupt();
    this.flush();
  }

  /** Steers are held back until the agent has the packet, which they must not overtake. */
  open(): void {
    if (this.state === "waiting") this.state = "open";
    this.flush();
  }

  close(): void {
    this.state = "closed";
    this.controls = undefined;
  }

  permit(text: string): Promise<boolean> {
    if (this.interrupted) return Promise.resolve(false);
    const request = this.permits.size + 1;
    return new Promise((resolve) => {
      this.permits.set(request, resolve);
      this.record({ type: "question", text: this.redact(text), choices: [], request });
    });
  }

  /** A steer that is never written has no `sending` in the journal, and so goes back to the queue. */
  private flush(): void {
    const { controls } = this;
    if (this.state !== "open" || !controls || this.interrupted) return;
    for (const { message, text, expiresAt } of this.waiting.splice(0)) {
      if (expiresAt !== null && expiresAt <= Date.now())
        this.record({ type: "declined", message, why: "It expired on its way." });
      else if (!controls.steer(message, this.redact(text))) {
        this.record({
          type: "declined",
          message,
          why: "The running turn could not take it, so it was queued for the next.",
        });
      }
    }
  }
}
