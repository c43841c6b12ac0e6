import { needOnPart, scopeWithin } from "../../core/addition.ts";
import { branchFor } from "../../core/branch-name.ts";
import type { Contract, Need } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import { withResourcesOf } from "../../core/resource.ts";
import type { Task } from "../../core/task.ts";
import { hasStarted, isClosed, newTask, shortIdOf } from "../../core/task.ts";
import { oneLine, shellWord } from "../../core/text.ts";
import { foldName, idProblem, slug } from "../../intake/ids.ts";
import { additions, additionsTo } from "../../store/additions.ts";
import { edgesFrom } from "../../store/edges.ts";
import { recordEvent } from "../../store/events.ts";
import { openGatesOf } from "../../store/gates.ts";
import { bases, plans } from "../../store/plans.ts";
import { descendantsOf, tasks, tasksOfPlan, tasksOnBranch } from "../../store/tasks.ts";
import { refreshCompletion } from "../../store/transitions.ts";
import { unapprovedCommands } from "../access/approval.ts";
import type { Context } from "../context.ts";
import { asWork, findPlan, planField } from "../find.ts";
import { type Input, list, operation, requiredText, STEERING, text } from "../operation.ts";
import { changePlan } from "../ring.ts";
import { refuseIfEnded } from "../submit/activate.ts";
import { rewire } from "../submit/wire.ts";
import { goesOn, refusal } from "./outcome.ts";

const FIELDS = {
  title: requiredText("What it is to do, in a line"),
  plan: planField,
  id: text("Its short id (default: from the title)"),
  goal: text("What is true once it is done"),
  scope: list("A path or glob that it may change"),
  acceptance: list("A criterion for its review"),
  needs: list("A task that it builds on"),
  check: list("A check of its own, besides the plan's"),
  smoke: text("Its smoke command"),
  split: text(
    "A task that has not started. The new one does a first part of it, with its needs, and that task finishes",
  ),
};

type Given = Input<typeof FIELDS>;

/** A lead is capped in this too, since each task is money. */
const MOST_BY_AGENTS = 20;

function commandFor(plan: string, { title, plan: _plan, ...flags }: Given): string {
  const words = Object.entries(flags).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => `--${name}=${shellWord(each)}`),
  );
  return ["towline task add", `--plan ${plan}`, ...words, "--", shellWord(title)].join(" ");
}

function forUser(plan: string, given: Given, why: string): TowlineError {
  return new TowlineError(
    "forbidden",
    `${why} Only the user can approve that, with this command.`,
    commandFor(plan, given),
  );
}

function contractOf(
  { store, identity }: Context,
  plan: string,
  given: Given,
  all: readonly Task[],
  whole: Task | undefined,
): Contract {
  const {
    title,
    goal = "",
    acceptance = [],
    check: checks = [],
    smoke = null,
    scope = whole?.spec.contract.scope ?? [],
  } = given;
  const contract = { title: oneLine(title, 500), goal, scope, acceptance, checks, smoke };
  if (identity.role === "user") return contract;
  const needsUser = (why: string): TowlineError => forUser(plan, given, why);
  const approved = new Set(
    all.flatMap(({ spec }) => [...spec.contract.checks, spec.contract.smoke, ...spec.settings.finalChecks]),
  );
  const fresh = [...checks, ...(smoke ? [smoke] : [])].find((command) => !approved.has(command));
  if (fresh) throw needsUser(`\`${oneLine(fresh, 120)}\` is a command that the plan does not have.`);
  if (identity.role !== "lead") return contract;
  if (additionsTo(store, plan).length >= MOST_BY_AGENTS)
    throw needsUser(`${plan} has had ${MOST_BY_AGENTS} tasks added already.`);
  const within = scopeWithin(
    scope,
    (whole ? [whole] : all).map(({ spec }) => spec.contract.scope),
  );
  if ("outside" in within)
    throw needsUser(`${oneLine(within.outside, 120)} is outside the scope of ${whole?.id ?? plan}.`);
  return { ...contract, scope: within.scope };
}

