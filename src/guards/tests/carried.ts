import { groupBy } from "../../core/groups.ts";
import { outermost, type Span, spanAt } from "../code/span.ts";
import type { Token } from "../code/tokens.ts";
import { share, Tally } from "../tally.ts";
import type { Suite } from "./suite.ts";

export interface Piece extends Span {
  suite: Suite;
}

/** Whether the head has a token that is not accounted for by what stayed in place. */
export type Gain = (token: Token) => boolean;

/** `data` holds the words of the data files on each side, where a table may have moved. */
export function gainOf(
  before: readonly Suite[],
  after: readonly Suite[],
  gone: readonly Piece[],
  data: { parent: Tally; head: Tally },
): Gain {
  const holes = groupBy(gone, ({ suite }) => suite.path);
  const stayed = new Tally(textsOf(before, ({ path }) => holes.get(path) ?? []));
  const now = new Tally(textsOf(after, () => []));
  return ({ text }) => now.of(text) + data.head.of(text) > stayed.of(text) + data.parent.of(text);
}

/** Less the helpers that no changed file names, which is what a test becomes when it is renamed out of collection. */
function textsOf(suites: readonly Suite[], holesIn: (suite: Suite) => Span[]): string[] {
  const uses = new Tally(suites.flatMap(({ tokens }) => tokens.map(({ text }) => text)));
  return suites.flatMap((suite) => {
    const unused = suite.tests.filter(({ role, name }) => role === "helper" && uses.of(name) < 2);
    const holes = outermost([...unused, ...holesIn(suite)]);
    return suite.tokens.filter(({ start }) => !spanAt(holes, start)).map(({ text }) => text);
  });
}

/**
 * Whether what a test, an assertion or a row tried is still tried somewhere else: in a table, behind a helper, or in
 * another test. Its values must turn up again, and so must the functions that it called.
 */
export function isCarried(tokens: readonly Token[], hasValue: Gain, hasCall: Gain = hasValue): boolean {
  const distinct = [...new Map(tokens.map((token) => [token.text, token])).values()];
  const values = distinct.filter(({ kind }) => kind === "value");
  const calls = distinct.filter(({ kind }) => kind === "call");
  // Prose is mostly a failure's message, which a table words anew.
  const data = values.filter(({ text }) => !/ |%[a-z]/.test(text));
  if (values.length + calls.length === 0) return distinct.length > 0 && share(distinct, hasValue) >= 0.6;
  const valuesKept =
    data.length > 0 ? share(data, hasValue) >= 0.75 : calls.length > 0 || share(values, hasValue) >= 0.5;
  const prose = values.filter(({ text }) => text.includes(" ") && !/%[a-z]|\{/.test(text));
  return (
    valuesKept &&
    (data.length > 0 || share(prose, hasValue) >= 0.5) &&
    share(calls, values.length > 0 ? hasCall : hasValue) >= 0.6
  );
}
