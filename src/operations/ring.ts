import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { forgeTokens } from "../core/environment.ts";
import { TowlineError } from "../core/errors.ts";
import { shellWord } from "../core/text.ts";
import { basesOf, nudgePlan, plans, wakePlan } from "../store/plans.ts";
import { projects } from "../store/projects.ts";
import type { Store } from "../store/store.ts";
import { call, type RingOptions, ring, type Supply } from "../system/doorbell.ts";
import type { Context } from "./context.ts";

/** A controller that dies this often in a row, each time within `STEADY` milliseconds, will not get the work done. */
const MOST_DEATHS = 25;
const STEADY = 2000;
const EFFECT_TIMEOUT = 60_000;

export function supplyFor(context: Context, plan: string): Supply {
  const { store } = context;
  const bases = basesOf(store, plan);
  const checkouts = bases.flatMap(({ checkout, project }) => [checkout, projects.get(store, project).root]);
  const hasForge = bases.some(({ forge }) => forge);
  return {
    plan,
    environment: context.environment([...new Set(checkouts)]),
    ...(hasForge && { tokens: forgeTokens(context.variables) }),
  };
}

/** Rings for a command that causes work, which also undoes `controller stop`. */
export async function ringFor(
  context: Context,
  supplies: Supply[],
  options?: RingOptions,
): Promise<number | undefined> {
  rmSync(context.home.stopMark, { force: true });
  const answer = await ring(context.home, supplies, options);
  answer?.line.close();
  return answer?.pid;
}

export async function ringIfMoving(context: Context, plan: string, options?: RingOptions): Promise<void> {
  if (plans.get(context.store, plan).moving) await ringFor(context, [supplyFor(context, plan)], options);
}

export interface ChangeOptions extends RingOptions {
  /** The change is all in the store, so the controller need not read the repositories again. */
  light?: boolean;
}

/** Changes the store in one transaction, and has the controller look at the plan. A draft is left asleep. */
export async function changePlan<Result>(
  context: Context,
  plan: string,
  change: (store: Store) => Result,
  { light, ...options }: ChangeOptions = {},
): Promise<Result> {
  const { store } = context;
  context.subject ??= { plan, task: null };
  const result = store.write(() => {
    const changed = change(store);
    if (light) nudgePlan(store, plan);
    else if (plans.get(store, plan).status !== "draft") wakePlan(store, plan);
    return changed;
  });
  await ringIfMoving(context, plan, options);
  return result;
}

/** For the other plans that a command has set moving, as by reopening an account that they share. */
export async function ringForOthers(context: Context, others: readonly string[]): Promise<void> {
  if (others.length > 0)
    await ringFor(
      context,
      others.map((plan) => supplyFor(context, plan)),
    );
}

/**
 * Looks at the store after each change until `isDone`, or nothing more in the plan can move. It starts the controller
 * again if that dies. False when it gave up, or the controller was stopped on purpose.
 */
export async function watchPlan(
  context: Context,
  plan: string,
  isDone: () => boolean,
  giveUp: Promise<unknown> = new Promise(() => {}),
): Promise<boolean> {
  const { store, home } = context;
  const isOver = (): boolean => store.read(() => isDone() || !plans.get(store, plan).moving);
  const hasEnded = (): boolean =>
    store.read(() => isDone() || (!plans.get(store, plan).moving && plans.get(store, plan).lacks !== "environment"));
  for (let deaths = 0; deaths < MOST_DEATHS; deaths++) {
    if (hasEnded()) return true;
    const answer = await ring(home, [supplyFor(context, plan)]);
    if (!answer) return isOver();
    const since = performance.now();
    const end = await context.waitFor(
      Promise.race([
        new Promise<"over">((resolve) => {
          answer.line.onMessage = () => isOver() && resolve("over");
          if (isOver()) resolve("over");
        }),
        answer.line.closed,
        giveUp.then(() => "given up" as const),
      ]),
    );
    answer.line.onMessage = () => {};
    answer.line.close();
    if (end) return end === "over";
    if (performance.now() - since > STEADY) deaths = 0;
    await sleep(deaths * 20);
  }
  throw new TowlineError(
    "controller",
    "The controller keeps dying. Its log says why.",
    `tail -n 40 ${shellWord(home.controllerLog)}`,
  );
}

/** As `watchPlan`, and gives up after `patience` milliseconds. */
export function watchPlanWithin(
  context: Context,
  plan: string,
  isDone: () => boolean,
  patience: number,
): Promise<boolean> {
  return watchPlan(context, plan, isDone, sleep(patience, undefined, { ref: false }));
}

/** Waits for what a command has asked of the controller, and calls `look` at each change. A timeout cancels nothing. */
export async function awaitEffect(
  context: Context,
  plan: string,
  what: string,
  isDone: () => boolean,
  look = (): void => {},
): Promise<void> {
  const lookAndAsk = (): boolean => {
    look();
    return isDone();
  };
  if (await watchPlanWithin(context, plan, lookAndAsk, EFFECT_TIMEOUT)) return;
  throw new TowlineError(
    "timeout",
    `Still waiting for ${what}. The request stands.`,
    `towline plan show ${plan} --watch`,
  );
}

/** Starts no controller. */
export async function offerIfRunning({ home }: Context, supply: Supply): Promise<void> {
  (await call(home, { type: "ring", supplies: [supply] }))?.line.close();
}
