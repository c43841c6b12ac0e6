import { groupBy } from "../core/groups.ts";
import type { Launch, Worktree } from "../core/launch.ts";
import { LOCAL } from "../core/machine.ts";
import type { Standing } from "../core/report/facts.ts";
import type { Task } from "../core/task.ts";
import { isUnknown } from "../core/whereabouts.ts";
import { allMachines } from "./machines.ts";
import type { Store } from "./store.ts";
import { AMONG } from "./table.ts";

type Whereabouts = Pick<Standing, "machine" | "away" | "leftOn">;

/** Says where each of these tasks is, in at most two queries. `ids` is a JSON list. */
export function whereaboutsOf(store: Store, ids: string): (task: Task, open: Launch | undefined) => Whereabouts {
  const records = new Map(allMachines(store).map((record) => [record.id, record]));
  if (records.size === 0) return () => ({ machine: LOCAL, away: undefined, leftOn: [] });
  const sql = `SELECT task, epoch, machine, owed FROM worktrees
    WHERE task ${AMONG} AND NOT removed`;
  const byTask = groupBy(
    store.all<Pick<Worktree, "task" | "epoch" | "machine" | "owed">>(sql, ids),
    ({ task }) => task,
  );
  return ({ id, epoch, status }, open) => {
    const own = byTask.get(id) ?? [];
    const machine = (open ?? own.find((each) => each.epoch === epoch))?.machine ?? null;
    // Checks and reviews that have not begun can go to any machine.
    const isBound = status === "ready" || status === "working" || (status === "verifying" && open !== undefined);
    const record = isBound ? records.get(machine ?? LOCAL) : undefined;
    const unsaved = own.flatMap((each) => (each.owed === "save" || each.owed === "remove" ? each.machine : []));
    return {
      machine,
      away: record && isUnknown(record) ? record : undefined,
      leftOn: [...new Set(unsaved)].flatMap((name) => records.get(name) ?? []).filter(({ state }) => state === "lost"),
    };
  };
}
