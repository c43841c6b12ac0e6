import type { Draft } from "../core/draft.ts";
import type { WaitingDraft } from "../core/report/drafts.ts";
import { seatOfPlan } from "../core/seat.ts";
import { seats, setHolder } from "./seats.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const drafts = new Table<Draft>("drafts", ["request", "changes", "rejected"]);

export function draftNamed(store: Store, project: number, name: string): Draft | undefined {
  return drafts.first(store, "WHERE project = ? AND name = ?", project, name);
}

/** The first, since a later one of the same request was given an id, and is found by that. */
export function draftOfRequest(store: Store, project: number, key: string): Draft | undefined {
  return drafts.first(store, "WHERE project = ? AND key = ? ORDER BY createdAt", project, key);
}

export function draftInFile(store: Store, file: string): Draft | undefined {
  return drafts.first(store, "WHERE file = ?", file);
}

/** The draft that the seat's lead is at work on. */
export function draftInSeat(store: Store, seat: string): Draft | undefined {
  const draft = drafts.find(store, seats.find(store, seat)?.plan ?? null);
  return draft?.state === "drafting" ? draft : undefined;
}

export function waitingDrafts(store: Store): WaitingDraft[] {
  const sql = `SELECT drafts.id, drafts.project, command, state, round, projects.name AS projectName,
      plans.id IS NOT NULL AS isStored, coalesce((SELECT at FROM events WHERE events.plan = seats.id
        ORDER BY events.id DESC LIMIT 1), drafts.createdAt) AS since
    FROM drafts JOIN projects ON projects.id = drafts.project JOIN seats ON seats.id = 'plan@' || drafts.id
      LEFT JOIN plans ON plans.id = drafts.id
    WHERE (state = 'drafted' OR (state = 'drafting' AND seats.answer IS NOT NULL))
      AND coalesce(plans.status, 'draft') = 'draft' ORDER BY drafts.createdAt`;
  return store
    .all<Omit<WaitingDraft, "isStored"> & { isStored: number }>(sql)
    .map((row) => ({ ...row, isStored: row.isStored === 1 }));
}

/** Ends the lead's drafting. Whoever holds its seat keeps it. */
export function restLead(store: Store, { id }: Pick<Draft, "id">): void {
  const seat = seats.get(store, seatOfPlan(id));
  if (seat.order?.kind === "consult") setHolder(store, seat, seat.holder, seat.wakesLeft);
}
