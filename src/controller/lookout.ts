import { groupBy } from "../core/groups.ts";
import { dueAlarms } from "../core/report/alarms.ts";
import { fromStoreAlone } from "../core/report/facts.ts";
import { findingsOf } from "../core/report/findings.ts";
import { Moment } from "../core/report/moment.ts";
import type { Instant } from "../core/task.ts";
import { alarms, clearAlarm, soundAlarm } from "../store/alarms.ts";
import { openLaunches } from "../store/launches.ts";
import { movingPlans, plansThatNotify } from "../store/plans.ts";
import { storedFacts } from "../store/report-facts.ts";
import { heldSeats } from "../store/seats.ts";
import type { Controller } from "./controller.ts";
import { residentOver, residentsDue } from "./seat/wake.ts";

/** However busy the agents are, the findings are worked out no more often than this, and take a small share of the time. */
const SHORTEST_GAP = 1000;
const GAP_FACTOR = 50;

/** Works out the findings for those who do not ask for the report: `notify`, and the leads and operators that Towline runs. */
export class Lookout {
  /** The plans that may sound an alarm with nothing else happening, and so need their environment and a controller. */
  pending: string[] = [];
  private changeAt: Instant = Infinity;
  private restUntil: Instant = 0;
  private isStale = true;

  constructor(private readonly controller: Pick<Controller, "store" | "environments">) {}

  /** The store has changed. Says whether that is news to whoever has asked for the time of the next look. */
  noteChange(): boolean {
    const isNews = !this.isStale && this.followed().length > 0;
    this.isStale = true;
    return isNews;
  }

  /** Looks if that is due, and gives the time of the next look. */
  look(): Instant {
    const { store } = this.controller;
    const followed = this.followed();
    if (followed.length === 0) {
      this.pending = [];
      return Infinity;
    }
    if (store.now() >= this.dueAt) {
      const start = performance.now();
      const due = this.find(followed);
      this.restUntil = store.now() + Math.max(SHORTEST_GAP, GAP_FACTOR * (performance.now() - start));
      this.isStale = false;
      if (due.length > 0)
        store.write(() => {
          for (const act of due) act();
        });
    } else if (this.isStale) this.pending = followed;
    return this.dueAt;
  }

  private get dueAt(): Instant {
    return this.isStale ? Math.min(this.restUntil, this.changeAt) : this.changeAt;
  }

  private followed(): string[] {
    const { store, environments } = this.controller;
    const seats = heldSeats(store);
    const steered =
      seats.length > 0
        ? movingPlans(store).filter((plan) => environments.of(plan.id) && residentOver(seats, plan))
        : [];
    return [...new Set([...plansThatNotify(store, environments.plans()), ...steered.map(({ id }) => id)])];
  }

  /** Gives what is to be stored, so that the store is not locked while the findings are worked out. */
  private find(followed: readonly string[]): (() => void)[] {
    const { store } = this.controller;
    // Those with a host too, since a machine is quiet only if all its workers are.
    const stored = storedFacts(store, [...followed, ...openLaunches(store).map(({ plan }) => plan)]);
    const facts = fromStoreAlone(stored, true);
    const moment = new Moment(store.now());
    const all = findingsOf(facts, moment);
    const findings = groupBy(all, ({ plan }) => plan);
    const some = facts.plans.filter(({ plan }) => followed.includes(plan.id));
    const standing = groupBy(alarms.all(store, ""), ({ plan }) => plan);
    this.changeAt = Infinity;
    this.pending = [];
    const due = residentsDue(this.controller, facts.seats, some, all);
    for (const of of some) {
      const { id, moving } = of.plan;
      const own = new Moment(moment.now);
      const { sound, clear } = dueAlarms((of.plan.notify && findings.get(id)) || [], standing.get(id) ?? [], of, own);
      for (const alarm of clear) due.push(() => clearAlarm(store, alarm));
      for (const { finding, before } of sound) due.push(() => soundAlarm(store, id, finding, before));
      if (own.nextChange < Infinity || sound.length + clear.length > 0) this.pending.push(id);
      // A threshold of a plan at rest, such as the end of a row's six hours, is no reason to stay.
      this.changeAt = Math.min(this.changeAt, own.nextChange, moving ? moment.nextChange : Infinity);
    }
    return due;
  }
}