function addTask(context: Context, plan: string, given: Given): string {
  const { store } = context;
  const { revision } = plans.get(store, plan);
  const all = tasksOfPlan(store, plan);
  const named = (id: string): Task => {
    const task = all.find((each) => each.shortId === id || each.id === id);
    if (!task)
      throw new TowlineError("not_found", `${plan} has no task "${oneLine(id, 120)}".`, `towline plan show ${plan}`);
    return task;
  };
  const whole = given.split === undefined ? undefined : named(given.split);
  if (
    whole &&
    (hasStarted(whole) || whole.parent !== null || isClosed(whole.status) || openGatesOf(store, whole.id).length > 0)
  )
    throw refusal(whole, "has started, has ended or waits at a gate, so it cannot be split. Add a task that needs it");
  if (whole?.held)
    throw refusal(whole, "is held, and a part of it would start all the same", `towline task release ${whole.id}`);
  const shortId = given.id ?? slug(given.title);
  const problem = all.some((task) => foldName(task.shortId) === foldName(shortId)) ? "is taken" : idProblem(shortId);
  if (problem)
    throw new TowlineError(
      "usage",
      `The id "${oneLine(shortId, 120)}" ${problem}. Give another with --id.`,
      `towline plan show ${plan}`,
    );
  const asked = (given.needs ?? []).map(named);
  if (whole && asked.some(({ id }) => id === whole.id || descendantsOf(store, whole.id).some((each) => each.id === id)))
    throw new TowlineError(
      "usage",
      `A part of ${whole.id} cannot need it, or what comes after it.`,
      "towline task add --help",
    );
  const inherited = whole
    ? edgesFrom(store, whole.id).flatMap(({ kind, need }) => (kind === "need" ? shortIdOf(need) : []))
    : [];
  const needs = [...new Set([...inherited, ...asked.map((task) => task.shortId)])].map(
    (task): Need => ({ task, provenance: "declared", evidence: "named when it was added" }),
  );
  const contract = contractOf(context, plan, given, all, whole);
  const near = asked[0] ?? all[0];
  const model = whole ?? all.find(({ base, spec }) => base === near?.base && spec.overrides.length === 0) ?? near;
  if (!model)
    throw new TowlineError("refused", `${plan} has no task to take the settings from.`, `towline plan show ${plan}`);
  const { settings, overrides } = model.spec;
  const spec = {
    contract: { ...contract, checks: [...new Set([...settings.checks, ...contract.checks])] },
    tags: [],
    settings: withResourcesOf(
      settings,
      contract,
      all.map((task) => task.spec.settings),
    ),
    overrides,
  };
  const branch = branchFor(plan, { id: shortId, issue: null, ...spec });
  const [rival] = tasksOnBranch(store, bases.get(store, model.base).project, branch);
  if (rival) {
    const message = `The setting \`branch\` gives ${shortId} the branch "${branch}", which is that of ${rival.id} too. Give it another title.`;
    throw new TowlineError("refused", message, "towline task add --help");
  }
  const task = newTask(
    {
      plan,
      shortId,
      base: model.base,
      position: all.length,
      priority: model.priority,
      rank: 1,
      spec,
      branch,
      issue: null,
    },
    store.now(),
  );
  tasks.insert(store, task);
  additions.insert(store, { plan, shortId, contract, needs, splits: whole?.shortId ?? null, model: model.shortId });
  rewire(
    store,
    plan,
    new Map([
      [task.id, needs],
      [whole?.id ?? "", [needOnPart({ shortId })]],
    ]),
  );
  plans.update(store, plan, { revision: revision + 1 });
  refreshCompletion(store, plan);
  recordEvent(store, {
    plan,
    task: task.id,
    kind: "note",
    text: whole ? `it is split off ${whole.shortId}` : "it is added",
  });
  return task.id;
}

export const add = operation({
  input: FIELDS,
  positionals: ["title"],
  details:
    "The plan's file is left as it is, and running that again keeps the task. An agent may use only commands that the plan has, and a lead only its scope.",
  example: 'towline task add "Export tags" --plan tags --needs schema',
  roles: STEERING,
  async run(input, context) {
    const plan = asWork(await findPlan(context, input.plan));
    // That a draft has a command says nothing, since an agent may have put it there.
    if (plan.status === "draft") {
      const [fresh] = await unapprovedCommands(context, plan, [...(input.check ?? []), input.smoke ?? null]);
      if (fresh) throw forUser(plan.id, input, `${fresh} is in no settings, and in no plan that the user has started.`);
    }
    const id = await changePlan(context, plan.id, (store) => {
      refuseIfEnded(plans.get(store, plan.id));
      return addTask(context, plan.id, input);
    });
    return goesOn(context.store, id, [`Added ${id}.`]);
  },
});
