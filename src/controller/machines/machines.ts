import type { NatsSettings } from "../../core/machine.ts";
import { LOCAL } from "../../core/machine.ts";
import { LocalMachine } from "../../machines/local.ts";
import type { Machine } from "../../machines/machine.ts";
import type { JoinedMachines } from "../../machines/nats/joined.ts";
import { allMachines, homeId, plansAwaitingMachines, saveMachine, wakeForMachine } from "../../store/machines.ts";
import { readIfPresent, stampOf } from "../../system/files.ts";
import type { Controller } from "../controller.ts";
import { Keeper } from "./keeper.ts";
import { runRelayed } from "./relayed.ts";

/** How long a controller stays for a machine that a plan at rest is waiting for. */
const STAY = 86_400_000;

/** This machine, and those that have joined. With no `nats` in the home, nothing is loaded or opened for the latter. */
export class Machines {
  readonly local: LocalMachine;
  settings: NatsSettings | undefined;
  /** By base: why its work cannot go to a joined machine, or null. */
  readonly unportable = new Map<number, string | null>();
  private joined: JoinedMachines | undefined;
  private readonly keeper: Keeper;
  private settingsStamp = "";
  private reading = Promise.resolve();

  constructor(
    private readonly controller: Pick<Controller, "home" | "store" | "environments">,
    private readonly wake: () => void,
  ) {
    // A hand-off takes two hosts: one for the checks, and one for the next attempt.
    this.local = new LocalMachine(controller.home, { standby: 2 });
    this.keeper = new Keeper(controller.home);
  }

  /** Whether work may be anywhere but here. */
  get areSeveral(): boolean {
    return this.joined !== undefined;
  }

  get isHearing(): boolean {
    return this.joined?.isHearing ?? false;
  }

  get hasHeardAll(): boolean {
    return this.joined?.hasHeardAll ?? true;
  }

  get outage(): string | null {
    return this.joined?.outage ?? null;
  }

  get(name: string): Machine {
    const machine = name === LOCAL ? this.local : this.joined?.get(name);
    if (!machine) throw new Error(`there is no machine ${name}`);
    return machine;
  }

  freeSpaceOn(name: string): number {
    return name === LOCAL ? this.local.freeSpace() : (this.joined?.freeSpaceOn(name) ?? Infinity);
  }

  /** Takes in the home's `nats` setting, if its file has changed. */
  configure(): Promise<void> {
    this.reading = this.reading.then(() => this.readSettings()).catch(console.error);
    return this.reading;
  }

  /** The plans at rest that the controller stays for. */
  awaited(): string[] {
    const { store } = this.controller;
    return this.settings ? plansAwaitingMachines(store, store.now() - STAY) : [];
  }

  /** Has these plans outlive the controller, although they may have no host on this machine. */
  keep(plans: Iterable<string>): void {
    const { environments } = this.controller;
    if (!this.joined) return;
    this.keeper.keep(
      [...plans].sort().flatMap((plan) => {
        const environment = environments.of(plan);
        return environment ? { plan, environment } : [];
      }),
    );
  }

  private async readSettings(): Promise<void> {
    const { home, store } = this.controller;
    const stamp = `at ${stampOf(home.settings)}`;
    if (stamp === this.settingsStamp) return;
    this.settingsStamp = stamp;
    const known = allMachines(store);
    try {
      const mayHave = readIfPresent(home.settings)?.replaceAll("\0", "").toLowerCase().includes("nats");
      this.settings = mayHave ? (await import("../../intake/home-settings.ts")).readHomeNats(home.settings) : undefined;
    } catch {
      // Commands tell of the fault. Until it is mended, the last good settings stand.
    }
    if (!this.settings && known.length === 0) return;
    const { JoinedMachines } = await import("../../machines/nats/joined.ts");
    this.joined ??= new JoinedMachines({ id: homeId(store), files: home }, known, {
      changed: this.wake,
      call: (machine, call) => runRelayed(this.controller, machine, call),
      save: (record) =>
        store.write(() => {
          saveMachine(store, record);
          // Once it is lost, the tasks that were bound to it can go elsewhere.
          if (record.state === "live" || record.state === "lost") wakeForMachine(store, record.id);
        }),
    });
    this.joined.use(this.settings);
  }
}
