import { startingIn } from "../code/span.ts";
import { without } from "../tally.ts";
import type { Mark } from "./dialect.ts";
import { isOff, type Test } from "./suite.ts";

export type MarkedAssertion = Test["assertions"][number];

export const liveAssertions = ({ assertions }: Test): MarkedAssertion[] =>
  assertions.filter((each) => each.strength !== "trivial" && !isOff(each));

/** The assertions that can fail in one version of a test, and are not in the other. */
export const onlyIn = (test: Test, other: Test): MarkedAssertion[] =>
  without(liveAssertions(test), liveAssertions(other), ({ key }) => key);

/** A new mark counts if it covers the whole test, or something that the test already checked. */
export function newMark(before: Test, after: Test): Mark | undefined {
  const known = new Set([before, ...before.assertions].flatMap(({ marks }) => marks.map(({ label }) => label)));
  const old = new Set(liveAssertions(before).map(({ key }) => key));
  const isNew = ({ label }: Mark): boolean => !known.has(label);
  const coversAll = after.assertions.every(({ marks }) => marks.some(isNew));
  const covered = after.assertions.filter(({ key }) => coversAll || old.has(key));
  return [after, ...covered].flatMap(({ marks }) => marks).find(isNew);
}

/** Whether a test that tried the product now only looks at values of its own, or at nothing. */
export function isHollow(before: Test, after: Test): boolean {
  const calls = ({ tokens }: Test): boolean => tokens.some(({ kind }) => kind === "call" || kind === "member");
  if (!calls(before) || calls(after)) return false;
  const code = after.suite.source.codeOf(after);
  const assigned = new Set([...code.matchAll(/\b(\w{1,80}) ?:?=(?![=>])/g)].map(([, name]) => name));
  return liveAssertions(after)
    .flatMap((assertion) => startingIn(after.tokens, assertion))
    .every(({ kind, text }) => kind === "value" || assigned.has(text));
}

/** Whether `now` is `old` with a way out added: `|| lenient` in an assertion, or `&& strict` in an `if` that fails. */
export function isDiluted(old: MarkedAssertion, now: MarkedAssertion): boolean {
  const isIf = old.key.startsWith("if");
  const condition = old.key.replace(/^if(?:[^;]*:=[^!=]*\))?|^assert(?:\.ok|!)?\(?|\)$/g, "");
  const joins = isIf ? ["&&"] : ["||", "or"];
  const isJoined = (join: string): boolean =>
    now.key.includes(condition + join) || (join !== "or" && now.key.includes(join + condition));
  return condition.length > 2 && joins.some(isJoined);
}

/** Go checks an error for as long as there is one. Only dropping it with `_` weakens a test. */
export function isSpentErrorCheck({ key }: MarkedAssertion, old: Test, now: Test): boolean {
  const discards = (test: Test): number => test.key.match(/\b_:?=/g)?.length ?? 0;
  return /^iferr!=nil$|\.NoError\(t,err\)$/.test(key) && discards(now) <= discards(old);
}
