import type { Server } from "node:net";
import { type Channel, listen } from "../system/channel.ts";
import { DOORBELL, type DoorbellReply, type DoorbellRequest } from "../system/doorbell.ts";
import type { Home } from "../system/home.ts";

/** The controller's side of the doorbell. */
export class Doorbell {
  private readonly callers = new Set<Channel<DoorbellRequest, DoorbellReply>>();
  private server: Server | undefined;
  private telling = false;

  constructor(
    private readonly home: Home,
    private readonly answer: (request: DoorbellRequest) => Promise<void>,
  ) {}

  async open(): Promise<void> {
    this.server = await listen<DoorbellRequest, DoorbellReply>(this.home, DOORBELL, (caller) => {
      caller.onMessage = async (request) => {
        await this.answer(request);
        caller.send({ type: "ack", pid: process.pid });
        if (request.type === "ring") this.callers.add(caller);
      };
      void caller.closed.then(() => this.callers.delete(caller));
    });
  }

  /** Removes the socket at once. A caller who was not acknowledged by then will start another controller. */
  close(): void {
    this.server?.close();
  }

  /** Tells the callers who are waiting that the store has changed, once for a burst of changes. */
  tell(): void {
    if (this.telling) return;
    this.telling = true;
    setTimeout(() => {
      this.telling = false;
      for (const caller of this.callers) if (!caller.congested) caller.send({ type: "changed" });
    }, 10);
  }
}
