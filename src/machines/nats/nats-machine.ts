import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bytesOf } from "../../core/bytes.ts";
import type { AgentSpec, Reach, TaskSettings } from "../../core/definition.ts";
import { messageOf } from "../../core/errors.ts";
import type { HostEvent } from "../../core/launch.ts";
import { type AgentFacts, holdsPath, MachineLost } from "../../core/machine.ts";
import { commitsAmong, readBundle, takeCommit, writeBundle } from "../../git/bundle.ts";
import { Git } from "../../git/git.ts";
import { type ProjectSetup, setupOf } from "../../git/portable.ts";
import type { WorktreeSpec } from "../../git/worktree.ts";
import type { LaunchSpec } from "../../host/protocol.ts";
import { withScratchFile } from "../../system/files.ts";
import { hashOf } from "../../system/hash.ts";
import { type Folders, foldersIn, type Home } from "../../system/home.ts";
import { Shared } from "../../system/shared.ts";
import { Turns } from "../../system/turns.ts";
import type { Collectable, Follower, HostHandle, Machine } from "../machine.ts";
import { sizesIn } from "./copies.ts";
import { type Link, LinkError } from "./link.ts";
import { RemoteHost } from "./remote-host.ts";
import { Requests } from "./requests.ts";
import { type CommandBody, type Event, type Place, type RequestOf, type Status, SUBJECTS } from "./wire.ts";

/** Clocks that are closer than this are taken to agree, since a message's own time on the way is unknown. */
const LEAST_SKEW = 2000;
/** Servers take messages of 1 MiB by default. */
const LARGEST_INLINE = 256 * 1024;
/** A transfer that fails this often on one unbroken link is refused, as by a server whose disk is full. */
const MOST_TRIES = 8;
const FACTS_KEPT = 60_000;
/** A retry may follow soon after the agent has been installed. */
const LACK_KEPT = 3000;
const LAPSED = "was not heard for longer than its lease";
const OBJECT_IDS = /\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g;

/** A wide plan starts hundreds of launches at once, which would each run git to learn the same. */
const readings = { commits: new Shared<string[]>(), setup: new Shared<ProjectSetup>() };

export interface MachineHooks {
  /** Undefined while the link is down. */
  link(): Link | undefined;
  /** Something has become known that placement waits for. */
  changed(): void;
}

function placeOf({ mirror, path, token, base: { name, commit } }: WorktreeSpec): Place {
  return { project: basename(mirror), path, token, base: { name, commit } };
}

/** A joined machine, as the controller reaches it. Whatever is asked waits out an outage, until it is given up. */
export class NatsMachine implements Machine {
  private readonly requests = new Requests(
    (command) => this.send(command),
    () => this.refusal,
  );
  private readonly hosts = new Map<string, RemoteHost>();
  /** The launches that were ended here without the machine's word. They are stopped there once it is heard. */
  private readonly unstopped = new Set<string>();
  /** The last events of the launches that got no host. */
  private readonly failed = new Map<string, HostEvent[]>();
  /** `heardAt` is Infinity while the answer is awaited. */
  private readonly agents = new Map<string, { facts?: AgentFacts; heardAt: number }>();
  private readonly turns = new Turns();
  private status: Status | undefined;
  private skew = 0;
  private givenUp: "lost" | "cut-off" | undefined;

  constructor(
    readonly name: string,
    private readonly home: { id: string; files: Home },
    /** Where it keeps its worktrees, as last heard. */
    private root: string,
    private readonly hooks: MachineHooks,
  ) {}

  get folders(): Folders {
    return foldersIn(join(this.root, this.home.id));
  }

