import * as z from "zod/mini";
import type { Tokens } from "../../core/usage.ts";
import type { TurnHost } from "../driver.ts";
import { storedTokens } from "../lenient.ts";
import { beyond, hasTokens, NO_TOKENS } from "../tokens.ts";
import type { Update, Usage } from "./messages.ts";

/** The totals that the agent last gave for the session. */
const counters = z.object({ cost: z.number(), tokens: storedTokens });

/** Agents differ on whether the input includes the cache, and the output the thoughts. Their total tells. */
function tokensOf(usage: Usage): Tokens {
  const { inputTokens: input = 0, outputTokens: output = 0, thoughtTokens: thought = 0 } = usage;
  const { cachedReadTokens: cacheRead = 0, cachedWriteTokens: cacheWrite = 0 } = usage;
  const parts = input + output + cacheRead + cacheWrite;
  const rest = (usage.totalTokens ?? parts) - parts;
  if (rest < 0) return { input: Math.max(0, input - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
  return { input, cacheRead, cacheWrite, output: output + Math.min(thought, rest) };
}

/**
 * Reports what an agent tells of its usage. That is a lower bound, so no turn is `counted`: ACP gives no way to know
 * whether it covers every request, and OpenCode's covers only the last.
 */
export class Meter {
  private last: z.infer<typeof counters>;

  /** Unless `fresh`, tokens may be the session's totals, and only their growth is sure to be new. */
  constructor(
    private readonly host: TurnHost,
    private readonly model: string | null,
    private readonly fresh: boolean,
    stored: unknown,
  ) {
    this.last = counters.safeParse(stored).data ?? { cost: 0, tokens: NO_TOKENS };
  }

  /** The tokens in a `usage_update` are the context's fill, and not spend. Its cost is the session's total. */
  update(update: Update): void {
    if (update.sessionUpdate !== "usage_update" || update.cost?.currency !== "USD") return;
    const { amount } = update.cost;
    // Zero is also what an agent says of a model whose price it does not know.
    if (amount <= 0 || amount === this.last.cost) return;
    const cost = Math.max(0, amount - this.last.cost);
    this.last = { ...this.last, cost: amount };
    this.host.usage({ ...NO_TOKENS, model: this.model, cost }, this.last);
  }

  answered(usage: Usage): void {
    const tokens = tokensOf(usage);
    // A cancelled prompt is answered with zeros, which say nothing.
    if (!hasTokens(tokens)) return;
    const delta = this.fresh ? tokens : beyond(tokens, this.last.tokens);
    this.last = { ...this.last, tokens };
    this.host.usage({ ...delta, model: this.model, cost: null }, this.last);
  }
}
