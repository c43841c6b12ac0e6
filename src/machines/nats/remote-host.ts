import { basename, join } from "node:path";
import type { HostEvent } from "../../core/launch.ts";
import { cutToDepth } from "../../core/shallow.ts";
import { readJournal } from "../../host/journal.ts";
import { type HostCommand, keyOfCommand, LAUNCH_FILES } from "../../host/protocol.ts";
import type { Follower, HostHandle } from "../machine.ts";
import { addBytes, sizesIn } from "./copies.ts";
import type { CommandBody, Event } from "./wire.ts";

interface Line {
  send(command: CommandBody): void;
  /** What to add to the machine's clock to get this one's. */
  skew(): number;
  letGo(): void;
}

/**
 * Follows one launch on a joined machine. Its journal and logs are copied into this home, and read from there as a
 * local host's are. So whatever the link loses or repeats, asking again from the copies' sizes mends it.
 */
export class RemoteHost implements HostHandle {
  private readonly commands = new Map<string, HostCommand>();
  private hasGap = false;
  /** How much had arrived when it was last found to be behind. */
  private behindAt: number | undefined;
  private isOver = false;

  constructor(
    private readonly id: string,
    private readonly folder: string,
    private offset: number,
    private readonly follower: Follower,
    private readonly line: Line,
  ) {}

  get isToStop(): boolean {
    return this.commands.has("stop");
  }

  send(given: HostCommand): void {
    const key = keyOfCommand(given);
    if (this.commands.has(key) || given.type === "dismiss") return;
    const command =
      given.type === "steer" && given.expiresAt ? { ...given, expiresAt: given.expiresAt - this.line.skew() } : given;
    this.commands.set(key, command);
    this.line.send({ type: "host", launch: this.id, command });
  }

  letGo(): void {
    this.line.letGo();
  }

  /** Asks for all that has not arrived, and repeats every command. */
  ask(): void {
    [this.hasGap, this.behindAt] = [false, undefined];
    this.line.send({
      type: "follow",
      launch: this.id,
      sizes: sizesIn(this.folder),
      commands: [...this.commands.values()],
    });
  }

  /** `shipped` is how much of the journal the machine says that it has sent. What is merely on its way arrives by the next time. */
  compare(shipped: number | undefined): void {
    const sizes = sizesIn(this.folder);
    const isBehind = this.hasGap || shipped === undefined || (sizes[LAUNCH_FILES.journal] ?? 0) < shipped;
    const arrived = Object.values(sizes).reduce((sum, size) => sum + size, 0);
    if (isBehind && this.behindAt === arrived) this.ask();
    else this.behindAt = isBehind ? arrived : undefined;
  }

  take(event: Extract<Event, { type: "bytes" | "done" }>): void {
    if (event.type === "bytes") {
      if (!addBytes(this.folder, event)) this.hasGap = true;
      else if (event.file === LAUNCH_FILES.journal) this.read();
      return;
    }
    const sizes = sizesIn(this.folder);
    if (Object.entries(event.sizes).some(([file, size]) => (sizes[file] ?? 0) < size)) this.hasGap = true;
    else this.end([]);
  }

  read(): void {
    const { events, offset } = readJournal(this.folder, this.offset);
    this.offset = offset;
    this.isOver ||= events.some(({ type }) => type === "ended");
    if (events.length > 0)
      this.follower.events(
        events.map((event) => this.asHere(event)),
        offset,
      );
  }

  /** `last` stand for what the host will never say. */
  end(last: HostEvent[]): void {
    this.read();
    if (!this.isOver) this.follower.events(last.length > 0 ? last : [{ type: "ended", how: "lost" }], this.offset);
    this.follower.gone();
  }

  /** With this machine's time, and the paths of the copies. */
  private asHere(event: HostEvent): HostEvent {
    const moved: HostEvent = JSON.parse(JSON.stringify(cutToDepth(event)), (key, value: unknown) =>
      key === "log" && typeof value === "string" ? join(this.folder, basename(value)) : value,
    );
    return typeof moved.at !== "number" ? moved : { ...moved, at: moved.at + this.line.skew() };
  }
}
