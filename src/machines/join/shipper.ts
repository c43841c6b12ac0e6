import type { FSWatcher } from "node:fs";
import { join } from "node:path";
import { type HostCommand, LAUNCH_FILES } from "../../host/protocol.ts";
import { readFrom, sizeOf } from "../../system/files.ts";
import { watchWrites } from "../../system/watch.ts";
import type { HostHandle, Machine } from "../machine.ts";
import { sizesIn } from "../nats/copies.ts";
import type { Event } from "../nats/wire.ts";

const CHUNK = 256 * 1024;
/** Gathers a busy log's lines. The journal does not wait for this. */
const LOG_PAUSE = 100;

/** Sends one launch's journal and logs to its controller as they grow. The files here are the spool. */
export class Shipper {
  private sent: Record<string, number> = {};
  private readonly handle: HostHandle;
  private watcher: FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;
  private state: "idle" | "busy" | "again" = "idle";
  private isGone = false;
  /** After a failed send, until the controller says again what it has. */
  private isStalled = false;

  constructor(
    private readonly launch: string,
    private readonly folder: string,
    machine: Machine,
    private readonly emit: (event: Event) => Promise<void>,
    private readonly finished: () => void,
  ) {
    this.handle = machine.follow(launch, 0, {
      events: () => this.ship(),
      reached: () => this.watchLogs(),
      gone: () => {
        this.isGone = true;
        this.watcher?.close();
        this.ship();
      },
    });
  }

  /** A stalled one claims more than can have arrived, so that the controller asks. */
  get journalSent(): number {
    return this.isStalled ? Number.MAX_SAFE_INTEGER : (this.sent[LAUNCH_FILES.journal] ?? 0);
  }

  /** `sizes` are those of the controller's copies. */
  resumeFrom(sizes: Record<string, number>): void {
    [this.sent, this.isStalled] = [{ ...sizes }, false];
    this.ship();
  }

  send(command: HostCommand): void {
    this.handle.send(command);
  }

  private watchLogs(): void {
    const soon = (): void => {
      this.timer ??= setTimeout(() => this.ship(), LOG_PAUSE);
    };
    try {
      this.watcher ??= watchWrites(this.folder, soon).on("error", () => {});
    } catch {
      // The system has no watches left, so the logs go with the journal's events.
    }
  }

  private ship(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.state !== "idle") this.state = "again";
    else void this.shipUntilQuiet();
  }

  private async shipUntilQuiet(): Promise<void> {
    let wasGone: boolean;
    do {
      [this.state, wasGone] = ["busy", this.isGone];
      const { sent } = this;
      if (!this.isStalled)
        await this.shipOnce(sent, wasGone).catch(() => {
          this.isStalled = sent === this.sent;
        });
    } while ((this.state as string) === "again");
    this.state = "idle";
    if (wasGone) this.finished();
  }

  /** The journal goes last, and only as far as it was before the logs were measured, since it refers to them. */
  private async shipOnce(sent: Record<string, number>, isLast: boolean): Promise<void> {
    const { launch, folder } = this;
    const journal = sizeOf(join(folder, LAUNCH_FILES.journal));
    const { [LAUNCH_FILES.journal]: _journal, ...logs } = sizesIn(folder);
    const sizes = { ...logs, [LAUNCH_FILES.journal]: journal };
    for (const [file, size] of Object.entries(sizes)) {
      let isAnew = file !== LAUNCH_FILES.journal && (sent[file] ?? Infinity) > size;
      for (let from = isAnew ? 0 : (sent[file] ?? 0); (from < size || isAnew) && sent === this.sent; isAnew = false) {
        const { bytes } = readFrom(join(folder, file), from, Math.min(CHUNK, size - from));
        if (bytes.length === 0 && !isAnew) break;
        await this.emit({
          type: "bytes",
          launch,
          file,
          from,
          base64: bytes.toString("base64"),
          isAnew: isAnew && file in sent,
        });
        from += bytes.length;
        sent[file] = from;
      }
    }
    if (isLast && sent === this.sent) await this.emit({ type: "done", launch, sizes });
  }
}
