import { TowlineError } from "../../core/errors.ts";
import { marginOf } from "../../core/machine.ts";
import type { Instant } from "../../core/task.ts";
import { formatDuration } from "../../core/text.ts";
import { LeaseClock, type LeaseFile, readLeaseFile } from "../../host/fence.ts";
import { replaceFile } from "../../system/files.ts";
import type { Home } from "../../system/home.ts";
import { isOvertaken, type Link, newId } from "../nats/link.ts";
import { decode, LEASE } from "../nats/wire.ts";

/** This machine's lease. It is counted from before each renewal was sent, so it always ends here first. */
export class Lease {
  revision = 0;
  private file: LeaseFile;
  private readonly clock = new LeaseClock();
  /** A lease from before a restart stands for its hosts, but takes no new work until it is renewed. */
  private isRenewed = false;

  constructor(
    private readonly home: Home,
    private readonly name: string,
    private readonly length: number,
  ) {
    this.file = readLeaseFile(home) ?? { holder: newId(), term: newId(), until: 0, length };
    this.write(this.file);
  }

  get term(): string | null {
    return this.isRenewed && this.clock.holds(this.file) ? this.file.term : null;
  }

  /** Throws a TowlineError when another machine has the name, and anything else when the server does not take it. */
  async renew(link: Link): Promise<void> {
    const leases = await link.leases();
    const { holder } = this.file;
    const put = async (): Promise<Instant> => {
      const sentAt = Date.now();
      this.revision = await leases.put(this.name, JSON.stringify({ holder, lease: this.length }), {
        previousSeq: this.revision,
      });
      return sentAt;
    };
    const sentAt = await put().catch(async (error: unknown) => {
      if (!isOvertaken(error)) throw error;
      const entry = await leases.get(this.name);
      const found = entry ? decode(LEASE, entry) : undefined;
      const freeAt = found?.holder && entry ? entry.created.getTime() + found.lease + marginOf(found.lease) : 0;
      if (found?.holder !== holder && freeAt > Date.now())
        throw new TowlineError(
          "refused",
          `Another machine has joined as ${this.name}. Give another --name. If that one is gone, its name is free in ${formatDuration(freeAt - Date.now())}.`,
          "towline machine join --help",
        );
      if (found && found.holder !== holder) this.write({ ...this.file, until: 0 });
      this.revision = entry?.revision ?? 0;
      return put();
    });
    // After a lapse the controller may have moved this machine's tasks, so nothing of the old term may go on.
    const term = this.clock.holds(this.file) ? this.file.term : newId();
    this.write({ holder, term, until: sentAt + this.length, length: this.length });
    this.isRenewed = true;
  }

  private write(file: LeaseFile): void {
    this.file = file;
    this.clock.holds(file);
    replaceFile(this.home.lease, JSON.stringify(file));
  }
}
