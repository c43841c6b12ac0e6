import { ownerIdOf } from "../../core/replica-id.ts";
import { describeAbsence, isUnknown } from "../../core/whereabouts.ts";
import { openLaunches } from "../../store/launches.ts";
import { allMachines } from "../../store/machines.ts";
import type { Context } from "../context.ts";

/**
 * For a command that is about to end what a plan or a task has running. Each call of the result warns of the machines that
 * this cannot be told to, so that neither the wait nor the command's success is taken for an end.
 */
export function watchUnreached({ store, surface }: Context, plan: string, task?: string): () => void {
  const own = openLaunches(store).filter(
    (each) => each.plan === plan && (!task || ownerIdOf(each.task ?? "") === ownerIdOf(task)),
  );
  const untold = new Set(own.map(({ machine }) => machine));
  return () => {
    for (const machine of allMachines(store))
      if (isUnknown(machine) && untold.delete(machine.id))
        surface.warn(
          `The machine ${machine.id} ${describeAbsence(machine)}. What runs there is stopped and saved only once it is reached, or its lease runs out.`,
        );
  };
}
