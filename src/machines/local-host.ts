import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { adoptOrVoid, isHostAlive } from "../host/claim.ts";
import { readJournal } from "../host/journal.ts";
import { type HostCommand, type HostNotice, keyOfCommand, toolSocket } from "../host/protocol.ts";
import { awakeTimeout } from "../system/awake.ts";
import { type Channel, dial } from "../system/channel.ts";
import type { Home } from "../system/home.ts";
import { signal } from "../system/process-tree.ts";
import { closeLostLaunch } from "./lost-host.ts";
import type { Follower, HostHandle } from "./machine.ts";

/** A host that has not ended this long after it was told to is not listening, and is killed. */
const STOP_TIMEOUT = 15_000;

/** Follows one launch on this machine, from its host's start to its exit or death. */
export class LocalHost implements HostHandle {
  private readonly folder: string;
  private readonly commands = new Map<string, HostCommand>();
  private channel: Channel<HostNotice, HostCommand> | undefined;
  private stopTimer: { cancel(): void } | undefined;
  private ended = false;

  constructor(
    private readonly home: Home,
    private readonly id: string,
    private offset: number,
    private readonly follower: Follower,
  ) {
    this.folder = home.launch(id);
    void this.follow();
  }

  send(command: HostCommand): void {
    const key = keyOfCommand(command);
    if (this.commands.has(key)) return;
    this.commands.set(key, command);
    this.channel?.send(command);
    if (command.type !== "stop" || this.ended) return;
    this.stopTimer = awakeTimeout(STOP_TIMEOUT, () => {
      const owner = adoptOrVoid(this.folder);
      if (isHostAlive(owner)) signal(owner.pid, "SIGKILL");
    });
  }

  private async follow(): Promise<void> {
    // A host that does not answer may be starting or exiting. Only its claim can prove it gone.
    for (let pause = 2; ; pause = Math.min(pause * 2, 1000)) {
      await this.listen();
      const owner = adoptOrVoid(this.folder);
      if (this.ended && this.commands.has("dismiss")) break;
      if (!isHostAlive(owner)) {
        this.read();
        if (!this.ended) await closeLostLaunch(this.id, this.folder, owner, this.offset);
        for (const name of [this.id, toolSocket(this.id)])
          rmSync(join(this.home.root, this.home.socket(name)), { force: true });
        break;
      }
      this.read();
      await sleep(pause);
    }
    this.read();
    this.follower.gone();
  }

  /** Returns when the line closes, or at once if there is none. */
  private async listen(): Promise<void> {
    const channel = await dial<HostNotice, HostCommand>(this.home, this.id);
    if (!channel) return;
    this.channel = channel;
    channel.onMessage = (notice) => {
      if (notice.type === "hello") this.follower.reached(notice.environment);
      this.read();
    };
    for (const command of this.commands.values()) channel.send(command);
    await channel.closed;
    this.channel = undefined;
  }

  private read(): void {
    const { events, offset } = readJournal(this.folder, this.offset);
    this.offset = offset;
    if (events.some(({ type }) => type === "ended")) {
      this.ended = true;
      this.stopTimer?.cancel();
    }
    if (events.length > 0) this.follower.events(events, offset);
  }
}
