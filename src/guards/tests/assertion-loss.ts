import { startingIn } from "../code/span.ts";
import type { Token } from "../code/tokens.ts";
import { type Gain, isCarried } from "./carried.ts";
import { loosenedAssertions } from "./loosened.ts";
import type { Test } from "./suite.ts";
import { isDiluted, isHollow, isSpentErrorCheck, liveAssertions, type MarkedAssertion, onlyIn } from "./weakened.ts";

export interface Whereabouts {
  gained: Gain;
  /** Whether a new test, assertion or row holds the token. */
  isFresh: Gain;
  isAsked(tokens: Token[]): boolean;
  mayLoosen(tokens: Token[]): boolean;
  /** The stems of the contract's words. */
  spoken: ReadonlySet<string>;
}

/** What a test no longer asserts, in words that complete "the test …". An assertion that only changed is no loss. */
export function assertionLoss(old: Test, now: Test, whereabouts: Whereabouts): string | undefined {
  const { gained, isFresh, isAsked, mayLoosen, spoken } = whereabouts;
  if (isHollow(old, now) || (liveAssertions(old).length > 0 && liveAssertions(now).length === 0)) {
    return "no longer checks anything";
  }
  const added = onlyIn(now, old);
  // A helper may stand for any number of assertions.
  if (added.some(({ strength }) => strength === "helper" || strength === "unseen")) return undefined;
  const lost = onlyIn(old, now).filter((each) => each.strength !== "unseen" && !isSpentErrorCheck(each, old, now));
  const exact = added.filter(({ strength }) => strength === "exact").length;
  const missing = lost.filter((assertion) => {
    const tokens = startingIn(old.tokens, assertion);
    const isKept = exact > 0 ? isCarried(tokens, gained, () => true) : added.length === 0 && isCarried(tokens, isFresh);
    return !isKept && !isAsked(tokens);
  });
  const strong = missing.filter(({ strength }) => strength !== "weak");
  const diluted = lost.slice(0, 50).filter((each) => added.slice(0, 50).some((other) => isDiluted(each, other)));
  const [first] = strong.length > exact ? strong : missing.length > added.length ? missing : diluted;
  const where = ({ start }: MarkedAssertion): string => `(line ${old.suite.source.lineAt(start)} on the parent)`;
  if (first) return `lost an assertion, or has a weaker one in its place ${where(first)}`;
  const loosened = loosenedAssertions(old, now, spoken).find((each) => !mayLoosen(startingIn(old.tokens, each)));
  return loosened && `has an assertion inverted or loosened ${where(loosened)}`;
}
