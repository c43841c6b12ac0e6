import type { Pause } from "../../core/delivery.ts";
import { TowlineError } from "../../core/errors.ts";
import { ForgeError } from "../../core/forge-error.ts";
import type { Instant } from "../../core/task.ts";
import type { Watch } from "../../core/watch.ts";
import { explainPause, pauseAfter, watchInterval } from "../../core/watch.ts";
import { awaitsChecks, countWatched, watchedDeliveries } from "../../store/deliveries.ts";
import { watchClosedAgain } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { landingOnForge } from "../../store/forge-status.ts";
import { watchedGates } from "../../store/gates.ts";
import { bases, nudgePlan } from "../../store/plans.ts";
import { refuseRequest } from "../../store/requests.ts";
import type { Store } from "../../store/store.ts";
import { watches } from "../../store/watches.ts";
import type { Controller } from "../controller.ts";
import { watchChecks } from "./ci.ts";
import { watchComments } from "./comments.ts";
import { watchGates } from "./gates.ts";
import { landNext } from "./land.ts";
import { refresh } from "./refresh.ts";
import { rereadIssues } from "./reread.ts";
import { onForge } from "./site.ts";

const UNDER_WAY = 60_000;

/** One reading of all that a base has on its forge, and what follows from it. Then it sets the time of the next. */
export async function watchForge(controller: Controller, baseId: number): Promise<void> {
  const { store } = controller;
  const { isWoken, plan } = watches.get(store, baseId);
  // A command that comes during the reading asks for another. One that is cut short by a crash is due again.
  watches.update(store, baseId, { dueAt: store.now() + UNDER_WAY, isWoken: false });
  const { dueAt: mark } = watches.get(store, baseId);
  let pause: Pause | null = null;
  try {
    await onForge(controller, baseId, async (site) => {
      if (isWoken) store.write(() => watchClosedAgain(store, site.base));
      const states = await refresh(controller, site, watchedDeliveries(store, baseId));
      if (isWoken) await rereadIssues(controller, site).catch((error: unknown) => warnIfUnreadable(store, plan, error));
      await watchGates(controller, site);
      await watchChecks(controller, site, states);
      await watchComments(controller, site, states, isWoken);
      await landNext(controller, site, states);
    });
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    const before = watches.get(store, baseId).pause;
    pause = pauseAfter(error, before, store.now()) ?? { message: error.message, since: store.now(), until: null };
  }
  store.write(() => schedule(store, watches.get(store, baseId), { mark, isWoken, pause }));
}

function warnIfUnreadable(store: Store, plan: string, error: unknown): void {
  if (!(error instanceof TowlineError)) throw error;
  recordEvent(store, { plan, task: null, kind: "warning", text: error.message });
}

function schedule(
  store: Store,
  watch: Watch,
  { mark, isWoken, pause }: { mark: Instant | null; isWoken: boolean; pause: Pause | null },
): void {
  const { id, plan, changedAt } = watch;
  if (pause && !watch.isWoken) {
    if (pause.until === null) stopWatching(store, watch, pause.message);
    else watches.update(store, id, { dueAt: pause.until, isWoken, pause });
    return;
  }
  const now = store.now();
  const pullRequests = countWatched(store, id);
  const isLanding = landingOnForge(store, plan) !== undefined;
  const hasWork = pullRequests > 0 || isLanding || watchedGates(store, bases.get(store, id)).length > 0;
  const next =
    now + watchInterval({ quietFor: now - changedAt, pullRequests, isAwaited: isLanding || awaitsChecks(store, id) });
  const asked = watch.dueAt === mark ? null : watch.dueAt;
  watches.update(store, id, { dueAt: asked ?? (hasWork ? next : null), pause: null });
}

/** Until a command wakes the plan. */
export function stopWatching(store: Store, { id, plan }: Watch, message: string): void {
  const pause = { message, since: store.now(), until: null };
  watches.update(store, id, { dueAt: null, isWoken: false, pause });
  const { reason, fix } = explainPause(plan, "watching the forge", pause, store.now());
  recordEvent(store, { plan, task: null, kind: "warning", text: `${reason}. Then: ${fix}` });
  const landing = landingOnForge(store, plan);
  if (landing) refuseRequest(store, landing, `The landing cannot go on, since ${reason}.`, landing.key);
  nudgePlan(store, plan);
}
