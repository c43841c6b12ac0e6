import { agentGrants, commandGrants, type Grant, taskGrants } from "../core/approval.ts";
import type { Store } from "./store.ts";

/** Nothing unapproved gets into a plan that has been started. A draft that was cancelled never was. */
const STARTED = `NOT instr(plans.id, '@') AND (plans.status IN ('active', 'stopped', 'completed')
  OR EXISTS (SELECT 1 FROM tasks AS tried WHERE tried.plan = plans.id AND tried.attempts > 0))`;

/** What the user has allowed in a project by starting plans there. */
export function grantsOfStartedPlans(store: Store, project: number): Grant[] {
  const sql = `SELECT DISTINCT spec -> '$.settings' AS settings, spec -> '$.contract.checks' AS checks,
      spec ->> '$.contract.smoke' AS smoke, tasks.agent, notify
    FROM plans JOIN bases ON bases.plan = plans.id JOIN tasks ON tasks.plan = plans.id AND tasks.base = bases.id
    WHERE bases.project = ? AND ${STARTED}`;
  type Row = Record<"settings" | "checks", string> & Record<"smoke" | "agent" | "notify", string | null>;
  return store
    .all<Row>(sql, project)
    .flatMap(({ settings, checks, smoke, agent, notify }) => [
      ...taskGrants({ settings: JSON.parse(settings), contract: { checks: JSON.parse(checks), smoke } }),
      ...agentGrants([JSON.parse(agent ?? "null")]),
      ...commandGrants([notify]),
    ]);
}
