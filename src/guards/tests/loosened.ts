import { stemsOf } from "../code/tokens.ts";
import { type Claim, claimsOf } from "./claims.ts";
import type { Test } from "./suite.ts";
import { type MarkedAssertion, onlyIn } from "./weakened.ts";

const MOST_ASSERTIONS = 200;
/** Constants, and Go's `err`: to expect an error where there was none is a changed expectation. */
const NO_SUBJECT = /^(?:[-\d"[{]|(?:true|false|nil|null|none|undefined|err)$)/i;

/**
 * The assertions that now demand less of the same thing, or the opposite. An equality with another value demands as
 * much. `spoken` has the stems of the contract's words.
 */
export function loosenedAssertions(old: Test, now: Test, spoken: ReadonlySet<string>): MarkedAssertion[] {
  const added = onlyIn(now, old)
    .slice(0, MOST_ASSERTIONS)
    .flatMap((each) => claimsOf(now.suite.source, each));
  return onlyIn(old, now)
    .slice(0, MOST_ASSERTIONS)
    .filter((each) =>
      claimsOf(old.suite.source, each).some((claim) => isUnpinned(claim, added) || isReversed(claim, added, spoken)),
    );
}

function isUnpinned({ relation, operands }: Claim, added: readonly Claim[]): boolean {
  if (relation !== "equal") return false;
  return operands.some((subject) => {
    if (NO_SUBJECT.test(subject)) return false;
    const pins = (claim: Claim): boolean =>
      claim.relation === "equal" && claim.operands.some((operand) => operand.includes(subject));
    return added.some((claim) => claim.operands.includes(subject)) && !added.some(pins);
  });
}

function isReversed({ relation, operands }: Claim, added: readonly Claim[], spoken: ReadonlySet<string>): boolean {
  const same = added.filter((claim) => claim.operands.join("\0") === operands.join("\0"));
  if (same.length === 0 || same.some((claim) => claim.relation === relation || claim.relation === "equal"))
    return false;
  if (relation === "above" || relation === "below") return true;
  // "Hide the price" is a reason for a page to lack what it held.
  const texts = operands.filter((operand) => /^["/]/.test(operand));
  return relation === "holds" && !texts.flatMap(stemsOf).some((stem) => stem.length > 2 && spoken.has(stem));
}
