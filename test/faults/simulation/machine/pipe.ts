import { EventEmitter } from "node:events";
import { between, count, strikes, threatens, world } from "../world.ts";
import { changingCall, type Process } from "./processes.ts";
import { schedule } from "./scheduler.ts";

/** One end of a pipe or a socket. Only a socket's messages are lost, repeated and overtaken. */
export class End extends EventEmitter {
  peer: End;
  writable = true;
  /** What came while nothing listened. */
  unread = "";
  /** When the last message in order is due here, and the last of all. */
  private due = { inOrder: 0, all: 0 };
  private sent = 0;
  private latest = 0;
  private isClosed = false;
  private readonly hangUp = () => this.destroy();

  constructor(
    readonly owner: Process,
    private readonly isSocket: boolean,
  ) {
    super();
    owner.atExit.add(this.hangUp);
  }

  static pair(one: Process, other: Process, { isSocket = false } = {}) {
    const ends = [new End(one, isSocket), new End(other, isSocket)];
    [ends[0].peer, ends[1].peer] = [ends[1], ends[0]];
    return ends;
  }

  setEncoding() {
    return this;
  }

  write(text: string) {
    changingCall();
    if (!this.writable) return;
    // A stream loses a message only by breaking.
    if (this.isSocket && strikes("lost host reply", 0.03, text.slice(0, 40).trim())) return this.destroy();
    const number = ++this.sent;
    this.peer.receive(text, number, this.isSocket && threatens("reordering", 0.1) ? between(5, 800) : 0);
    if (this.isSocket && strikes("repeated host reply", 0.1)) this.peer.receive(text, Infinity, between(1, 500));
  }

  end(text = "") {
    if (text) this.write(text);
    this.destroy();
  }

  destroySoon() {
    this.destroy();
  }

  destroy() {
    if (!this.writable) return;
    this.writable = false;
    this.owner.atExit.delete(this.hangUp);
    schedule(this.owner, 0, () => this.close());
    schedule(this.peer.owner, Math.max(this.peer.due.all - world.steady, 0) + 0.1, () => this.peer.close());
  }

  private close() {
    if (this.isClosed) return;
    this.isClosed = true;
    this.writable = false;
    this.owner.atExit.delete(this.hangUp);
    this.emit("close");
  }

  private receive(text: string, number: number, heldFor: number) {
    const at = Math.max(world.steady + between(0.1, 2), this.due.inOrder + 0.01) + heldFor;
    this.due = { inOrder: heldFor ? this.due.inOrder : at, all: Math.max(this.due.all, at) };
    schedule(this.owner, at - world.steady, () => {
      if (!this.writable) return;
      if (number < this.latest) count("reordering");
      else if (number < Infinity) this.latest = number;
      if (!this.emit("data", text)) this.unread += text;
    });
  }
}
