import type { Counted, Tokens, UsageDelta } from "../../core/usage.ts";
import { beyond, hasTokens, NO_TOKENS, plus } from "../tokens.ts";

export interface Amount extends Tokens {
  cost: number;
}

/** By model. */
export type Ledger = ReadonlyMap<string, Amount>;

const NOTHING: Amount = { ...NO_TOKENS, cost: 0 };
/** Sums of prices differ in their last digits with the order of adding. */
const COST_NOISE = 1e-9;

export function entered(ledger: Ledger, deltas: readonly UsageDelta[]): Ledger {
  const next = new Map(ledger);
  for (const delta of deltas) {
    // Totals name a model with its context option, as in "name[1m]", and replies name it without.
    const model = (delta.model ?? "").replace(/\[\w+\]$/, "");
    const before = next.get(model) ?? NOTHING;
    next.set(model, { ...plus(before, delta), cost: before.cost + (delta.cost ?? 0) });
  }
  return next;
}

/**
 * What Claude Code's totals hold beyond what is known: all cost, and the tokens of subagents and side requests.
 * It is not `exact` when they hold less than is known.
 */
export function unreported(totals: Ledger, known: Ledger): { deltas: UsageDelta[]; exact: boolean } {
  // A gateway may answer under another name than the totals use. Those tokens must not count again under that one.
  let unmatched = [...known].reduce(
    (sum, [model, had]) => plus(sum, beyond(had, totals.get(model) ?? NOTHING)),
    NO_TOKENS,
  );
  const deltas: UsageDelta[] = [];
  for (const [model, total] of totals) {
    const had = known.get(model) ?? NOTHING;
    const gained = beyond(total, had);
    const tokens = beyond(gained, unmatched);
    unmatched = beyond(unmatched, gained);
    const cost = Math.max(0, total.cost - had.cost);
    if (hasTokens(tokens) || cost > COST_NOISE) deltas.push({ model, ...tokens, cost });
  }
  return { deltas, exact: !hasTokens(unmatched) };
}

/** Turns one process's replies and cumulative totals into deltas. */
export class Meter {
  private reply: (Tokens & { model: string | null }) | undefined;
  private awaited = false;
  private whole = true;

  /** `known` is what the totals held when the process began. Without it, they say nothing about this turn. */
  constructor(private known: Ledger | undefined) {}

  get counted(): Counted {
    const counted = this.whole && this.known !== undefined && !this.reply;
    return { tokens: counted, cost: counted };
  }

  /** The provider may be charging for a request of which nothing more will be heard. */
  doubt(): void {
    this.whole = false;
  }

  requested(): void {
    this.awaited = true;
  }

  /** An interrupt has ended whatever request was under way. */
  aborted(): void {
    if (this.awaited) this.doubt();
  }

  replyBegan(model: string | null, tokens: Tokens): void {
    if (this.reply) this.doubt();
    this.reply = { ...tokens, model };
  }

  /** Content that no stream began was asked for again, whole, after its stream broke. */
  contentCame(): void {
    if (this.awaited && !this.reply) this.doubt();
  }

  /** The end of a reply repeats or corrects the counts that its start gave. */
  replyEnded(final: (begun: Tokens) => Tokens): UsageDelta[] {
    if (!this.reply) return [];
    const deltas = [{ model: this.reply.model, ...final(this.reply), cost: null }];
    this.reply = undefined;
    this.awaited = false;
    this.known &&= entered(this.known, deltas);
    return deltas;
  }

  totalled(totals: Ledger): UsageDelta[] {
    if (!this.known) return [];
    const { deltas, exact } = unreported(totals, this.known);
    if (!exact) this.doubt();
    this.known = entered(this.known, deltas);
    return deltas;
  }
}
