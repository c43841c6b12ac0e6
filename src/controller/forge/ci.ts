import { isDeepStrictEqual } from "node:util";
import type { CiVerdict } from "../../core/ci.ts";
import { describeVerdict, judgeChecks, needsPerson } from "../../core/ci.ts";
import type { Delivery } from "../../core/delivery.ts";
import { standingVerification } from "../../core/delivery.ts";
import type { Checks } from "../../core/forge.ts";
import type { Task } from "../../core/task.ts";
import { hasWorkflows } from "../../git/history.ts";
import { changeDelivery, deliveries, deliveryOf, isCurrent } from "../../store/deliveries.ts";
import { isBlockedByForge } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { nudgePlan } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder, tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import type { Controller } from "../controller.ts";
import { unchanged } from "../launching.ts";
import { diagnose } from "./diagnose.ts";
import type { States } from "./refresh.ts";
import type { ForgeSite } from "./site.ts";

function once<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined;
  return () => (value ??= read());
}

/** Acts on the checks of each pull request that is as Towline delivered it. */
export async function watchChecks(controller: Controller, site: ForgeSite, states: States): Promise<void> {
  const { store } = controller;
  const baseChecks = once(() => site.forge.branchChecks(site.base.name));
  const hasChecks = (checks: Checks): boolean => "checks" in checks && checks.checks.length > 0;
  const hasCi = once(
    async () =>
      [...states.values()].some(({ checks }) => hasChecks(checks)) ||
      (await hasWorkflows(site.mirror, site.base.commit)) ||
      hasChecks(await baseChecks()),
  );
  const owners = [...states.keys()].map((id) => tasks.get(store, deliveries.get(store, id).task));
  // Parents first, since a failure may be theirs.
  for (const { id: owner } of inLandingOrder(store, owners)) {
    const task = tasks.get(store, owner);
    const delivery = deliveryOf(store, task);
    const state = delivery && states.get(delivery.id);
    if (!delivery || state?.state !== "open" || standingVerification(delivery)?.head !== state.checks.commit) continue;
    if (task.block && isBlockedByForge(task) && state.checks.state === "passed") unblock(store, task);
    if (!isCurrent(store, delivery)) continue;
    const { checks, mergeable } = state;
    if (hasChecks(checks) && !delivery.ci.isChecked)
      changeDelivery(store, delivery.id, ({ ci }) => ({ ci: { ...ci, isChecked: true } }));
    const isUndecided = checks.state === "missing" && delivery.ci.verdict?.kind !== "missing";
    const judged = judgeChecks({
      checks,
      conflicts: mergeable === "conflict" && state.base === site.base.name,
      ci: delivery.ci,
      hasCi: isUndecided && (await hasCi()),
      timeout: task.spec.settings.ciTimeout,
      now: store.now(),
    });
    const verdict = Array.isArray(judged) ? await diagnose(controller, site, delivery, judged, baseChecks) : judged;
    store.write(() => takeVerdict(store, deliveries.get(store, delivery.id), verdict));
  }
}

/** Someone has run its checks again. */
function unblock(store: Store, seen: Task): void {
  store.write(() => {
    const task = unchanged(store, seen);
    if (task?.block?.cause.kind !== "failed") return;
    moveTask(store, task, { status: "verifying", next: { kind: "work" } }, "its checks on the forge pass after all");
    nudgePlan(store, task.plan);
  });
}

function takeVerdict(store: Store, delivery: Delivery, verdict: CiVerdict): void {
  const { id, plan, task, number, target, ci } = delivery;
  if (isDeepStrictEqual(ci.verdict, verdict)) return;
  changeDelivery(store, id, { ci: { ...ci, verdict } });
  if (verdict.kind === "pending" || verdict.kind === "failed") return;
  const kind = needsPerson(verdict) ? "warning" : "note";
  recordEvent(store, { plan, task, kind, text: `pull request #${number}: ${describeVerdict(verdict, target ?? "")}` });
  if (kind === "warning") nudgePlan(store, plan);
}
