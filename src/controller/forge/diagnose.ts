import { describeFailure } from "../../core/cause.ts";
import type { Below, Ci, CiVerdict, FailedCheck } from "../../core/ci.ts";
import { awaitsBelow, ciFailure, complaintsIn, isInfrastructure, stateBelow } from "../../core/ci.ts";
import type { Delivery } from "../../core/delivery.ts";
import type { Check, Checks } from "../../core/forge.ts";
import { asUnavailable, ForgeError, isUnavailable } from "../../core/forge-error.ts";
import { oneLine } from "../../core/text.ts";
import { pauseAfter } from "../../core/watch.ts";
import { changeDelivery, deliveries, deliveryOf, isCurrent, isWhole } from "../../store/deliveries.ts";
import { restackOnBase, startRepair } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { bases } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { parentsOf, tasks } from "../../store/tasks.ts";
import { watches } from "../../store/watches.ts";
import { effect } from "../../system/effect.ts";
import { hashOf } from "../../system/hash.ts";
import type { Controller } from "../controller.ts";
import type { ForgeSite } from "./site.ts";
import { freshTip } from "./site.ts";

const MOST_LOGS = 20;

/** The open pull requests that the task is built on. */
function checksBelow(store: Store, delivery: Delivery): Below[] {
  return (isWhole(delivery) ? [] : parentsOf(store, delivery.task)).flatMap((parent) => {
    const { checks } = (parent.landed === null && deliveryOf(store, parent)?.reported) || {};
    return checks && "checks" in checks ? { name: parent.shortId, checks: checks.checks } : [];
  });
}

/** Finds out whose fault the failed checks are, and has them repaired or run again. */
export async function diagnose(
  controller: Controller,
  site: ForgeSite,
  delivery: Delivery,
  failed: readonly Check[],
  baseChecks: () => Promise<Checks>,
): Promise<CiVerdict> {
  const { store } = controller;
  const { ci } = delivery;
  const namesOf = (some: readonly Check[]): string[] => some.map(({ name }) => name);
  // Its logs have been read, and say the same at each look.
  if (ci.verdict?.kind === "stopped" && ci.diagnosed === hashOf(failed)) return ci.verdict;
  const onBase = await baseChecks();
  const base = { name: site.base.name, checks: "checks" in onBase ? onBase.checks : [] };
  const parents = checksBelow(store, delivery);
  const below = failed.map((check) => (check.state === "failed" ? stateBelow(check, parents, base) : undefined));
  if (below.some((each) => each?.state === "pending") && awaitsBelow(ci, store.now())) return { kind: "pending" };
  const inherited = below.find((each) => each?.state === "failed");
  const own = failed.filter((_, index) => below[index]?.state !== "failed");
  if (inherited && own.length === 0) return { kind: "inherited", names: namesOf(failed), from: inherited.from };
  if (ci.verdict?.kind === "inherited" && (await followBase(controller, site, delivery))) return { kind: "pending" };

  const logs: FailedCheck[] = [];
  for (const [index, check] of own.entries()) {
    const hasLog = check.state === "failed" && index < MOST_LOGS;
    logs.push({ ...check, log: hasLog ? await logOf(store, site, check) : null });
  }
  const real = logs.filter((check) => !isInfrastructure(check));
  // A repair runs them all again, as it does those that were cancelled because another had failed.
  if (real.length > 0) {
    store.write(() => repair(store, deliveries.get(store, delivery.id), real));
    return { kind: "failed", names: namesOf(real) };
  }
  if (await runAgain(controller, site, delivery, own)) return { kind: "pending" };
  changeDelivery(store, delivery.id, (now) => ({ ci: { ...now.ci, diagnosed: hashOf(failed) } }));
  return { kind: "stopped", names: namesOf(own) };
}

/** A log that has failed to come twice must not hold up the whole watch. */
async function logOf(store: Store, { forge, base }: ForgeSite, { job }: Check): Promise<string | null> {
  if (job === null) return null;
  const log = await forge.jobLog(job).catch((error: unknown) => {
    if (!(error instanceof ForgeError && error.kind === "outage" && watches.get(store, base.id).pause)) throw error;
  });
  return typeof log === "string" ? log : null;
}

/** What it inherited has been mended below, so it is tried on that before any repair. */
async function followBase(controller: Controller, site: ForgeSite, delivery: Delivery): Promise<boolean> {
  const { store } = controller;
  const tip = await freshTip(controller, site);
  if (!delivery.pushed || (await site.mirror.isAncestor(tip, delivery.pushed))) return false;
  store.write(() => {
    if (!isCurrent(store, deliveries.get(store, delivery.id))) return;
    bases.update(store, site.base.id, { commit: tip });
    restackOnBase(store, tasks.get(store, delivery.task), `${site.base.name} has been mended, so it is built on that`);
  });
  return true;
}

function repair(store: Store, delivery: Delivery, failed: readonly FailedCheck[]): void {
  if (!isCurrent(store, delivery)) return;
  const { id, ci } = delivery;
  const most = tasks.get(store, delivery.task).spec.settings.repairs;
  const complaints = complaintsIn(failed);
  const signature = hashOf(complaints ?? []);
  const isRepeated = complaints !== undefined && ci.repaired.includes(signature);
  const failure = { ...ciFailure(failed), ...(isRepeated && { problem: "failed in the same way again" }) };
  const mayRepair = !isRepeated && ci.repairs < most;
  changeDelivery(store, id, {
    ci: { ...ci, repairs: ci.repairs + Number(mayRepair), repaired: [...new Set([...ci.repaired, signature])] },
  });
  if (mayRepair)
    startRepair(store, delivery, failure, {
      text: `${describeFailure(failure)}; repair ${ci.repairs + 1} of ${most} is next`,
    });
  else
    startRepair(store, delivery, failure, {
      block: { cause: { kind: "failed", failure, repairs: ci.repairs }, during: "verifying" },
    });
}

/** Once for each check of a head. Says whether any is running now. */
async function runAgain(
  { store }: Controller,
  { forge }: ForgeSite,
  delivery: Delivery,
  checks: readonly Check[],
): Promise<boolean> {
  const { id, plan, task } = delivery;
  const due = checks.flatMap(({ name, job }) =>
    job === null || delivery.ci.reruns.some((rerun) => rerun.name === name) ? [] : { name, job },
  );
  // GitHub runs one job of a workflow again at a time, so the next is asked for when this one has ended.
  const [next] = due;
  if (!next) return false;
  const setReruns = (reruns: Ci["reruns"]): unknown =>
    changeDelivery(store, id, ({ ci }) => ({ ci: { ...ci, reruns } }));
  setReruns([...delivery.ci.reruns, { ...next, at: store.now() }]);
  const result = await effect("pull-request.rerun", () => forge.rerunJob(next.job)).catch((error: unknown) => {
    if (error instanceof ForgeError && error.kind === "outcome-unknown") return undefined;
    if (!(error instanceof ForgeError) || pauseAfter(error, null, 0)) setReruns(delivery.ci.reruns);
    return asUnavailable(error);
  });
  if (isUnavailable(result)) {
    setReruns([...delivery.ci.reruns, { ...next, at: 0 }]);
    return false;
  }
  recordEvent(store, {
    plan,
    task,
    kind: "note",
    text: `${oneLine(next.name, 100)} did not get to its end, and is run again`,
  });
  return true;
}
