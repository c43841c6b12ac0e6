import type { ChildProcess } from "node:child_process";
import { stampOf } from "../system/files.ts";
import { scriptOf } from "../system/programs.ts";

/** They are started in a lull, so that they take no time from the work that they are to speed up. */
const LULL = 500;

/** Hosts that have loaded their code and wait for a launch on stdin. Each exits when this process does. */
export class Standby {
  private readonly waiting = new Map<ChildProcess, string>();
  private timer: NodeJS.Timeout | undefined;

  /** A host's `label` only shows in the list of processes. */
  constructor(
    private readonly startHost: (label: string) => ChildProcess,
    private readonly size: number,
  ) {}

  take(launch: string): ChildProcess {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refill(), LULL).unref();
    for (const [host, version] of this.waiting) {
      this.waiting.delete(host);
      // After an upgrade, it could no longer load its agent's driver.
      if (version === stampOf(scriptOf("host"))) return host;
      host.stdin?.end();
    }
    return this.startHost(launch);
  }

  private refill(): void {
    try {
      for (let count = this.waiting.size; count < this.size; count++) {
        const version = stampOf(scriptOf("host"));
        const host = this.startHost("standby");
        const forget = (): boolean => this.waiting.delete(host);
        this.waiting.set(host.once("error", forget).once("exit", forget), version);
      }
    } catch {
      // A launch that meets the same trouble reports it.
    }
  }
}
