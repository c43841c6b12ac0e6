import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../../../package.json";
import { messageOf } from "../../core/errors.ts";
import { type MachineProfile, type MachineRecord, type NatsAddress, shownUrl } from "../../core/machine.ts";
import { oneLine } from "../../core/text.ts";
import type { Home } from "../../system/home.ts";
import { isOvertaken, Link } from "./link.ts";
import { NatsMachine } from "./nats-machine.ts";
import { Presence } from "./presence.ts";
import { HEARING, profileIn, readStatus } from "./roll.ts";
import { ensureMachineStreams, ensureStreams } from "./streams.ts";
import { decode, EVENT, EVENT_STREAM, type Event, SUBJECTS, senderOfSubject, WIRE_VERSION } from "./wire.ts";

const TICK = 250;
const RECONNECT = 1000;
const LOST_MARK = JSON.stringify({ holder: null, lease: 0 });

export interface JoinedHooks {
  /** A machine's state or profile has changed, or it has restarted. It is stored before anything is given up for it. */
  save(record: Omit<MachineRecord, "draining">): void;
  changed(): void;
  call(machine: NatsMachine, call: Extract<Event, { type: "call" }>): void;
}

interface Member {
  machine: NatsMachine;
  presence: Presence;
  record: Omit<MachineRecord, "draining">;
  /** The link on which it was last heard, and on which its streams were last made sure of. */
  heardOn?: Link;
  ensuredOn?: Link;
  boot?: string;
  /** Why its lease, which has run out, cannot be revoked. A server that is full takes no renewal either. */
  refusal?: string;
  isBusy?: boolean;
}

/** The controller's link to the NATS server, and all the machines that it hears there. */
export class JoinedMachines {
  /** Until this is false, a machine that has not spoken may only be about to. */
  isHearing = true;
  /** Until this is true, no task is told that there is no machine for it. */
  hasHeardAll = false;
  outage: string | null = null;
  private readonly members = new Map<string, Member>();
  private link: Link | undefined;
  private downSince: number | undefined = performance.now();
  private address: NatsAddress | undefined;
  private readonly ticker = setInterval(() => this.tick(), TICK).unref();
  private isClosed = false;

  constructor(
    private readonly home: { id: string; files: Home },
    known: readonly MachineRecord[],
    private readonly hooks: JoinedHooks,
  ) {
    for (const { draining: _draining, ...record } of known) this.add(record);

    void this.stayLinked();
  }

