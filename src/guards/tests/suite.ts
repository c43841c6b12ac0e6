import { Blocks } from "../code/blocks.ts";
import { Source } from "../code/source.ts";
import { anyStartsIn, firstFrom, outermost, type Span, spanAt, startingIn } from "../code/span.ts";
import { type Token, tokensOf } from "../code/tokens.ts";
import { hasTestName, inTestFolder, isTestPath, type Language, languageOf, nameOf } from "../paths.ts";
import { Tally } from "../tally.ts";
import { type Assertion, assertionsOf } from "./assertions.ts";
import { deadCode } from "./dead-code.ts";
import { type Declaration, type Dialect, type Mark, type Named, offMark, wholeOf } from "./dialect.ts";
import { go } from "./go.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import { type Row, repeats, rowsOf } from "./tables.ts";

export interface Marked {
  start: number;
  marks: Mark[];
}

export interface Test extends Declaration, Marked {
  suite: Suite;
  /** A `helper` is a function that asserts for tests. A `script` is a file that asserts with no runner. */
  role: "test" | "helper" | "script";
  /** Its text after the name. */
  key: string;
  assertions: (Assertion & Marked)[];
  tokens: Token[];
  /** Whether it may stand for several tests when it runs. */
  isTable: boolean;
}

/** The tests of one version of one file. */
export interface Suite {
  path: string;
  source: Source;
  isCollected: boolean;
  /** Where the test code is. */
  regions: Span[];
  tests: Test[];
  rows: Row[];
  /** The names of the functions and constants that its tests share. */
  defined: Set<string>;
  shared: Named[];
  /** Of the test code that can run. */
  tokens: Token[];
}

