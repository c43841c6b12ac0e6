import { groupBy } from "../../core/groups.ts";
import { Blocks } from "../code/blocks.ts";
import { outermost, type Span, spanAt, startingIn } from "../code/span.ts";
import { conditionOf, type Named, truthOf } from "./dialect.ts";
import type { Suite, Test } from "./suite.ts";

export const NOT_CALLED = "is no longer called by its script";
/** Ways to run tests without naming them. */
const FINDS_ALL =
  /\b(?:pytest\.main|globals|locals|vars|dir|getmembers|eval)\(|\bObject\.\w{1,10}\((?:module\.)?exports/;
const FINDS_CLASSES = /\bunittest\.main\((?![^)]{0,200}exit ?= ?False)|TestRunner\(|\b\w{1,20}test\.main\(\)/;
const REGISTERS = /^@(?!pytest|unittest|mock|patch)/;
const IS_FUNCTION = /^(?:@|(?:async )?(?:def|function)\b|[^=\n]{1,100}= ?(?:async\b|function\b|\([^()]{0,200}\) ?=>))/;

/** What a file's own top level comes to call, which is all that runs when a check starts it with no test runner. */
export class SelfRun {
  private readonly known = new Map<Suite, (test: Test) => boolean>();

  /** A helper that takes arguments serves other tests, and may fall out of use. */
  dropped(old: Test, now: Test): boolean {
    const takesNothing = /^[^(]{0,120}\(\)/.test(now.suite.source.codeOf(now));
    const isTest = now.role === "helper" ? takesNothing : now.role === "test" && now.suite.source.language === "python";
    return isTest && this.calls(old) && !this.calls(now);
  }

  private calls(test: Test): boolean {
    const calls = this.known.get(test.suite) ?? callsOf(test.suite);
    this.known.set(test.suite, calls);
    return calls(test);
  }
}

function callsOf({ source, tokens, tests, shared }: Suite): (test: Test) => boolean {
  const blocks = new Blocks(source);
  const own: Named[] = source.language === "python" ? tests.filter(({ role }) => role === "test") : [];
  const functions = outermost([
    ...own,
    ...shared.filter((each) => IS_FUNCTION.test(source.codeOf(each).slice(0, 400))),
  ]);
  const byName = groupBy(functions, ({ name }) => name);
  const dead = outermost(blocks.all.filter((block) => truthOf(conditionOf(source, block) ?? "unknown") === false));
  const gaps = [...functions, { start: source.code.length }].map(
    ({ start }, index): Span => ({ start: functions[index - 1]?.end ?? 0, end: start }),
  );
  // A set goes on to what is added while it is walked.
  const reached = new Set<Span>([...gaps, ...functions.filter((each) => REGISTERS.test(source.codeOf(each)))]);
  for (const span of reached) {
    for (const { start, text } of startingIn(tokens, span)) {
      if (spanAt(dead, start)) continue;
      for (const named of byName.get(text) ?? []) reached.add(named);
      byName.delete(text);
    }
  }
  const code = [...reached].map((span) => source.codeOf(span)).join("\n");
  const importsMain = /^from unittest import [\w, ]{0,200}\bmain\b/m.test(code) && /\bmain\(\)/.test(code);
  const [findsAll, findsClasses] = [FINDS_ALL.test(code), importsMain || FINDS_CLASSES.test(code)];
  return ({ start, body }) => {
    const owner = spanAt(functions, start);
    const isMethod = blocks.around(body).some(({ header }) => header.startsWith("class "));
    return findsAll || (findsClasses && isMethod) || !owner || reached.has(owner);
  };
}
