import { type AccountLimits, limitsAt } from "../core/account-limits.ts";
import { TowlineError } from "../core/errors.ts";
import { GROUPINGS, type Grouping, groupUsage, projectUsage, type Usage } from "../core/projection.ts";
import type { Instant } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { joinedName } from "../core/whereabouts.ts";
import { parseDuration } from "../intake/settings/duration.ts";
import { allAccounts } from "../store/accounts.ts";
import { usageOfAttempts } from "../store/meters.ts";
import { findPlan, findTask } from "./find.ts";
import { choice, count, operation, STEERING, text } from "./operation.ts";

export interface UsageReport {
  total: Usage;
  /** For each grouping: its largest groups, and how many there are. */
  by: Partial<Record<Grouping, { groups: (Usage & { name: string })[]; count: number }>>;
  accounts: AccountLimits[];
  at: Instant;
}

function readSpan(given: string): number {
  const span = parseDuration(given, Infinity);
  if (span !== undefined) return span;
  throw new TowlineError(
    "usage",
    `--since must be a span such as 12h or 7d, not "${oneLine(given, 40)}".`,
    "towline usage --since 12h",
  );
}

export const usage = operation({
  input: {
    plan: text("Only this plan (default: all in the home)"),
    task: text("Only this task"),
    since: text("Only attempts that ran within this span, such as 12h"),
    by: choice("Only this grouping", GROUPINGS),
    limit: count("How many of the largest to show in each grouping (default 20)", 1, 1000),
  },
  details:
    "A figure is exact, partial (a lower bound) or unknown. Cost is what the agent reports, at list prices, also under a subscription.",
  example: "towline usage --plan tags --by task",
  roles: STEERING,
  effect: "reads",
  async run({ plan, task, since, by, limit = 20 }, context): Promise<UsageReport> {
    const { store } = context;
    const filter = {
      plan: plan && (await findPlan(context, plan)).id,
      task: task && (await findTask(context, task)).id,
      since: since === undefined ? undefined : Math.max(1, store.now() - readSpan(since)),
      reader: context.identity,
    };
    const [attempts, accounts] = store.read(() => [usageOfAttempts(store, filter), allAccounts(store)] as const);
    const at = store.now();
    const isSpread = attempts.some(({ machine }) => joinedName(machine));
    const groupings = (by ? [by] : GROUPINGS.filter((each) => each !== "machine" || isSpread)).map((grouping) => {
      const groups = groupUsage(attempts, grouping).sort(
        (a, b) => (b.tokens.total ?? 0) - (a.tokens.total ?? 0) || b.time.agent - a.time.agent,
      );
      return [grouping, { groups: groups.slice(0, limit), count: groups.length }];
    });
    return {
      total: projectUsage(attempts),
      by: Object.fromEntries(groupings),
      accounts: accounts.map((account) => limitsAt(account, at)),
      at,
    };
  },
});
