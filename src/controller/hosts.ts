import type { Launch } from "../core/launch.ts";
import { LOCAL } from "../core/machine.ts";
import type { HostCommand, LaunchSpec } from "../host/protocol.ts";
import type { HostHandle } from "../machines/machine.ts";
import { launches, openLaunches } from "../store/launches.ts";
import type { Store } from "../store/store.ts";
import { effect } from "../system/effect.ts";
import type { Environments } from "./environments.ts";
import { ingest, isOnlyMetering } from "./ingest.ts";
import { Gatherer } from "./machines/gatherer.ts";
import type { Machines } from "./machines/machines.ts";

const LAUNCHES = {
  attempt: "dispatch.launch",
  prepare: "dispatch.prepare",
  verify: "verify.launch",
  baseline: "verify.baseline",
  review: "verify.review",
  combine: "verify.combined",
  "read-back": "send.read-back",
  view: "deliver.view",
  release: "release.launch",
  reset: "reset.launch",
} as const;

const COMMANDS = {
  steer: "send.steer",
  interrupt: "send.interrupt",
  permit: "send.permit",
  stop: "host.stop",
  dismiss: "host.dismiss",
} as const;

interface Followed {
  plan: string;
  handle: HostHandle;
  /** It has answered, and holds the plan's environment. */
  reached: boolean;
  ended: boolean;
  /** Settles once the host has answered, or is proved gone. */
  accountedFor: Promise<void>;
}

export interface HostWatcher {
  /** The store has changed. */
  changed(): void;
  /** There may be something new to decide. */
  wake(): void;
}

/**
 * The hosts that the controller follows. Of each moving plan, it keeps one alive even between two steps: if the
 * controller is killed then, that host starts the next and hands it the plan's environment.
 */
export class Hosts {
  private readonly followed = new Map<string, Followed>();
  private readonly gatherer: Gatherer;
  private meterTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: Store,
    private readonly machines: Machines,
    private readonly environments: Environments,
    private readonly watcher: HostWatcher,
  ) {
    this.gatherer = new Gatherer(store);
  }

  /** Takes over from an earlier controller. */
  adopt(): void {
    const known = this.machines.local.hosts().flatMap((id) => launches.find(this.store, id) ?? []);
    for (const launch of [...openLaunches(this.store), ...known])
      if (!this.followed.has(launch.id)) this.follow(launch);
  }

  /** The launch must be in the store already. */
  async start(spec: LaunchSpec): Promise<void> {
    const { purpose, machine } = launches.get(this.store, spec.id);
    await effect(LAUNCHES[purpose], () => this.machines.get(machine).launch(spec));
    this.follow(launches.get(this.store, spec.id));
  }

  send(launch: string, command: HostCommand): void {
    const host = this.followed.get(launch);
    if (host) effect(COMMANDS[command.type], () => host.handle.send(command));
  }

  letGo(launch: string): void {
    this.followed.get(launch)?.handle.letGo?.();
  }

  async accountedFor(): Promise<void> {
    await Promise.all([...this.followed.values()].map((host) => host.accountedFor));
  }

  get count(): number {
    return this.followed.size;
  }

  dismissSpare(moving: ReadonlySet<string>): void {
    const hosts = [...this.followed.values()];
    const kept = new Set(hosts.filter(({ reached, ended }) => reached && !ended).map(({ plan }) => plan));
    for (const [id, { plan, reached, ended }] of [...this.followed].reverse()) {
      if (!ended || !reached) continue;
      if (kept.has(plan) || !moving.has(plan)) this.send(id, { type: "dismiss" });
      kept.add(plan);
    }
  }

  /**
   * Every session reports usage all the time, and a turn of the loop looks at every session. So these turns are a
   * millisecond further apart for each host, which keeps their share of the time from growing.
   */
  private wakeForMeters(): void {
    this.watcher.changed();
    this.meterTimer ??= setTimeout(() => {
      this.meterTimer = undefined;
      this.watcher.wake();
    }, this.count);
  }

  private follow({ id, plan, machine, offset, progress }: Launch): void {
    let account = (): void => {};
    const host: Followed = {
      plan,
      accountedFor: new Promise((resolve) => {
        account = resolve;
      }),
      reached: false,
      ended: progress.ended !== undefined,
      handle: this.machines.get(machine).follow(id, offset, {
        events: (events, end) => {
          const stored = (matters: boolean): void => {
            host.ended ||= events.some(({ type }) => type === "ended");
            if (matters && isOnlyMetering(events)) this.wakeForMeters();
            else if (matters || host.ended) this.watcher.wake();
            else this.watcher.changed();
          };
          if (machine === LOCAL) stored(ingest(this.store, id, events, end));
          else this.gatherer.add({ launch: id, events, offset: end, stored }, this.count);
        },
        reached: (environment) => {
          host.reached = environment !== undefined;
          account();
          if (environment) this.environments.supply({ plan, environment });
          this.watcher.wake();
        },
        gone: () => {
          this.gatherer.flush();
          this.followed.delete(id);
          account();
          this.watcher.wake();
        },
      }),
    };
    this.followed.set(id, host);
  }
}
