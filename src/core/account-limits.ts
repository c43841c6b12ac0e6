import { type Account, closuresAt, windowsAt } from "./account.ts";
import { describeClosure } from "./explain-provider.ts";
import type { Instant } from "./task.ts";

/** An account as commands show it. */
export interface AccountLimits extends Pick<Account, "id" | "windows" | "reportedAt" | "extraUsage"> {
  closed: string[];
  throttled: boolean;
}

export function limitsAt(account: Account, now: Instant): AccountLimits {
  return {
    id: account.id,
    windows: windowsAt(account, now),
    reportedAt: account.reportedAt,
    extraUsage: account.extraUsage,
    closed: closuresAt(account, now).map((closure) => describeClosure(account.id, closure, now)),
    throttled: (account.throttle?.nextStartAt ?? 0) > now,
  };
}
