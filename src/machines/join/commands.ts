import { join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import type { Environment } from "../../core/plan.ts";
import type { Home } from "../../system/home.ts";
import { Turns } from "../../system/turns.ts";
import type { LocalMachine } from "../local.ts";
import { type Link, LinkError } from "../nats/link.ts";
import type { Command, Event, Request, RequestOf, SentSpec } from "../nats/wire.ts";
import { Depot } from "./depot.ts";
import type { Lease } from "./lease.ts";
import { Shipper } from "./shipper.ts";

const ANSWERS_KEPT = 2000;

export interface Self {
  name: string;
  home: Home;
  local: LocalMachine;
  /** This machine's own, which its agents and jobs get. */
  environment: Environment;
  /** Its user has agreed to however its agents run here. */
  hasConsent: boolean;
  lease: Lease;
  /** Throws while the link is down. */
  link(): Link;
  /** Returns once the server has the event for that home's controller. */
  emit(home: string, event: Event): Promise<void>;
  note(text: string): void;
}

/** Does what one home's controller asks of a joined machine. */
export class Commands {
  private readonly depot: Depot;
  private readonly shippers = new Map<string, Shipper>();
  private readonly answers = new Map<string, Promise<Event>>();
  /** A launch's commands take turns, so that following one cannot void it while it starts. */
  private readonly turns = new Turns();

  constructor(
    private readonly home: string,
    private readonly self: Self,
  ) {
    this.depot = new Depot(join(self.home.root, home), self);
  }

  get shipping(): Record<string, number> {
    return Object.fromEntries([...this.shippers].map(([id, shipper]) => [id, shipper.journalSent]));
  }

  emit(event: Event): Promise<void> {
    return this.self.emit(this.home, event);
  }

  /** Returns at once. A command that is lost with this process is sent again by its controller. */
  take(command: Exclude<Command, { type: "output" }>): void {
    if (command.type === "request") {
      this.answerTo(command.id, command.request)
        .then((event) => this.emit(event))
        .catch(() => {});
      return;
    }
    void this.turns.take(command.launch, async () => {
      if (command.type === "host") return this.shippers.get(command.launch)?.send(command.command);
      const shipper = this.shipperOf(command.launch);
      shipper.resumeFrom(command.sizes);
      for (const each of command.commands) shipper.send(each);
    });
  }

  /** A request that comes again gets the answer of its first time. */
  private answerTo(id: string, request: Request): Promise<Event> {
    const answer =
      this.answers.get(id) ??
      this.perform(request).then(
        (value): Event => ({ type: "answer", id, value }),
        (error: unknown): Event => ({
          type: "failure",
          id,
          message: messageOf(error),
          mayPass: error instanceof LinkError,
        }),
      );
    this.answers.set(id, answer);
    const [oldest] = this.answers.keys();
    if (oldest !== undefined && this.answers.size > ANSWERS_KEPT) this.answers.delete(oldest);
    return answer;
  }

  private shipperOf(launch: string): Shipper {
    const { home, local } = this.self;
    const shipper =
      this.shippers.get(launch) ??
      new Shipper(
        launch,
        home.launch(launch),
        local,
        (event) => this.emit(event),
        () => this.shippers.delete(launch),
      );
    this.shippers.set(launch, shipper);
    return shipper;
  }

  private async perform(request: Request): Promise<unknown> {
    const { local, environment, hasConsent } = this.self;
    switch (request.type) {
      case "agent":
        return {
          ...local.agentFacts(request.agent, request.settings, environment),
          ...(hasConsent && { confined: true, overridingKey: null }),
        };
      case "port":
        return local.isPortFree(request.port);
      case "offer":
        return this.depot.offer(request);
      case "receive":
        return this.depot.receive(request);
      case "launch":
        return this.turns.take(request.id, () => this.launch(request));
      case "collect":
        return this.depot.collect(request);
      case "discard":
        return local.discard(this.depot.specOf(request.place)).then(() => null);
    }
  }

  /** The host itself refuses a term that is over, so a launch that a partition has held back starts nothing. */
  private async launch({ id, term, setup, place, name, spec: sent }: RequestOf<"launch">): Promise<null> {
    const { local, environment, note } = this.self;
    const spec = typeof sent === "string" ? await this.depot.fetchJson<SentSpec>(sent) : sent;
    await this.depot.markBase(place);
    const task = spec.variables.TOWLINE_TASK;
    note(`${spec.plan}${task ? `/${task}` : ""}: ${spec.work.kind}`);
    await local.launch({ ...spec, id, term, environment, worktree: { ...this.depot.specOf(place, setup), name } });
    return null;
  }
}