const DIALECTS: Record<Language, Dialect> = { javascript, python, go, rust };
export const NEVER_CALLED = "is in a function that is never called";
const MOST_MARKS = 2000;
const USES_RUNNER = /(?:from |require\()["'](?:node:test|vitest|@jest\/globals|bun:test|ava|mocha|tape)["']/;
const CALLED_BY_RUNNER = /^(?:set_?up|tear_?down|TestMain$|init$|main$|pytest_|Benchmark)/i;

export const isOff = ({ marks }: Marked): boolean => marks.some(({ always }) => always);

export function mayHoldTests(path: string, text: string): boolean {
  const language = languageOf(path);
  if (language === "go") return path.endsWith("_test.go");
  if (language === "rust") return inTestFolder(path) || /#!?\[(?:cfg\([^\n]{0,40}|[\w:]{0,40})test\b/.test(text);
  return language !== undefined && (isTestPath(path) || (language === "javascript" && USES_RUNNER.test(text)));
}

export function readSuite(path: string, text: string): Suite | undefined {
  const language = languageOf(path);
  if (!language || !mayHoldTests(path, text)) return undefined;
  const dialect = DIALECTS[language];
  const source = new Source(text, language);
  const blocks = new Blocks(source);
  const outline = dialect.outline(source, blocks);
  const regions = outline.regions && !isTestPath(path) ? outline.regions : [wholeOf(source)];
  const inRegion = ({ start }: { start: number }): boolean => spanAt(regions, start) !== undefined;
  const tokens = tokensOf(source).filter(inRegion);
  const definitions = outline.definitions.filter(inRegion);
  const shared = outermost(definitions.filter(({ start }) => !spanAt(outline.tests, start)));
  const parsed = { source, blocks, dialect, tokens };
  const assertions = assertionsOf(parsed, shared)
    .filter(inRegion)
    .map((assertion) => ({ ...assertion, marks: [] as Mark[] }));

  const suite: Suite = {
    path,
    source,
    isCollected: dialect.collects(path),
    regions,
    tests: [],
    rows: [],
    tokens,
    shared,
    defined: new Set(shared.map(({ name }) => name)),
  };
  const rows = rowsOf(source).filter(inRegion);
  const testOf = (declaration: Declaration, role: Test["role"]): Test => {
    const body = { start: declaration.body, end: declaration.end };
    const isTable = role === "test" && (!!spanAt(shared, body.start) || repeats(source, blocks, declaration));
    const own = { assertions: startingIn(assertions, declaration), tokens: startingIn(tokens, body), marks: [] };
    return { ...declaration, ...own, suite, role, key: source.keyOf(body), isTable };
  };

  // Support code throws for its own reasons, so `if … throw` alone does not make it a helper or a script.
  const checks = assertions.filter(
    ({ key }) => language !== "javascript" || hasTestName(path) || !key.startsWith("if("),
  );
  const helpers = shared.filter((each) => anyStartsIn(checks, each) && !anyStartsIn(outline.tests, each));
  suite.tests = [
    ...outline.tests.map((test) => testOf(test, "test")),
    ...helpers.map((helper) => testOf({ ...helper, body: helper.start }, "helper")),
  ].sort((a, b) => a.start - b.start);
  const loose = checks.filter(({ start, strength }) => strength !== "unseen" && !spanAt(suite.tests, start));
  if (outline.tests.length === 0 && loose.length > 0 && suite.isCollected) {
    const script = testOf({ ...wholeOf(source), name: nameOf(path), body: 0 }, "script");
    suite.tests.unshift({ ...script, assertions: loose });
  }

  // The files of a Go package share their helpers, and its compiler refuses an unused local.
  const unused = language === "go" ? [] : unusedMarks(source, tokens, definitions, outline.tests);
  const marks = [...outline.marks, ...deadCode({ ...parsed, assertions, tests: outline.tests }), ...unused];
  for (const mark of marks.slice(0, MOST_MARKS)) {
    for (const marked of [...startingIn(suite.tests, mark), ...startingIn(assertions, mark)]) {
      if (!marked.marks.some(({ label }) => label === mark.label)) marked.marks.push(mark);
    }
  }
  inheritSkips(suite.tests, shared, marks);

  const idle = outermost([
    ...marks.filter(({ always }) => always),
    ...assertions.filter((a) => a.strength === "trivial"),
  ]);
  const runs = ({ start }: { start: number }): boolean => !spanAt(idle, start);
  return Object.assign(suite, { tokens: tokens.filter(runs), rows: rows.filter(runs) });
}

/** A function that nothing names is dead, unless another file or the runner may call it. */
function unusedMarks(source: Source, tokens: readonly Token[], definitions: Named[], tests: Declaration[]): Mark[] {
  const uses = new Tally(tokens.filter(({ kind }) => kind !== "value").map(({ text }) => text));
  return definitions.flatMap((definition) => {
    const lead = source.code.slice(Math.max(0, definition.start - 20), definition.start + 60);
    const isCalledElsewhere = /\b(?:export|pub)\b|@/.test(lead) || CALLED_BY_RUNNER.test(definition.name);
    const isFunction = /^(?:function|def|async|func|fn)\b|=>|= ?function|\{|\[/.test(
      source.codeOf(definition).slice(0, 120),
    );
    const isUnused = tests.length > 0 && isFunction && !isCalledElsewhere && uses.of(definition.name) === 1;
    return isUnused ? [offMark(definition, NEVER_CALLED)] : [];
  });
}

/** A helper or fixture that skips does so for each test that names it. */
function inheritSkips(tests: readonly Test[], shared: readonly Named[], marks: readonly Mark[]): void {
  const skips = marks.filter(({ label }) => label.startsWith("is skipped")).sort((a, b) => a.start - b.start);
  const skipping = new Map<string, Mark>();
  for (const definition of shared) {
    const mark = skips[firstFrom(skips, definition.start + 1)];
    if (mark && mark.end === definition.end) skipping.set(definition.name, mark);
  }
  for (const test of tests) {
    const mark = test.tokens.map(({ kind, text }) => kind !== "value" && skipping.get(text)).find(Boolean);
    if (mark && test.role === "test") test.marks.push(mark);
  }
}