  async launch({ id, environment, worktree, ...spec }: LaunchSpec): Promise<void> {
    const [place, mirror] = [placeOf(worktree), Git.atGitDir(worktree.mirror, environment)];
    try {
      // A worker may look at any commit that its packet names, as it could in the controller's mirror.
      const ids = [...new Set(JSON.stringify([place.base, spec.work]).match(OBJECT_IDS))];
      const commits = await readings.commits.read([mirror.cwd, ids], () => commitsAmong(mirror, ids));
      const included = spec.settings.sendIncluded === true;
      const setup = await readings.setup.read([spec.plan, mirror.cwd, worktree.source, included], () =>
        setupOf(mirror, worktree.source, { included }),
      );
      await this.persist(() => this.turns.take(place.project, () => this.supply(mirror, commits, setup)));
      const term = this.status?.term ?? "0";
      const request = { type: "launch", term, setup: hashOf(setup), id, place, name: worktree.name } as const;
      const isLarge = bytesOf(JSON.stringify(spec)) > LARGEST_INLINE;
      await this.persist(async () =>
        this.requests.ask({ ...request, spec: isLarge ? await this.uploadJson(spec) : spec }),
      );
    } catch (error) {
      const cause = { kind: "error", message: `on ${this.name}: ${messageOf(error)}` } as const;
      // A request that has no answer may have arrived, which following the launch will tell.
      if (!(error instanceof MachineLost))
        this.failed.set(id, [
          { type: "obstacle", cause },
          { type: "ended", how: "done" },
        ]);
    }
  }

  follow(launch: string, offset: number, follower: Follower): HostHandle {
    const gone = (): void => {
      this.hosts.delete(launch);
      follower.gone();
    };
    const line = {
      send: (command: CommandBody): void => this.send(command),
      skew: (): number => this.skew,
      letGo: (): void => void setImmediate(() => this.letGo(launch)),
    };
    const host = new RemoteHost(launch, this.home.files.launch(launch), offset, { ...follower, gone }, line);
    const last = this.failed.get(launch) ?? (this.givenUp === "lost" ? this.lastWords(LAPSED) : undefined);
    this.failed.delete(launch);
    this.hosts.set(launch, host);
    if (!last) host.ask();
    setImmediate(() => {
      if (this.hosts.get(launch) !== host) return;
      follower.reached(undefined);
      if (last) host.end(last);
      else host.read();
    });
    return host;
  }

  collect(worktree: Collectable, ref: string, mirror: Git, mirrorRef: string): Promise<string | undefined> {
    const place = placeOf(worktree);
    const known = [place.base.commit, ...(worktree.at ? [worktree.at] : [])];
    return this.persist(async () => {
      if (!holdsPath({ root: this.root }, place.path)) throw new MachineLost(this.name);
      const found = await this.requests.ask({ type: "collect", place, ref, known });
      if (!found) return undefined;
      const { commit, bundle } = found;
      if (bundle)
        await withScratchFile(this.home.files.transfers, async (file) => {
          await this.link.download(this.name, bundle, file);
          await readBundle(mirror, file);
        });
      await takeCommit(mirror, commit, mirrorRef, known);
      return commit;
    });
  }

  /** What a person commits there is found when the worktree is next saved. */
  peek(): undefined {
    return undefined;
  }

  async discard(worktree: WorktreeSpec): Promise<void> {
    await this.persist(() => this.requests.ask({ type: "discard", place: placeOf(worktree) }));
  }

  agentFacts(
    agent: AgentSpec,
    { permissions, network, env }: Reach & Pick<TaskSettings, "env">,
  ): AgentFacts | undefined {
    const request: RequestOf<"agent"> = { type: "agent", agent, settings: { permissions, network, env } };
    const key = JSON.stringify(request);
    const known = this.agents.get(key) ?? { heardAt: -Infinity };
    this.agents.set(key, known);
    const kept = known.facts?.isInstalled ? FACTS_KEPT : LACK_KEPT;
    if (performance.now() - known.heardAt > kept && !this.givenUp) {
      known.heardAt = Infinity;
      // The user may have mended what stood in the way, and a refusal would put the plan to rest before the answer.
      if (known.facts && (!known.facts.isInstalled || !known.facts.confined || known.facts.overridingKey))
        known.facts.isDated = true;
      const take = (facts: AgentFacts): void => {
        [known.facts, known.heardAt] = [{ ...facts, isDated: false }, performance.now()];
        this.hooks.changed();
      };
      const missing = { isInstalled: false, account: "", loginAdvice: "", confined: false, overridingKey: null };
      this.requests.ask(request).then(take, () => take(known.facts ?? missing));
    }
    return known.facts;
  }

  isPortFree(port: number): Promise<boolean> {
    return this.persist(() => this.requests.ask({ type: "port", port }));
  }

