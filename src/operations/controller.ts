import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TowlineError } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { plansWithAlarms } from "../store/alarms.ts";
import { openLaunches } from "../store/launches.ts";
import { movingPlans, plans, plansLackingEnvironment } from "../store/plans.ts";
import { seesPlan } from "../store/sight.ts";
import { takeLock } from "../store/sqlite.ts";
import { hasStore } from "../store/store.ts";
import { liveWatches } from "../store/watches.ts";
import { call, controllerPid } from "../system/doorbell.ts";
import { type Outcome, operation, STEERING, USER_ONLY } from "./operation.ts";
import { ringFor, supplyFor } from "./ring.ts";

type ControllerState = { running: boolean; pid: number | null; home: string } & Outcome;

/** How long a controller that was asked for by name waits for work. */
const STAY = 30_000;
const STOP_TRIES = 150;

export const status = operation({
  input: {},
  details: "The controller starts on demand, and exits when nothing is left to run or watch.",
  example: "towline controller status",
  roles: STEERING,
  effect: "reads",
  async run(_input, { home, store, identity }): Promise<ControllerState> {
    const pid = await controllerPid(home);
    const all = new Set([...movingPlans(store).map(({ id }) => id), ...liveWatches(store).map(({ plan }) => plan)]);
    const moving = [...all].filter((id) => seesPlan(store, identity, id)).length;
    const state = { running: pid !== undefined, pid: pid ?? null, home: home.root };
    if (pid)
      return {
        ...state,
        message: `The controller is running as process ${pid}, with ${plural(moving, "plan")} under way.`,
        next: null,
      };
    if (moving === 0) return { ...state, message: "The controller is not running, and has nothing to do.", next: null };
    return {
      ...state,
      message: `The controller is not running, and ${plural(moving, "plan")} cannot go on without it.`,
      next: "towline controller start",
    };
  },
});

export const start = operation({
  input: {},
  details: "A plan whose environment was lost gets this shell's.",
  example: "towline controller start",
  roles: USER_ONLY,
  async run(_input, context): Promise<ControllerState> {
    const store = context.createStore();
    const due = [
      ...movingPlans(store),
      ...plansLackingEnvironment(store),
      ...plansWithAlarms(store),
      ...liveWatches(store).map(({ plan }) => plans.get(store, plan)),
    ];
    const waiting = [...new Map(due.map((plan) => [plan.id, plan])).values()];
    // Hosts that are still there hand over their plans' own environments first.
    const hosted = new Set(openLaunches(store).map(({ plan }) => plan));
    const supplies = (some: typeof waiting): ReturnType<typeof supplyFor>[] =>
      some.map(({ id }) => supplyFor(context, id));
    await ringFor(context, supplies(waiting.filter(({ id }) => !hosted.has(id))), {
      stay: waiting.length > 0 ? 0 : STAY,
      reconcile: true,
    });
    const pid = hosted.size > 0 ? await ringFor(context, supplies(waiting)) : await controllerPid(context.home);
    const work =
      waiting.length > 0 ? `with ${plural(waiting.length, "plan")} under way` : "and will exit again if no work comes";
    return {
      running: pid !== undefined,
      pid: pid ?? null,
      home: context.home.root,
      message: `The controller is running, ${work}.`,
      next: null,
    };
  },
});

export const stop = operation({
  input: {},
  details:
    "Running agents and checks go on, and their results wait. Nothing new starts until `towline controller start`, or another command that causes work.",
  example: "towline controller stop",
  roles: USER_ONLY,
  async run(_input, context): Promise<ControllerState> {
    const { home } = context;
    const stopped = { running: false, pid: null, home: home.root };
    if (!hasStore(home)) return { ...stopped, message: "The controller is not running.", next: null };
    writeFileSync(home.stopMark, "");
    // Only the lock proves that it has gone, or that none is just starting.
    for (let tries = 0, found = false; tries < STOP_TRIES; tries++) {
      const answer = await call(home, { type: "stop" });
      found ||= answer !== undefined;
      if (answer) await context.waitFor(answer.line.closed);
      const lock = takeLock(home.lock, 0);
      lock?.release();
      if (lock && !found) return { ...stopped, message: "The controller is not running.", next: null };
      if (lock)
        return {
          ...stopped,
          message: "The controller has stopped. Running agents go on.",
          next: "towline controller start",
        };
      await context.waitFor(sleep(100));
    }
    throw new TowlineError("timeout", "The controller has not stopped yet.", "towline controller status");
  },
});
