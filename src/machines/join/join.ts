import { openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../../../package.json";
import { TowlineError } from "../../core/errors.ts";
import { beatOf, type MachineProfile, type NatsAddress, shownUrl } from "../../core/machine.ts";
import { listOf, oneLine, plural, shellWord } from "../../core/text.ts";
import { listen } from "../../system/channel.ts";
import { RELAY, type RelayedCall, type RelayedOutput } from "../../system/relay.ts";
import { Turns } from "../../system/turns.ts";
import { LocalMachine } from "../local.ts";
import { Link, LinkError, newId } from "../nats/link.ts";
import {
  COMMAND,
  COMMAND_STREAM,
  decode,
  type Event,
  ROLL,
  type Roll,
  type Status,
  SUBJECTS,
  WIRE_VERSION,
} from "../nats/wire.ts";
import { surveyAgents } from "./agents.ts";
import { Calls } from "./calls.ts";
import { Commands, type Self } from "./commands.ts";
import { Lease } from "./lease.ts";
import { sweep } from "./sweep.ts";

const RECONNECT = 1000;
const SWEEP_EVERY = 3_600_000;

export interface Joining
  extends Pick<MachineProfile, "slots" | "labels" | "lease">,
    Pick<Self, "name" | "home" | "environment" | "hasConsent" | "note"> {
  address: NatsAddress;
}

/** This machine, serving whichever controllers it hears. It only dials out. */
class Membership {
  private readonly self: Self;
  private readonly boot = newId();
  private readonly homes = new Map<string, Commands>();
  private readonly calls = new Calls(() => this.homes.values());
  private readonly renewals = new Turns();
  private agents: MachineProfile["agents"] = [];
  private link: Link | undefined;
  private announced: { link: Link | undefined; term: string | null } | undefined;
  private isBeatDue = false;
  private hadLease: boolean | undefined;
  private fail: (error: unknown) => void = () => {};

  constructor(private readonly joining: Joining) {
    const { name, home, lease } = joining;
    const link = (): Link => {
      if (!this.link) throw new LinkError("The link is down.");
      return this.link;
    };
    const emit = (to: string, event: Event): Promise<void> => this.emit(to, event);
    // Hosts outlive this process, and must not hold its terminal or pipe.
    const local = new LocalMachine(home, { errors: openSync(home.controllerLog, "a", 0o600) });
    this.self = { ...joining, local, lease: new Lease(home, name, lease), link, emit };
  }

  async run(left: Promise<void>): Promise<void> {
    const { home, name, address, environment, lease, note } = this.joining;
    // A first link that fails is more likely a mistake than an outage.
    const first = await Link.open(address, name);
    this.agents = await surveyAgents(environment);
    const relay = await listen<RelayedCall, RelayedOutput>(home, RELAY, (caller) => {
      caller.onMessage = async (call) => caller.send(await this.calls.pass(call));
    });
    const agents = this.agents.map((agent) => `${agent.name} ${agent.version ?? "(version unknown)"}`);
    note(
      `Joined ${shownUrl(address.url)} as ${name}, with ${plural(this.joining.slots, "slot")} and ${listOf(agents, 10) || "no agent but commands"}.`,
    );
    const tidy = (): void => void sweep(home, this.self.local).catch(() => {});
    const timers = [setInterval(() => this.beat(), beatOf(lease)), setInterval(tidy, SWEEP_EVERY)];
    const stopping = new AbortController();
    tidy();
    try {
      await new Promise<void>((resolve, reject) => {
        this.fail = reject;
        void left.then(resolve);
        void this.stayLinked(first, stopping.signal);
      });
      this.announce({ isLeaving: true });
    } finally {
      stopping.abort();
      for (const timer of timers) clearInterval(timer);
      relay.close();
      await this.link?.close();
    }
  }

  private async stayLinked(first: Link, stopping: AbortSignal): Promise<void> {
    const { address, name, note } = this.joining;
    for (
      let link: Link | undefined = first;
      !stopping.aborted;
      link = await Link.open(address, name).catch(() => undefined)
    ) {
      if (link) {
        if (link !== first) note("The link is back.");
        await this.serve(link);
        if (!stopping.aborted) note("The link has broken. Running work goes on for as long as the lease lasts.");
      }
      await sleep(RECONNECT);
    }
  }

  private async serve(link: Link): Promise<void> {
    const { name } = this.joining;
    this.link = link;
    link.hear(SUBJECTS.roll, (message) => this.hearRoll(decode(ROLL, message)));
    void link.consume(COMMAND_STREAM, name, (message) => {
      const command = decode(COMMAND, message);
      if (command?.type === "output") this.calls.answer(command.id, command.output);
      else if (command) this.commandsOf(command.home).take(command);
    });
    void this.watchRights(link);
    this.beat();
    await link.connection.closed();
    this.link = undefined;
  }

  /** The server tells of a forbidden subject only here, and the request just times out. */
  private async watchRights({ connection }: Link): Promise<void> {
    for await (const status of connection.status()) {
      if (status.type !== "error" || !/permissions violation/i.test(status.error.message)) continue;
      const message = `The server does not let these credentials act as ${this.joining.name}: ${oneLine(status.error.message, 200)}. Give the --name that they are for.`;
      this.fail(new TowlineError("refused", message, "towline machine join --help"));
    }
  }

  private commandsOf(home: string): Commands {
    const commands = this.homes.get(home) ?? new Commands(home, this.self);
    this.homes.set(home, commands);
    return commands;
  }

  /** A controller that heard of a stopped host before it heard of the lapse would launch into the dead term, again and again. */
  private async emit(home: string, event: Event): Promise<void> {
    const { name, lease } = this.self;
    const link = this.self.link();
    if (this.announced && (this.announced.link !== link || this.announced.term !== lease.term)) this.announce();
    await link.publish(SUBJECTS.events(name, home), event);
  }

  private hearRoll(roll: Roll | undefined): void {
    if (!roll || (roll.only ?? this.joining.name) !== this.joining.name) return;
    if (roll.wire === WIRE_VERSION || !roll.isBinding) {
      // A renewal can take seconds to fail.
      if (this.self.lease.term === null) this.announce();
      this.beat();
      return;
    }
    this.announce();
    const theirs = oneLine(roll.version, 40);
    const message = `The controller runs Towline ${theirs}, and this machine's ${version} does not fit it. Install the same version on both.`;
    this.fail(new TowlineError("refused", message, `npm install --global ${shellWord(`towline@${theirs}`)}`));
  }

  private beat(): void {
    const { lease, note } = this.self;
    // One that waits its turn will do for all that are asked for until then.
    if (this.isBeatDue) return;
    this.isBeatDue = true;
    void this.renewals.take("", async () => {
      this.isBeatDue = false;
      if (this.link)
        await lease.renew(this.link).catch((error: unknown) => error instanceof TowlineError && this.fail(error));
      const hasLease = lease.term !== null;
      if (hasLease && !this.hadLease) note("It holds its lease, and takes work.");
      else if (this.hadLease && !hasLease) note("Its lease has lapsed, so its running work is stopped and saved.");
      else if (this.hadLease === undefined) note("It waits for a controller.");
      this.hadLease = hasLease;
      this.announce();
    });
  }

  private announce({ isLeaving = false } = {}): void {
    const { name, home, slots, labels, lease: length } = this.joining;
    const { lease, local } = this.self;
    const status: Status = {
      wire: WIRE_VERSION,
      version,
      root: home.root,
      slots,
      labels,
      lease: length,
      agents: this.agents,
      boot: this.boot,
      term: lease.term,
      revision: lease.revision,
      at: Date.now(),
      free: local.freeSpace(),
      isLeaving,
      shipping: Object.fromEntries([...this.homes].map(([id, commands]) => [id, commands.shipping])),
    };
    this.link?.announce(SUBJECTS.status(name), status);
    this.announced = { link: this.link, term: status.term };
  }
}

/** Returns once `left` has settled. The working directory must be the home. Hosts go on until the lease lapses. */
export function join(joining: Joining, left: Promise<void>): Promise<void> {
  return new Membership(joining).run(left);
}
