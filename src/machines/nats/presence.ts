import { beatOf, type MachineState, marginOf } from "../../core/machine.ts";
import type { Status } from "./wire.ts";

/** An outage that lasts longer is told to the user, however long the lease. */
const CUT_OFF_AFTER = 60_000;

/** What is known of whether one machine is there. Times are on a clock that cannot be set. */
export class Presence {
  status: Status | undefined;
  private heardAt = -Infinity;
  /** Its lease has stood at this revision since then, with the link up all the while. */
  private unrenewed: { revision: number; since: number } | undefined;
  private revoked: { term: string | null } | undefined;

  constructor(
    private lease: number,
    isLost: boolean,
  ) {
    if (isLost) this.revoked = { term: null };
  }

  /** False for a word that a partition has held back, from a term that is over. */
  hear(status: Status, now: number): boolean {
    if (status.term !== null && status.term === this.revoked?.term) return false;
    [this.status, this.lease] = [status, status.lease];
    if (status.term === null) return true;
    [this.heardAt, this.revoked] = [now, undefined];
    this.sawRevision(status.revision, now);
    return true;
  }

  sawRevision(revision: number, now: number): void {
    if (this.unrenewed?.revision !== revision) this.unrenewed = { revision, since: now };
  }

  /** While the link was down, the machine may have been unable to renew through no fault of its own. */
  forgetRevision(): void {
    this.unrenewed = undefined;
  }

  get knowsRevision(): boolean {
    return this.unrenewed !== undefined;
  }

  /** The revision whose lease and margin have passed. If it is still the latest, the machine has stopped its writers. */
  expired(now: number): number | undefined {
    const { revision, since = now } = this.unrenewed ?? {};
    return !this.revoked && now - since > this.lease + marginOf(this.lease) ? revision : undefined;
  }

  revoke(): void {
    this.revoked = { term: this.status?.term ?? null };
  }

  /** `downSince` is given while the link is down. */
  stateAt(now: number, downSince: number | undefined): MachineState {
    if (this.revoked) return "lost";
    if (downSince !== undefined)
      return now - downSince > Math.min(CUT_OFF_AFTER, this.lease + marginOf(this.lease)) ? "cut-off" : "silent";
    const isHeard = now - this.heardAt < 3 * beatOf(this.lease) && this.status?.term && !this.status.isLeaving;
    return isHeard ? "live" : "silent";
  }
}