  /** With no address, the machines that still hold work are cut off. */
  use(address: NatsAddress | undefined): void {
    if (JSON.stringify(address) === JSON.stringify(this.address)) return;
    [this.address, this.isHearing, this.hasHeardAll] = [address, true, false];
    void this.link?.close();
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.ticker);
    this.use(undefined);
  }

  get(name: string): NatsMachine | undefined {
    return this.members.get(name)?.machine;
  }

  /** In bytes, as last heard. */
  freeSpaceOn(name: string): number | undefined {
    return this.members.get(name)?.presence.status?.free;
  }

  private add(record: Member["record"]): Member {
    const hooks = { link: (): Link | undefined => this.link, changed: this.hooks.changed };
    const member = {
      record,
      machine: new NatsMachine(record.id, this.home, record.profile.root, hooks),
      presence: new Presence(record.profile.lease, record.state === "lost"),
    };
    if (record.state === "lost") member.machine.giveUp("lost");
    this.members.set(record.id, member);
    return member;
  }

  private async stayLinked(): Promise<void> {
    // Its owner gives the address first.
    for (await sleep(0); !this.isClosed; await sleep(RECONNECT, undefined, { ref: false })) {
      let link: Link | undefined;
      try {
        const { address } = this;
        if (!address) throw new Error("the home's towline.yaml has no `nats`");
        link = await Link.open(address);
        await ensureStreams(link, this.home.id).catch((error: unknown) => {
          throw new Error(`JetStream cannot be used on ${shownUrl(address.url)}: ${oneLine(messageOf(error), 200)}`);
        });
        if (address === this.address) await this.serve(link);
        if (address !== this.address) continue;
        this.outage = `the link to ${shownUrl(address.url)} has broken`;
      } catch (error) {
        this.outage = messageOf(error);
      } finally {
        this.link = undefined;
        this.downSince ??= performance.now();
        await link?.close();
      }
      this.endHearing({ ofAll: true });
    }
  }

  /** Returns when the link breaks. */
  private async serve(link: Link): Promise<void> {
    [this.link, this.downSince, this.outage] = [link, undefined, null];
    for (const { presence } of this.members.values()) presence.forgetRevision();
    link.hear(SUBJECTS.status("*"), (message) => this.hear(link, readStatus(message)));
    void link.consume(EVENT_STREAM, this.home.id, (message) =>
      this.take(senderOfSubject(message.subject), decode(EVENT, message)),
    );
    this.callRoll();
    const start = performance.now();
    const isAwaited = ({ heardOn, record, presence }: Member): boolean =>
      heardOn !== link && (record.state === "live" || record.state === "silent" || presence.status !== undefined);
    while (!this.hasHeardAll && link.isOpen) {
      await sleep(25);
      const waited = performance.now() - start;
      if (waited > HEARING.known) this.endHearing({ ofAll: true });
      else if (waited > HEARING.new && ![...this.members.values()].some(isAwaited)) this.endHearing({ ofAll: false });
    }
    await link.connection.closed();
  }

  private endHearing({ ofAll }: { ofAll: boolean }): void {
    const isNews = this.isHearing || ofAll !== this.hasHeardAll;
    [this.isHearing, this.hasHeardAll] = [false, ofAll];
    this.tick();
    if (isNews) this.hooks.changed();
  }

  private callRoll(only?: string): void {
    this.link?.announce(SUBJECTS.roll, { wire: WIRE_VERSION, version, isBinding: true, only });
  }

  private hear(link: Link, heard: ReturnType<typeof readStatus>): void {
    if (!heard) return;
    const { name, status } = heard;
    const known = this.members.get(name);
    const profile = profileIn(heard, known?.record.profile);
    const member = known ?? this.add({ id: name, profile, state: "silent", since: 0, heardAt: 0, outage: null });

    if (!status) this.tellUnfit(member, link);
    else if (!member.presence.hear(status, performance.now())) return;
    else if (member.ensuredOn !== link) this.ensure(link, member);
    else if (status.term !== null) {
      // A restart may bring an agent or a consent, and be too quick to change its state.
      if (member.boot !== undefined && member.boot !== status.boot) {
        this.hooks.save(member.record);
        this.hooks.changed();
      }
      member.boot = status.boot;
      member.machine.hear(status, { isNewLink: member.heardOn !== link });
      member.heardOn = link;
    }
    member.record.heardAt = Date.now();
    this.note(member, profile);
  }

  /** A machine that does not fit leaves when it hears the roll. Its answer must not bring the next at once. */
  private tellUnfit(member: Member, link: Link): void {
    void this.alone(member, async () => {
      if (link.isOpen) this.callRoll(member.record.id);
      await sleep(HEARING.known, undefined, { ref: false });
    });
  }

  /** A machine takes no command until it has a consumer, and is asked to speak again once it has. */
  private ensure(link: Link, member: Member): void {
    void this.alone(member, async () => {
      await ensureMachineStreams(link, member.record.id);
      member.ensuredOn = link;
      this.callRoll(member.record.id);
    });
  }

  private take(name: string, event: Event | undefined): void {
    const machine = this.get(name);
    if (!machine || !event) return;
    if (event.type === "call") this.hooks.call(machine, event);
    else machine.take(event);
  }

  private tick(): void {
    for (const member of this.members.values()) {
      this.note(member, member.record.profile);
      if (this.link && member.presence.stateAt(performance.now(), undefined) === "silent")
        void this.alone(member, () => this.checkLease(member));
    }
  }

  /** Revokes a lease only by replacing the very revision that has expired, so a renewal at the last moment wins. */
  private async checkLease(member: Member): Promise<void> {
    const { presence, record } = member;
    const expired = presence.expired(performance.now());
    if (!this.link || (presence.knowsRevision && expired === undefined)) return;
    const leases = await this.link.leases();
    try {
      if (expired !== undefined) {
        await leases.put(record.id, LOST_MARK, { previousSeq: expired });
        return presence.revoke();
      }
    } catch (error) {
      if (!isOvertaken(error)) {
        member.refusal = `the server takes no lease: ${oneLine(messageOf(error), 200)}`;
        throw error;
      }
    }
    member.refusal = undefined;
    presence.sawRevision((await leases.get(record.id))?.revision ?? 0, performance.now());
  }

  private async alone(member: Member, work: () => Promise<void>): Promise<void> {
    if (member.isBusy) return;
    member.isBusy = true;
    // It is tried again at the next tick or status.
    await work().catch(() => sleep(RECONNECT));
    member.isBusy = false;
  }

  private note(member: Member, profile: MachineProfile): void {
    const { record, presence, machine, heardOn } = member;
    const heard = presence.stateAt(performance.now(), this.downSince);
    if (heard !== "silent" || !this.link) member.refusal = undefined;
    const [found, outage] = member.refusal ? (["cut-off", member.refusal] as const) : [heard, this.outage];
    const isUnfit = profile.wire !== WIRE_VERSION && found !== "lost";
    const state = isUnfit ? "incompatible" : found === "live" && heardOn !== this.link ? "silent" : found;
    // The last controller's word stands until this one has had time to hear.
    if (this.isHearing && state === "silent" && record.since > 0) return;
    if (
      state !== record.state ||
      outage !== record.outage ||
      record.since === 0 ||
      JSON.stringify(profile) !== JSON.stringify(record.profile)
    ) {
      const since = state === record.state && record.since > 0 ? record.since : Date.now();
      member.record = { ...record, profile, state, since, outage };
      this.hooks.save(member.record);
      this.hooks.changed();
    }
    if (state === "lost" || state === "cut-off") machine.giveUp(state);
  }
}
