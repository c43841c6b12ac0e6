import type { TaskGate } from "../../core/gate.ts";
import { nameOfGate } from "../../core/gate.ts";
import { describeIdentity } from "../../core/identity.ts";
import { isClosed, isLive } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";
import { clearGate, openGatesOf } from "../../store/gates.ts";
import { bases } from "../../store/plans.ts";
import { holdReplicas } from "../../store/replicas.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import type { Context } from "../context.ts";
import { asWork, findTask, taskField } from "../find.ts";
import { OPERATING, operation } from "../operation.ts";
import { changePlan } from "../ring.ts";
import { storeBase } from "../submit/bases.ts";
import type { TaskOutcome } from "./outcome.ts";
import { goesOn, outcomeOf, refusal } from "./outcome.ts";

export const hold = operation({
  input: { task: taskField },
  positionals: ["task"],
  details: "An attempt that is running finishes, and no other starts until `towline task release`.",
  example: "towline task hold tags/search",
  roles: OPERATING,
  async run(input, context) {
    const { store } = context;
    const { id } = asWork(await findTask(context, input.task));
    const { status } = store.write(() => {
      const task = tasks.get(store, id);
      if (task.status === "delivered" || isClosed(task.status))
        throw refusal(task, `is ${task.status}, so there is nothing to hold`);
      holdReplicas(store, task, true);
      return moveTask(store, task, { status: task.status, held: true });
    });
    const message = isLive(status)
      ? `${id} is ${status} and will finish that. It starts no other attempt, not even a review.`
      : `${id} is held.`;
    return outcomeOf(store, id, [message], `towline task release ${id}`);
  },
});

export const release = operation({
  input: { task: taskField },
  positionals: ["task"],
  details: "A task that is not held has its gates cleared, on your word that what they wait for is done.",
  example: "towline task release tags/search",
  roles: OPERATING,
  async run(input, context) {
    const { id, plan, held } = asWork(await findTask(context, input.task));
    if (!held) return clearGates(context, id, plan);
    await changePlan(context, plan, (store) => {
      tasks.update(store, id, { held: false });
      holdReplicas(store, tasks.get(store, id), false);
    });
    return goesOn(context.store, id, [`${id} is released.`]);
  },
});

async function clearGates(context: Context, id: string, plan: string): Promise<TaskOutcome> {
  const { store } = context;
  const { forge } = bases.get(store, tasks.get(store, id).base);
  const shut = (): (TaskGate & { name: string })[] =>
    openGatesOf(store, id).flatMap((each) =>
      each.gate.kind === "question" ? [] : { ...each, name: nameOfGate(each.gate, forge?.repo ?? "") },
    );
  if (shut().length === 0)
    return outcomeOf(
      store,
      id,
      [`${id} was not held${forge ? ", and has no gate to clear" : ""}.`],
      forge && outcomeOf(store, id, [], null).fix,
    );
  // What it waited for may be in the base by now.
  const pins = await (await import("../submit/repin.ts")).repinBases(context, plan);
  const names = await changePlan(context, plan, () => {
    for (const pin of pins) storeBase(store, plan, pin);
    const cleared = shut();
    for (const gate of cleared)
      clearGate(store, gate, "released", `${describeIdentity(context.identity)} has cleared its gate, ${gate.name}`);
    return cleared.map(({ name }) => name);
  });
  return goesOn(store, id, [`${id} no longer waits for ${listOf(names)}.`]);
}
