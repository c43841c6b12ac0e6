import type { Closure } from "../../core/account.ts";
import { NO_BUDGET, withRaise } from "../../core/budget.ts";
import { formatTime } from "../../core/clock-time.ts";
import type { AgentSpec } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import { explainMismatch } from "../../core/mismatch.ts";
import { ownerIdOf } from "../../core/replica-id.ts";
import { retryState } from "../../core/retry.ts";
import { changesFooting, type Difference, describeDifference } from "../../core/revision.ts";
import { hasStarted, isDelivered, type Task } from "../../core/task.ts";
import { typedFlags } from "../../core/text.ts";
import { reopenAccount } from "../../store/accounts.ts";
import { deliveryOf } from "../../store/deliveries.ts";
import { consentToMend } from "../../store/delivery-turns.ts";
import { openGatesOf } from "../../store/gates.ts";
import { bases, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { openReplicasOf, ownerOf } from "../../store/replicas.ts";
import { withdrawLandingOf } from "../../store/requests.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { requireApproved, requireApprovedAgent } from "../access/approval.ts";
import { needsUser } from "../access/needs-user.ts";
import type { Context } from "../context.ts";
import { asWork, findTask, taskField } from "../find.ts";
import { flag, list, operation, STEERING, text } from "../operation.ts";
import { changePlan, ringForOthers, supplyFor } from "../ring.ts";
import { refuseIfEnded } from "../submit/activate.ts";
import { asItWouldRun } from "../submit/added.ts";
import { clearAgents, usesOf } from "../submit/agents.ts";
import { storeBase } from "../submit/bases.ts";
import { comparePlan, describeEdit, editFix, refuseLostNeeds } from "../submit/compare.ts";
import type { LoadedPlan } from "../submit/load.ts";
import { budgetField, readRaise } from "../submit/raise.ts";
import { reloadPlan } from "../submit/reload.ts";
import { repinBases } from "../submit/repin.ts";
import { revisePlan } from "../submit/revise.ts";
import { effectOnDescendants } from "./kept.ts";
import { goesOn, refusal, refuseIfFinal } from "./outcome.ts";
import { refuseIfOwnerCancelled, refuseReplica } from "./replicas.ts";
import { goOn, startOver, switchAgent } from "./retry-ways.ts";
import { switchPull } from "./switch-pull.ts";
import { isOpened } from "./worktree.ts";

export const retry = operation({
  input: {
    task: taskField,
    edit: flag("Read the task anew from the plan's file, or from its issue"),
    fresh: flag("Start over from its parent, in a new worktree; the old work is saved first"),
    agent: text("Go on with this agent, on the same branch; it is told the history"),
    pr: text("Go on with the pull request of this number, or with `new` open another"),
    budget: budgetField,
    approve: list("With --edit, run this command from its issue as a check"),
    yes: flag("Agree to run an agent that this brings in, and to lose a check that its issue no longer has"),
  },
  positionals: ["task"],
  details:
    "A blocked or cancelled task goes on from its work, with all its repairs. An account that blocks it is reopened. A delivered task that clashes with another, or with the base, is built on that and mended. One whose pull request has review comments hands them to its worker. With --edit, --fresh or --agent, a running or delivered task can be retried too.",
  example: "towline task retry tags/search --edit",
  roles: STEERING,
  async run({ task: given, edit, fresh, agent: name, pr, budget: raise, approve, yes }, context) {
    const seen = await findTask(context, given);
    const { id, plan } = edit || fresh || name || pr ? asWork(seen) : seen;
    refuseIfEnded(plans.get(context.store, plan));
    refuseIfNotTheirs(context, seen, { pr, edit });
    refuseIfBusy(context.store, seen);
    if (edit || pr) refuseReplica(seen, (owner) => `towline task ${edit ? `retry ${owner} --edit` : `show ${owner}`}`);
    if (pr && (edit || fresh || name || raise))
      throw new TowlineError("usage", "Give --pr by itself.", "towline task retry --help");
    if (pr) return goesOn(context.store, id, await switchPull(context, seen, pr));
    if (approve && !edit) throw new TowlineError("usage", "Give --approve with --edit.", "towline task retry --help");
    refuseIfOverwritten(seen);
    const budget = readRaise(raise);
    const flags = typedFlags({ edit, fresh, agent: name, budget: raise, approve });
    const consent = { yes, again: ["towline task retry", id, ...flags].join(" ") };
    const loaded = edit
      ? await reloadPlan(context, plans.get(context.store, plan), { edited: seen, approve, yes })
      : undefined;
    if (loaded) {
      await requireApproved(context, loaded, { retried: id });
      const uses = usesOf(asItWouldRun(context.store, plan, loaded, id));
      await clearAgents(context, uses, supplyFor(context, plan).environment, consent);
    }
    const agent = name ? await agentNamed(context, seen, name, consent) : undefined;
    const pins = wantsNewBase(context.store, seen) && !edit ? await repinBases(context, plan) : [];

    // While it was cancelled, its issue was a gate to the tasks that need it.
    const regain =
      seen.status === "cancelled" && seen.issue && !edit
        ? await (await import("../submit/revise-issues.ts")).revisionByStanding(context, plan)
        : undefined;
    let others: string[] = [];
    const lines = await changePlan(context, plan, (store) => {
      const before = tasks.get(store, id);
      refuseIfBusy(store, before);
      const owner = ownerOf(store, before);
      tasks.update(store, id, { agent });
      tasks.update(store, owner.id, { raisedBudget: budget && withRaise(owner.raisedBudget ?? NO_BUDGET, budget) });
      consentToMend(store, before);
      withdrawLandingOf(store, before, "is retried");
      const wasOnBase = before.parent === bases.get(store, before.base).commit;
      for (const pin of pins) storeBase(store, plan, pin);
      const { differences, notes } = loaded
        ? takeEdit(store, before, loaded, fresh)
        : { differences: [], notes: [] as string[] };
      const task = tasks.get(store, id);
      const baseMoved = isUntouched(store, task) && wasOnBase && task.parent !== bases.get(store, task.base).commit;
      const startsOver =
        (fresh || baseMoved || changesFooting(differences)) && (task.parent !== null || hasStarted(task));
      const said = startsOver
        ? startOver(store, task)
        : agent
          ? switchAgent(store, task, agent)
          : goOn(store, task, differences, loaded !== undefined);
      regain?.();
      const held = agent || differences.length > 0 ? undefined : closureHolding(before);
      if (held?.closure.why === "extra-usage")
        throw refusal(
          before,
          "would be charged as extra usage, which needs your consent",
          `towline plan start ${plan} --extra-usage`,
        );
      if (held) others = reopenAccount(store, held.account, held.closure).filter((other) => other !== plan);
      if (held) notes.push(`${held.account} is reopened, for all the tasks that it held up.`);
      const effects = isDelivered(before.status) ? effectOnDescendants(store, task, "it is delivered again") : [];
      return [...notes, ...differences.flatMap(describeDifference).map((line) => `  ${line}`), said, ...effects];
    });
    await ringForOthers(context, others);
    return goesOn(context.store, id, lines);
  },
});

/** Whether no agent has been at the task, so that nothing is lost if it moves to a newer base. */
function isUntouched(store: Store, task: Task): boolean {
  return task.replicaOf === null && [task, ...openReplicasOf(store, task)].every(({ attempts }) => attempts === 0);
}

/** These are often mended by a commit to the base, or are caused by one. */
function wantsNewBase(store: Store, task: Task): boolean {
  const { block, clash } = task;
  const causes = block?.cause.kind === "replicas" ? block.cause.failures.map(({ cause }) => cause) : [block?.cause];
  return (
    deliveryOf(store, task)?.ci.verdict?.kind === "conflict" ||
    clash !== null ||
    block?.cause.kind === "inherited" ||
    (causes.some((cause) => cause?.kind === "setup") && isUntouched(store, task))
  );
}

function refuseIfNotTheirs(
  context: Context,
  { id, plan, status, block }: Task,
  { pr, edit }: { pr?: string; edit?: boolean },
): void {
  const { identity } = context;
  if (identity.role === "user") return;
  if (pr) throw needsUser(context, "Going on with another pull request is adopting it, which needs the user.");
  if ("seat" in identity && identity.seat === plan) throw needsUser(context, `${plan} is your own seat.`);
  if (identity.role === "lead" && edit)
    throw needsUser(context, "--edit can change the scope and commands that were approved, which a lead keeps to.");
  if (identity.role === "lead" && (status === "cancelled" || block?.cause.kind === "stopped"))
    throw needsUser(context, `${id} was ended on purpose, which a lead does not undo.`);
}

function refuseIfBusy(store: Store, task: Task): void {
  refuseIfFinal(task);
  refuseIfOwnerCancelled(store, task);
  if (isOpened(task)) throw refusal(task, "is open by hand; close that first");
  const state = retryState(task);
  if (!state) return;
  const time = formatTime(task.wait?.until ?? task.since, store.now());
  if (state === "running")
    throw refusal(task, `has an automatic retry running, since ${time}`, `towline session interrupt ${task.id}`);
  throw refusal(task, `has an automatic retry waiting, for ${time}`, `towline session retry cancel ${task.id}`);
}

/** A retry would meet the same commits again. */
function refuseIfOverwritten(task: Task): void {
  const mismatch = task.block?.cause.kind === "delivery" ? task.block.cause.mismatch : undefined;
  if (mismatch?.kind !== "head" || !mismatch.wanted) return;
  const { reason, fix } = explainMismatch(task.id, mismatch);
  throw refusal(task, `cannot be retried as it is: ${reason}`, fix);
}

function closureHolding({ block, wait }: Task): { account: string; closure: Closure } | undefined {
  if (wait?.kind === "account" && wait.refusal.why === "closed")
    return { account: wait.account, closure: wait.refusal.closure };
  return block?.cause.kind === "account" ? block.cause : undefined;
}

/** The name means what it would in the task's own entry, so the plan's file and the settings are read for it. */
async function agentNamed(
  context: Context,
  task: Task,
  name: string,
  consent: { yes?: boolean; again: string },
): Promise<AgentSpec> {
  const { tasks: listed } = await reloadPlan(context, plans.get(context.store, task.plan), { flags: { agent: name } });
  const entry = listed.find(({ id }) => id === ownerIdOf(task.shortId)) ?? listed[0];
  if (!entry) throw new TowlineError("bad_plan", "The plan's file has no task.");
  const { agent } = entry.settings;
  await requireApprovedAgent(context, plans.get(context.store, task.plan), agent);
  const project = projects.get(context.store, bases.get(context.store, task.base).project);
  await clearAgents(
    context,
    [{ project, settings: { ...task.spec.settings, agent, replicas: [] } }],
    supplyFor(context, task.plan).environment,
    consent,
  );
  return agent;
}

function takeEdit(
  store: Store,
  task: Task,
  loaded: LoadedPlan,
  fresh: boolean | undefined,
): { differences: Difference[]; notes: string[] } {
  const comparison = comparePlan(store, task.plan, loaded.tasks, task.id);
  const own = comparison.listed.find(({ id }) => id === task.id);
  if (!own)
    throw new TowlineError(
      "bad_plan",
      `${task.shortId} is no longer in ${loaded.file || "the plan"}.`,
      `towline task cancel ${task.id}`,
    );
  if (hasStarted(task) && changesFooting(own.differences) && !fresh) {
    throw new TowlineError(
      "task_started",
      `${describeEdit(own)}\nThat gives it another parent, so it must start over.`,
      editFix(own),
    );
  }
  refuseLostNeeds(comparison);
  const notes = revisePlan(store, task.plan, loaded, comparison, task.id);
  if (hasStarted(task) && !fresh && openGatesOf(store, task.id).length > 0)
    throw new TowlineError(
      "task_started",
      `${task.id} has started, and its issue has a new prerequisite, so it must start over.`,
      `towline task retry ${task.id} --edit --fresh`,
    );
  return { differences: own.differences, notes };
}
