import * as z from "zod/mini";
import type { Tokens } from "../../core/usage.ts";
import type { TurnHost } from "../driver.ts";
import { storedTokens } from "../lenient.ts";
import { beyond, hasTokens } from "../tokens.ts";
import type { CodexNotification } from "./messages.ts";
import { wasCutOff } from "./provider.ts";

/** Each thread's total, as last reported. */
const counters = z.record(z.string(), storedTokens);

/** A thread's cumulative count, and that of its last request. Codex repeats a report when nothing has changed. */
export interface UsageReport {
  total: Tokens;
  last: Tokens;
}

/** What a thread has used since its total stood at `before`, which is undefined for a thread not heard from yet. */
export function usedSince(before: Tokens | undefined, { total, last }: UsageReport): Tokens {
  // A subagent's thread may begin with its parent's total, and an overflow sets a total back to zero.
  if (!before || hasTokens(beyond(before, total))) return last;
  return beyond(total, before);
}

/** Reports the usage of a thread and of its subagents' threads. */
export class Meter {
  private readonly totals: Map<string, Tokens>;
  private readonly models = new Map<string, string>();
  private readonly turns = new Set<string>();
  private readonly busyThreads = new Set<string>();
  private whole = true;

  constructor(
    private readonly host: TurnHost,
    stored: unknown,
  ) {
    this.totals = new Map(Object.entries(counters.safeParse(stored).data ?? {}));
  }

  /** A subagent that is still at work ends with the process, in the middle of a request. */
  get counted(): boolean {
    return this.whole && this.busyThreads.size === 0;
  }

  /** A reply may have been dropped, and Codex tells nothing of what such a one used. */
  doubt(): void {
    this.whole = false;
  }

  runsOn(thread: string, model: string | undefined): void {
    if (model) this.models.set(thread, model);
  }

  take({ method, params }: CodexNotification): void {
    if (method === "turn/started") {
      this.turns.add(params.turn.id);
      this.busyThreads.add(params.threadId);
    } else if (method === "turn/completed") {
      this.busyThreads.delete(params.threadId);
      if (params.turn.status === "interrupted") this.doubt();
    } else if (method === "error") {
      if (wasCutOff(params.error)) this.doubt();
    } else if (method === "model/rerouted") {
      this.runsOn(params.threadId, params.toModel);
    } else if (method === "item/started" || method === "item/completed") {
      if (params.item.type !== "subAgentActivity") return;
      this.runsOn(params.item.agentThreadId, params.item.model);
    } else if (method === "thread/tokenUsage/updated") {
      const { threadId, turnId = "", tokenUsage } = params;
      const used = usedSince(this.totals.get(threadId), tokenUsage);
      this.totals.set(threadId, tokenUsage.total);
      // A resumed thread replays the last report of an earlier turn, which only says where to count from.
      if (!this.turns.has(turnId) || !hasTokens(used)) return;
      this.host.usage(
        { model: this.models.get(threadId) ?? null, ...used, cost: null },
        Object.fromEntries(this.totals),
      );
    }
  }
}
