import { TowlineError } from "../../core/errors.ts";
import { slotKindOf } from "../../core/launch.ts";
import { LOCAL, type MachineRecord } from "../../core/machine.ts";
import { listOf, oneLine } from "../../core/text.ts";
import { openLaunches } from "../../store/launches.ts";
import { machines, wakeForMachine } from "../../store/machines.ts";
import { movingPlans } from "../../store/plans.ts";
import type { Context } from "../context.ts";
import { flag, type Outcome, operation, requiredText, USER_ONLY } from "../operation.ts";
import { ringForOthers } from "../ring.ts";
import { hearMachines } from "./hear.ts";

const LIST = "towline machine list";

/** One that joined before any controller ran is not in the store yet. */
async function findMachine(context: Context, name: string): Promise<MachineRecord> {
  const stored = machines.find(context.store, name);
  if (stored) return stored;
  const { records, outage } = await context.waitFor(hearMachines(context));
  const found = records.find(({ id }) => id === name);
  if (found) return found;
  const others =
    records.length > 0
      ? `Those that have: ${listOf(
          records.map(({ id }) => id),
          20,
        )}.`
      : "None has.";
  const why = outage ? `None could be asked, since ${outage}.` : others;
  throw new TowlineError("not_found", `No machine "${oneLine(name, 60)}" is known to have joined. ${why}`, LIST);
}

export const drain = operation({
  input: { name: requiredText("A joined machine"), undo: flag("Let it take work again") },
  positionals: ["name"],
  details:
    "What is running there finishes, and so does a task whose uncollected work is there. It stays drained when it joins again.",
  example: "towline machine drain mini",
  roles: USER_ONLY,
  async run(
    { name: given, undo = false },
    context,
  ): Promise<Outcome & { name: string; draining: boolean; running: string[] }> {
    const name = given.trim().toLowerCase();
    if (name === LOCAL)
      throw new TowlineError(
        "usage",
        "To keep work off this machine, set `slots: 0` under `nats` in the home's towline.yaml.",
        LIST,
      );
    const record = await findMachine(context, name);
    const store = context.createStore();
    const draining = !undo;
    const waiting = store.write(() => {
      if (machines.find(store, name)) machines.update(store, name, { draining });
      else machines.insert(store, { ...record, draining });
      if (draining) return [];
      const queued = movingPlans(store).flatMap(({ id, awaitsMachine }) => (awaitsMachine ? id : []));
      return [...new Set([...queued, ...wakeForMachine(store, name)])];
    });
    await ringForOthers(context, waiting);
    const running = openLaunches(store).flatMap((launch) =>
      launch.machine === name && slotKindOf(launch) && !launch.progress.ended ? (launch.task ?? launch.plan) : [],
    );
    const result = { name, draining, running };
    if (!draining) return { ...result, message: `${name} takes work again.`, next: null };
    const left = running.length > 0 ? `Still running there: ${listOf(running, 20)}.` : "Nothing is running there.";
    return { ...result, message: `${name} takes no new work. ${left}`, next: running.length > 0 ? LIST : null };
  },
});