  /** Goes by each status to make up for whatever has been lost. With `isNewLink`, that may be anything. */
  hear(status: Status, { isNewLink }: { isNewLink: boolean }): void {
    const isNew = isNewLink || status.boot !== this.status?.boot || this.givenUp !== undefined;
    const skew = Date.now() - status.at;
    // The least is the truest, since a message can only be late.
    if (Math.abs(skew) < LEAST_SKEW) this.skew = 0;
    else if (isNew || skew < this.skew) this.skew = skew;
    [this.status, this.root, this.givenUp] = [status, status.root, undefined];
    if (isNew)
      for (const known of this.agents.values())
        Object.assign(known, { heardAt: -Infinity, facts: known.facts && { ...known.facts, isDated: true } });
    this.requests.repeat({ all: isNew });
    const shipping = status.shipping[this.home.id] ?? {};
    for (const [id, host] of this.hosts) {
      if (isNew) host.ask();
      else host.compare(shipping[id]);
    }
    // Following a launch also voids it if it is still on its way, and finds a host that a restart has forgotten.
    for (const launch of this.unstopped)
      this.send({
        type: "follow",
        launch,
        sizes: sizesIn(this.home.files.launch(launch)),
        commands: [{ type: "stop" }],
      });
    this.unstopped.clear();
    for (const launch of Object.keys(shipping))
      if (!this.hosts.has(launch)) this.send({ type: "host", launch, command: { type: "stop" } });
  }

  take(event: Exclude<Event, { type: "call" }>): void {
    if (event.type === "answer" || event.type === "failure") this.requests.take(event);
    else this.hosts.get(event.launch)?.take(event);
  }

  /** A lost machine's launches are over. Of one that is cut off, only those that the user has ended are let go. */
  giveUp(why: "lost" | "cut-off"): void {
    this.givenUp = why;
    this.requests.abandon(new MachineLost(this.name));
    for (const [launch, host] of [...this.hosts]) {
      if (why === "lost") host.end(this.lastWords(LAPSED));
      else if (host.isToStop) this.letGo(launch);
    }
  }

  /** It may be lost. Whatever matters is sent again, by `hear`. */
  send(command: CommandBody): void {
    this.hooks
      .link()
      ?.publish(SUBJECTS.commands(this.name), { ...command, home: this.home.id })
      .catch(() => {});
  }

  private letGo(launch: string): void {
    const host = this.hosts.get(launch);
    if (!host) return;
    this.unstopped.add(launch);
    host.end(this.lastWords("could not be reached to stop it"));
  }

  private lastWords(what: string): HostEvent[] {
    return [{ type: "ended", how: "lost", lapse: `Its machine, ${this.name}, ${what}.` }];
  }

  /** With the link back, one that was cut off is about to be heard. */
  private get refusal(): MachineLost | undefined {
    const isAway = this.givenUp === "lost" || (this.givenUp === "cut-off" && !this.hooks.link());
    return isAway ? new MachineLost(this.name) : undefined;
  }

  private get link(): Link {
    const link = this.hooks.link();
    if (!link) throw new LinkError("The link is down.");
    return link;
  }

  private async persist<Result>(work: () => Promise<Result>): Promise<Result> {
    for (let [pause, failures] = [100, 0]; ; pause = Math.min(2 * pause, 5000)) {
      if (this.refusal) throw this.refusal;
      const link = this.hooks.link();
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof LinkError)) throw error;
        failures = link?.isOpen ? failures + 1 : 0;
        if (failures === MOST_TRIES)
          throw new Error(`the NATS server has not carried a transfer in ${MOST_TRIES} tries: ${error.message}`);
      }
      await sleep(pause);
    }
  }

  private uploadJson(value: object): Promise<string> {
    return withScratchFile(this.home.files.transfers, (file) => {
      writeFileSync(file, JSON.stringify(value));
      return this.link.upload(this.name, file);
    });
  }

  /** Sends what the machine lacks of these commits, and of the project's setup. */
  private async supply(mirror: Git, commits: string[], setup: ProjectSetup): Promise<void> {
    const offer = { project: basename(mirror.cwd), setup: hashOf(setup), commits };
    const { lacks, lacksSetup, has } = await this.requests.ask({ type: "offer", ...offer });
    if (lacks.length === 0 && !lacksSetup) return;
    const bundle = await withScratchFile(this.home.files.transfers, async (file) =>
      (await writeBundle(mirror, file, { commits, known: has, tags: lacksSetup }))
        ? this.link.upload(this.name, file)
        : undefined,
    );
    const objects = { bundle, setup: lacksSetup ? await this.uploadJson(setup) : undefined };
    await this.requests.ask({ type: "receive", ...offer, objects });
  }
}
