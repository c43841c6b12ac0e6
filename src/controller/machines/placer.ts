import { refusalOf } from "../../core/account.ts";
import { lackingConsents } from "../../core/consent.ts";
import type { AgentSpec } from "../../core/definition.ts";
import type { Launch, Worktree } from "../../core/launch.ts";
import { slotKindOf } from "../../core/launch.ts";
import type { MachineRecord, MachineState } from "../../core/machine.ts";
import { holdsPath, LOCAL } from "../../core/machine.ts";
import type { Candidate, Placement } from "../../core/placement.ts";
import { place } from "../../core/placement.ts";
import type { Plan } from "../../core/plan.ts";
import { isSeat } from "../../core/seat.ts";
import type { Task } from "../../core/task.ts";
import { hasBeenTried, holdsUncollectedWork } from "../../core/task.ts";
import { accountOf } from "../../store/accounts.ts";
import { openAttempt } from "../../store/attempts.ts";
import { allMachines } from "../../store/machines.ts";
import { bases, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { machinesWithSpare, worktreeOf } from "../../store/worktrees.ts";
import { applicantOf } from "../admit.ts";
import type { Controller } from "../controller.ts";
import { agentFactsOn } from "../controller.ts";
import { poolOf, reviewPoolOf } from "../worktrees.ts";

/** Agents and checks have slots of their own. */
export type SlotKind = "agent" | "check";

/** A machine's slot that a step has been given, and the store does not show yet. */
export interface Reservation {
  machine: string;
  kind: SlotKind;
}

/** A turn of `agent`, or with none the task's checks. With `isOwn` it runs in the task's worktree. */
export interface Demand {
  task: Task;
  agent: AgentSpec | null;
  isOwn?: boolean;
}

/** The same for tasks that have never run and ask for the same, which get the same answers. */
export function likenessOf(task: Task): string {
  const hasPast = hasBeenTried(task) || task.parent !== null || task.conflict !== null;
  return hasPast ? task.id : JSON.stringify([task.base, task.spec.settings, task.agent]);
}

type Fit = Pick<Candidate, "lacks" | "hasRoom">;

/** Finds machines for one turn of the loop, and counts what that turn has given out. */
export class Placer {
  private readonly records: MachineRecord[];
  private readonly used = new Map<string, number>();
  /** By demand and machine. */
  private readonly fits = new Map<string, Map<string, Fit>>();
  private sawThrottle = false;

  constructor(
    private readonly controller: Controller,
    open: readonly Launch[],
    reserved: readonly (Reservation & { subject: string })[],
  ) {
    this.records = controller.machines.areSeveral ? allMachines(controller.store) : [];
    const hosted = new Set(open.map(({ task }) => task));
    for (const launch of open) {
      const kind = slotKindOf(launch);
      if (kind && !launch.progress.ended) this.take({ machine: launch.machine, kind });
    }
    for (const each of reserved) if (!hosted.has(each.subject)) this.take(each);
  }

  take(reservation: Reservation): Reservation {
    // A start on a throttled account takes its room, on whichever machines share it.
    if (this.sawThrottle) this.fits.clear();
    const key = `${reservation.kind} ${reservation.machine}`;
    this.used.set(key, (this.used.get(key) ?? 0) + 1);
    return reservation;
  }

  /** Whether any machine at all could start an agent now. */
  get hasFreeSlot(): boolean {
    const free = (name: string, slots: number): boolean => (this.used.get(`agent ${name}`) ?? 0) < slots;
    return (
      free(LOCAL, this.controller.machines.settings?.slots ?? Infinity) ||
      this.records.some(({ id, state, profile }) => state === "live" && free(id, profile.slots))
    );
  }

  stateOf(machine: string): MachineState {
    if (machine === LOCAL) return "live";
    return this.controller.machines.isHearing
      ? "silent"
      : (this.records.find(({ id }) => id === machine)?.state ?? "lost");
  }

  /** Its machine's name is now that of another home, which does not have it. */
  isStranded({ machine, path }: Worktree): boolean {
    return this.records.some(({ id, profile }) => id === machine && !holdsPath(profile, path));
  }

  find(demand: Demand): Placement {
    const { store, machines } = this.controller;
    const { task, isOwn } = demand;
    const labels = task.spec.settings.on ?? [];
    // A seat's agent works the store through this home's own commands.
    if (isSeat(task.plan) || (!machines.areSeveral && labels.length === 0)) return { machine: LOCAL };
    if (machines.isHearing) return { wait: "unknown" };
    const worktree = isOwn ? worktreeOf(store, task) : undefined;
    const holdsWork = holdsUncollectedWork(task) || openAttempt(store, task.id) !== undefined;
    const home =
      worktree && !worktree.removed && !this.isStranded(worktree)
        ? { machine: worktree.machine, holdsWork }
        : undefined;
    const placement = place({ labels, home }, this.candidates(demand));
    if (!("refusal" in placement)) return placement;
    if (!machines.hasHeardAll) return { wait: "unknown" };
    if (this.records.length > 0) return placement;
    const others =
      machines.outage ??
      (machines.settings ? "no machine has joined" : "the home's towline.yaml has no `nats`, so no machine can join");
    return { refusal: `${placement.refusal}, and ${others}` };
  }

  private candidates(demand: Demand): Candidate[] {
    const { store, machines } = this.controller;
    const { task, agent, isOwn } = demand;
    const { slots = Infinity, labels = [] } = machines.settings ?? {};
    const plan = plans.get(store, task.plan);
    const spares = isOwn ? [] : machinesWithSpare(store, task.plan, agent ? reviewPoolOf(task) : poolOf(task));
    const own = worktreeOf(store, task)?.machine;
    const all = [
      { name: LOCAL, state: "live" as const, outage: null, draining: false, slots, labels },
      ...this.records.map(({ id, state, outage, draining, profile: { slots, labels } }) => ({
        name: id,
        state,
        outage,
        draining,
        slots,
        labels,
      })),
    ];
    const key = JSON.stringify([likenessOf(task), agent, task.next.pastCeiling]);
    const fits = this.fits.get(key) ?? new Map<string, Fit>();
    this.fits.set(key, fits);
    const fitOf = (name: string): Fit => {
      const fit = fits.get(name) ?? this.fitOf(name, plan, demand);
      fits.set(name, fit);
      return fit;
    };
    return all.map((each) => ({
      ...each,
      used: this.used.get(`${agent ? "agent" : "check"} ${each.name}`) ?? 0,
      warmth: 2 * Number(spares.includes(each.name)) + Number(each.name === own),
      ...(each.state === "live" || each.state === "silent" ? fitOf(each.name) : { lacks: null, hasRoom: true }),
    }));
  }

  private fitOf(name: string, plan: Plan, { task, agent }: Demand): Fit {
    const { store, machines } = this.controller;
    const lacking = (lacks: Candidate["lacks"]): Fit => ({ lacks, hasRoom: true });
    const unportable = name === LOCAL ? null : machines.unportable.get(task.base);
    if (unportable !== null)
      return lacking(`cannot be sent a project that ${unportable ?? "was opened before `nats` was set"}`);
    if (name !== LOCAL && machines.freeSpaceOn(name) < plan.disk.minFreeDisk) return lacking("is low on disk");
    if (!agent || agent.kind === "command") return lacking(null);
    const worker = { ...task, agent };
    const facts = agentFactsOn(this.controller, name, worker);
    if (!facts || facts.isDated) return lacking(undefined);
    if (!facts.isInstalled) return lacking(`does not have ${agent.name}`);
    const [consent] = lackingConsents(agent, facts, projects.get(store, bases.get(store, task.base).project).consents);
    if (consent && name !== LOCAL) return lacking(`needs \`machine join --yes\`, since ${consent.what}`);
    const account = accountOf(store, facts.account);
    if (account.throttle) this.sawThrottle = true;
    return { lacks: null, hasRoom: !refusalOf(account, applicantOf(plan, worker), store.now()) };
  }
}
