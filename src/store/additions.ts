import type { Addition } from "../core/addition.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const additions = new Table<Addition>("additions", ["contract", "needs"]);

export function additionsTo(store: Store, plan: string): Addition[] {
  return additions.all(store, "WHERE plan = ? ORDER BY id", plan);
}
