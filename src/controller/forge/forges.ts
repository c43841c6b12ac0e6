import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { ForgeLink } from "../../core/delivery.ts";
import type { Base, Environment } from "../../core/plan.ts";
import type { Forge } from "../../forges/forge.ts";
import { findToken } from "../../forges/token.ts";
import { pausedDeliveries } from "../../store/deliveries.ts";
import { basesOf, wakePlan } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { watchesOf } from "../../store/watches.ts";
import type { Supply } from "../../system/doorbell.ts";
import { hashOf } from "../../system/hash.ts";
import { Turns } from "../../system/turns.ts";
import type { Environments } from "../environments.ts";

/** The forges that the controller talks to. Tokens are held here, in memory, and go nowhere else. */
export class Forges {
  private readonly variables = new Map<string, Environment>();
  private readonly tokens = new Map<number, Promise<string | null>>();
  /** Each holds its ETags and rate limits, which all plans with the same token share. */
  private readonly opened = new Map<string, Forge>();
  private readonly turns = new Turns();

  constructor(
    private readonly store: Store,
    private readonly environments: Environments,
  ) {}

  supply({ plan, tokens, replace }: Supply): void {
    const held = this.variables.get(plan);
    // A command from a shell with no token must not take away the one that is held.
    if (!tokens || isDeepStrictEqual(tokens, held) || (held && Object.keys(tokens).length === 0 && !replace)) return;
    this.variables.set(plan, tokens);
    for (const { id } of basesOf(this.store, plan)) this.forgetToken(id);
    const paused = [...watchesOf(this.store, plan), ...pausedDeliveries(this.store, plan)];
    if (paused.some(({ pause }) => pause?.until === null)) wakePlan(this.store, plan);
  }

  /** The user may have logged in since. */
  forgetToken(base: number): void {
    this.tokens.delete(base);
  }

  keepOnly(plans: ReadonlySet<string>): void {
    for (const plan of this.variables.keys()) if (!plans.has(plan)) this.variables.delete(plan);
    if (plans.size === 0) this.tokens.clear();
  }

  async open({ id, plan }: Base, link: ForgeLink): Promise<{ forge: Forge; token: string | null }> {
    const found =
      this.tokens.get(id) ?? findToken(link, { ...this.environments.of(plan), ...this.variables.get(plan) });
    this.tokens.set(id, found);
    const token = await found;
    const key = hashOf([link.kind, link.url, link.repo, token]);
    // Most plans have no forge, and need not pay for loading its client.
    const { openForge } = await import("../../forges/open.ts");
    const forge = this.opened.get(key) ?? openForge(link, token, { now: this.store.now, sleep });
    this.opened.set(key, forge);
    return { forge, token };
  }

  /** One piece of work at a time reads or changes what a base has on its forge. */
  inTurn<Result>(base: number, work: () => Promise<Result>): Promise<Result> {
    return this.turns.take(String(base), work);
  }
}
