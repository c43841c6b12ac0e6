import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { movingPlans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { keepAwake } from "../system/awake.ts";
import type { DoorbellRequest } from "../system/doorbell.ts";
import type { Home } from "../system/home.ts";
import { identify } from "../system/process-tree.ts";
import type { Controller } from "./controller.ts";
import { Doorbell } from "./doorbell.ts";
import { Environments } from "./environments.ts";
import { Forges } from "./forge/forges.ts";
import { Hosts } from "./hosts.ts";
import { Lookout } from "./lookout.ts";
import { Loop } from "./loop.ts";
import { Machines } from "./machines/machines.ts";
import { Maintenance } from "./maintenance.ts";
import { BranchWatch } from "./stack/watch.ts";
import { Steps } from "./steps.ts";
import { troubleOf } from "./trouble.ts";

/** How long to wait for the ring of whoever started the controller, which brings an environment. */
const FIRST_RING = 3000;
/** Commands come in bursts, and the next may as well find the controller running. */
const IDLE = 300;
const STOP_GRACE = 10_000;
/** A timer does not see the machine sleep or its clock being set, so a long wait is measured again now and then. */
const LONGEST_TIMER = 60_000;

/** The controller's life: it runs the loop whenever something wakes it, and ends when nothing is left to do. */
export class Service {
  private readonly controller: Controller;
  private readonly doorbell: Doorbell;
  private readonly steps: Steps;
  private readonly loop: Loop;
  private readonly lookout: Lookout;
  private readonly branches: BranchWatch;
  private state: "starting" | "running" | "stopping" = "starting";
  private waking = false;
  private stayUntil = 0;
  private timer: NodeJS.Timeout | undefined;
  private awake: { release(): void } | undefined;

  constructor(
    home: Home,
    store: Store,
    private readonly exit: () => void,
  ) {
    const environments = new Environments(store);
    const machines = new Machines({ home, store, environments }, () => this.wake());
    const hosts = new Hosts(store, machines, environments, {
      wake: () => this.wake(),
      changed: () => (this.lookout.noteChange() ? this.wake() : this.doorbell.tell()),
    });
    this.controller = {
      home,
      store,
      machines,
      hosts,
      environments,
      forges: new Forges(store, environments),
      maintenance: new Maintenance(),
    };
    this.branches = new BranchWatch(store, () => this.wake());
    this.doorbell = new Doorbell(home, (request) => this.answer(request));
    this.steps = new Steps(
      store,
      () => this.wake(),
      (error) => troubleOf(this.controller, error),
    );
    this.lookout = new Lookout(this.controller);
    this.loop = new Loop(this.controller, this.steps, this.lookout);
  }

  async start(): Promise<void> {
    writeFileSync(this.controller.home.controllerMark, `${process.pid}\n${identify(process.pid).start}`);
    await this.controller.machines.configure();
    this.controller.hosts.adopt();
    await this.doorbell.open();
    this.timer = setTimeout(() => this.answer({ type: "ring", supplies: [] }), FIRST_RING);
  }

  private async answer(request: DoorbellRequest): Promise<void> {
    if (request.type === "stop") void this.stop();
    if (request.type === "ring") await this.controller.machines.configure();
    if (request.type !== "ring" || this.state === "stopping") return;
    for (const supply of request.supplies) {
      this.controller.environments.supply(supply);
      this.controller.forges.supply(supply);
    }
    this.stayUntil = Math.max(this.stayUntil, performance.now() + (request.stay ?? 0));
    this.state = "running";
    this.wake();
    if (request.reconcile) await this.controller.hosts.accountedFor();
  }

  /** A timer's wake is no change in itself. */
  private wake({ hasChanged = true } = {}): void {
    if (hasChanged) this.lookout.noteChange();
    if (this.waking || this.state !== "running") return;
    this.waking = true;
    clearTimeout(this.timer);
    setImmediate(() => {
      this.waking = false;
      if (this.state === "running") this.turn();
    });
  }

  private turn(): void {
    const { moving, dueAt } = this.loop.turn();
    this.doorbell.tell();
    this.branches.keepOnly(moving.map(({ id }) => id));
    if (moving.some((plan) => plan.keepAwake)) this.awake ??= keepAwake();
    else {
      this.awake?.release();
      this.awake = undefined;
    }
    const wait = dueAt - this.controller.store.now();
    if (wait < Infinity)
      this.timer = setTimeout(() => this.wake({ hasChanged: false }), Math.min(Math.max(wait, 0), LONGEST_TIMER));
    if (wait < Infinity || moving.length > 0 || this.steps.any() || this.controller.hosts.count > 0) return;
    this.timer = setTimeout(() => this.leaveIfIdle(), Math.max(IDLE, this.stayUntil - performance.now()));
  }

  private leaveIfIdle(): void {
    this.doorbell.close();
    if (movingPlans(this.controller.store).length === 0) this.exit();
    else void this.doorbell.open().then(() => this.wake());
  }

  /** The hosts go on, and the next controller adopts them. */
  private async stop(): Promise<void> {
    this.state = "stopping";
    this.controller.maintenance.stop();
    clearTimeout(this.timer);
    this.doorbell.close();
    await Promise.race([this.steps.finished(), sleep(STOP_GRACE)]);
    // Lets the acknowledgement go out.
    setImmediate(this.exit);
  }
}
