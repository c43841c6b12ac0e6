import type { Decision } from "../core/decision.ts";
import { describeDecision } from "../core/decision.ts";
import { recordEvent } from "./events.ts";
import type { Store } from "./store.ts";
import { AMONG, Table } from "./table.ts";

export const decisions = new Table<Decision>("decisions", []);

export function recordDecision(store: Store, decision: Omit<Decision, "id" | "at">): void {
  const { plan, subject, kind } = decision;
  decisions.insert(store, { ...decision, at: store.now() });
  recordEvent(store, {
    plan,
    task: subject.includes("/") ? subject : null,
    kind: "note",
    text: describeDecision(decision, kind),
  });
}

/** The newest, oldest first. */
export function decisionsOn(store: Store, plans: readonly string[], limit: number): Decision[] {
  return decisions.all(store, `WHERE plan ${AMONG} ORDER BY id DESC LIMIT ?`, JSON.stringify(plans), limit).reverse();
}
