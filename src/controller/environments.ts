import type { Environment } from "../core/plan.ts";
import { secretsOf } from "../core/secrets.ts";
import type { Task } from "../core/task.ts";
import { plans, wakePlan } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import type { Supply } from "../system/doorbell.ts";

/** The environment of each moving plan. Only the names in it ever reach the store. */
export class Environments {
  private readonly held = new Map<string, Environment>();

  constructor(private readonly store: Store) {}

  of(plan: string): Environment | undefined {
    return this.held.get(plan);
  }

  /** What must be kept out of any text that is written about the task. */
  secretsFor({ plan, spec }: Task): string[] {
    return secretsOf({ ...this.of(plan), ...spec.settings.env });
  }

  plans(): string[] {
    return [...this.held.keys()];
  }

  supply({ plan: id, environment, replace }: Supply): void {
    if (this.held.has(id) && !replace) return;
    this.store.write(() => {
      const plan = plans.find(this.store, id);
      if (!plan) return;
      this.held.set(id, environment);
      plans.update(this.store, id, { environment: Object.keys(environment).sort() });
      if (plan.lacks === "environment") wakePlan(this.store, id);
    });
  }

  keepOnly(moving: ReadonlySet<string>): void {
    for (const plan of this.held.keys()) if (!moving.has(plan)) this.held.delete(plan);
  }
}
