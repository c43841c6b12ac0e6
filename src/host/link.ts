import { setTimeout as sleep } from "node:timers/promises";
import { type Channel, listen } from "../system/channel.ts";
import { ring } from "../system/doorbell.ts";
import type { Home } from "../system/home.ts";
import { type HostCommand, type HostNotice, type LaunchSpec, PROTOCOL_VERSION } from "./protocol.ts";

/** The pauses before each try at bringing a controller back. */
const REVIVALS = [50, 500, 1000, 2000, 5000, 15_000, 60_000];
/** A controller that goes sooner than this after it came may be crashing, and is started again more slowly. */
const STEADY = 5000;
const FIRST_CALL = 1000;

/** A host's line to the controller. When that dies, the host starts another. */
export class Link {
  private readonly controllers = new Set<Channel<HostCommand, HostNotice>>();
  private reviving: Promise<void> | undefined;
  private revivals = 0;
  private ended = false;
  private leave: () => void = () => {};
  private readonly left = new Promise<void>((resolve) => {
    this.leave = resolve;
  });

  constructor(
    private readonly home: Home,
    private readonly spec: LaunchSpec,
  ) {}

  async open(obey: (command: HostCommand) => void): Promise<void> {
    await listen<HostCommand, HostNotice>(this.home, this.spec.id, (channel) => {
      const since = performance.now();
      this.controllers.add(channel);
      channel.send({ type: "hello", version: PROTOCOL_VERSION, environment: this.spec.environment });
      channel.onMessage = (command) => (command.type === "dismiss" ? this.leave() : obey(command));
      void channel.closed.then(() => {
        this.controllers.delete(channel);
        this.revivals = performance.now() - since > STEADY ? 0 : Math.min(this.revivals, 3);
        this.revive();
      });
    });
    setTimeout(() => this.revive(), FIRST_CALL);
  }

  journalGrew(): void {
    for (const controller of this.controllers) if (!controller.congested) controller.send({ type: "journal" });
  }

  /** Returns once the host is dismissed, or no controller can be had. */
  linger(): Promise<void> {
    this.ended = true;
    this.revivals = 0;
    this.revive();
    return this.spec.term ? Promise.resolve() : this.left;
  }

  private revive(): void {
    this.reviving ??= this.ringUntilCalled().then(() => {
      this.reviving = undefined;
      if (this.ended && this.controllers.size === 0) this.leave();
    });
  }

  private async ringUntilCalled(): Promise<void> {
    const supply = { plan: this.spec.plan, environment: this.spec.environment };
    // A joined machine has no controller of its own to start.
    while (!this.spec.term && this.controllers.size === 0 && this.revivals < REVIVALS.length) {
      await sleep(REVIVALS[this.revivals++]);
      if (this.controllers.size > 0) return;
      const answer = await ring(this.home, [supply]).catch(() => undefined);
      if (!answer) return;
      answer.line.close();
    }
  }
}
