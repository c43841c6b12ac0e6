// It imports TypeScript sources, which Node 20 cannot load, so the benchmark bundles this file.
import { version } from "../package.json";
import { beatOf } from "../src/core/machine.ts";
import { Link, newId } from "../src/machines/nats/link.ts";
import { COMMAND, COMMAND_STREAM, decode, ROLL, SUBJECTS, WIRE_VERSION } from "../src/machines/nats/wire.ts";
import { SimulatedSession } from "./simulated-session.js";

const LEASE = 60_000;

/** Speaks to a controller as `machine join` does, over a connection of its own, with no worktrees, hosts or agents. */
export class SimulatedMachine {
  /** By launch. */
  sessions = new Map();
  #self = { boot: newId(), term: null, revision: 0 };
  #renewal = Promise.resolve();
  #home;
  #timer;

  static async join(url, name, slots) {
    return new SimulatedMachine(await Link.open({ url }, name), name, slots);
  }

  constructor(link, name, slots) {
    Object.assign(this, { link, name, slots });
    link.hear(SUBJECTS.roll, (message) => (decode(ROLL, message).only ?? name) === name && this.#beat());
    void link.consume(COMMAND_STREAM, name, (message) => this.#take(decode(COMMAND, message)));
    this.#timer = setInterval(() => this.#beat(), beatOf(LEASE));
  }

  leave() {
    clearInterval(this.#timer);
    return this.link.close();
  }

  /** It does not wait for the stream's receipt, so that a slow server cannot lower the rate that is offered. */
  #emit(event) {
    this.link.announce(SUBJECTS.events(this.name, this.#home), event);
  }

  #beat() {
    this.#renewal = this.#renewal
      .then(() => this.#renew())
      // There is no bucket of leases until a controller has run.
      .catch(() => {})
      .then(() => this.link.announce(SUBJECTS.status(this.name), this.#status()));
  }

  async #renew() {
    const self = this.#self;
    const lease = JSON.stringify({ holder: self.boot, lease: LEASE });
    self.revision = await (await this.link.leases()).put(this.name, lease, { previousSeq: self.revision });
    self.term ??= newId();
  }

  #status() {
    const { name, slots, sessions } = this;
    const shipped = Object.fromEntries([...sessions].map(([id, session]) => [id, session.journalSent]));
    return {
      ...{ wire: WIRE_VERSION, version, root: `/${name}`, slots, labels: [], lease: LEASE, ...this.#self },
      ...{ agents: [{ name: "claude", version: null, account: name }], at: Date.now(), free: 2 ** 40 },
      isLeaving: false,
      shipping: this.#home ? { [this.#home]: shipped } : {},
    };
  }

  #take(command) {
    this.#home = command.home;
    if (command.type === "request")
      this.#emit({ type: "answer", id: command.id, value: this.#answer(command.request) });
    else if (command.type === "follow") this.sessions.get(command.launch).follow(command.sizes);
  }

  #answer(request) {
    switch (request.type) {
      case "agent":
        return { isInstalled: true, account: this.name, loginAdvice: "", confined: true, overridingKey: null };
      case "offer":
        return { lacks: [], lacksSetup: false, has: request.commits };
      case "launch":
        if (!this.sessions.has(request.id))
          this.sessions.set(request.id, new SimulatedSession(request.id, (event) => this.#emit(event)));
        return null;
      default:
        throw new Error(`A simulated machine cannot answer "${request.type}"`);
    }
  }
}
