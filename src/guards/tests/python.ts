import type { Block, Blocks } from "../code/blocks.ts";
import type { Source } from "../code/source.ts";
import { outermost, type Span } from "../code/span.ts";
import { nameOf } from "../paths.ts";
import {
  byItemBelow,
  type Declaration,
  type Dialect,
  EXPECTED_TO_FAIL,
  type Mark,
  type Named,
  type Outline,
  offMark,
  skipMark,
  truthOf,
  wholeOf,
} from "./dialect.ts";

const HEADER = /^(?:async +)?(def|class) +([\p{L}\p{N}_]+)/u;
const SKIPPER = /\b(skipif|skipIf|skipUnless|skip\w{0,40}|xfail|expectedFailure)\b(\()?/g;
const ASSIGNMENT = /^[ \t]{0,40}(\w+)(?::[^=\n]{1,100})? ?=(?!=)/gm;
const NOT_COLLECTED = "is no longer collected";

export const python: Dialect = {
  outline,
  collects: (path) =>
    /^test.*\.py$|_test\.py$/.test(nameOf(path)) && !/(?:^|\/)(?:\.[^/]+|build|dist|venv|node_modules)\//.test(path),
  assertion: /(?<![\w.])assert\b|\.assert\w{0,40}\(|\b(?:pytest\.)?(?:raises|warns)\(/g,
  failure: /\b(?:self|pytest)\.fail\(|\braise AssertionError\b|\bsys\.exit\([1-9"]/g,
  skip: /\bpytest\.(?:skip|xfail|importorskip)\(|\.skipTest\(|\braise (?:unittest\.)?SkipTest\b|(?<![\w.@])(?:skip|xfail)\(/g,
  isFunction: ({ header }) => /^(?:async +)?def\b/.test(header),
};

function outline(source: Source, blocks: Blocks): Outline {
  const decorators = decoratorsOf(source);
  const tests: Declaration[] = [];
  const definitions: Named[] = [];
  const marks: Mark[] = [];
  const aliases = new Map<string, Span>();
  const bases = new Set(blocks.all.flatMap(({ header }) => /^class \w+\((.*)/s.exec(header)?.[1]?.match(/\w+/g) ?? []));

  for (const { 0: head, 1: name = "", index: start } of source.code.matchAll(ASSIGNMENT)) {
    const value = { start: start + head.length, end: source.statementEnd(start + head.length) };
    const owner = blocks.around(value.start).find(({ header }) => HEADER.test(header));
    if (owner && python.isFunction(owner)) continue;
    const reach = owner ?? wholeOf(source);
    if (name === "pytestmark") marks.push(...marksIn(source, value, reach));
    else if (name === "__test__" && truthOf(source.keyOf(value)) === false) marks.push(offMark(reach, NOT_COLLECTED));
    else if (!owner) definitions.push({ name, start, end: value.end });
    aliases.set(name, { start: value.start, end: Math.min(value.end, value.start + 400) });
  }

  for (const { 0: head, index: start } of source.code.matchAll(/\bpytest\.param\(/g)) {
    const row = { start, end: source.partner(start + head.length - 1) };
    marks.push(...marksIn(source, row, row));
  }

  const latest = new Map<string, Span>();
  for (const block of blocks.all) {
    const [head, keyword, name] = HEADER.exec(block.header) ?? [];
    if (!head || !name) continue;
    const own = decorators.get(block.headerStart) ?? [];
    const span = { start: own[0]?.start ?? block.headerStart, end: block.end };
    for (const decorator of own) {
      const alias = aliases.get(source.codeOf(decorator).slice(1).trim());
      marks.push(...marksIn(source, alias ?? decorator, span));
    }
    const isFixture = own.some((decorator) => /^@[\w.]*fixture\b/.test(source.codeOf(decorator)));
    const isTest = keyword === "def" && name.startsWith("test") && !isFixture;
    if (isTest) tests.push({ ...span, name, body: block.headerStart + head.length });
    else if (keyword === "def") definitions.push({ ...span, name });
    if (keyword === "class" && !isCollected(block, name, bases)) marks.push(offMark(span, NOT_COLLECTED));
    if (keyword === "def" && name === "__init__" && /^class Test\w*$/.test(block.parent?.header ?? "")) {
      marks.push(offMark(block.parent ?? span, NOT_COLLECTED));
    }
    if (isTest && block.parent && python.isFunction(block.parent)) marks.push(offMark(span, NOT_COLLECTED));
    const place = `${block.parent?.start} ${name}`;
    const hidden = latest.get(place);
    if (hidden && /^test/i.test(name)) marks.push(offMark(hidden, "is hidden by a later one of the same name"));
    latest.set(place, span);
  }
  return { tests: outermost(tests), definitions, marks };
}

/** A class with a base may be a `TestCase`, and one that is a base lends its tests to others. */
function isCollected({ header, parent }: Block, name: string, bases: ReadonlySet<string>): boolean {
  const isLocal = parent !== undefined && python.isFunction(parent);
  return isLocal || name.startsWith("Test") || bases.has(name) || /\((?!object\)|\))/.test(header);
}

/** By the offset of the `def` or `class` that they stand above. */
function decoratorsOf(source: Source): Map<number, Span[]> {
  const decorators = [...source.code.matchAll(/^[ \t]{0,80}@/gm)].map(({ 0: head, index }) => {
    const start = index + head.length - 1;
    return { start, end: source.statementEnd(start) };
  });
  return byItemBelow(source, decorators);
}

function marksIn(source: Source, expression: Span, reach: Span): Mark[] {
  const code = source.codeOf(expression);
  return [...code.matchAll(SKIPPER)].flatMap(({ 0: head, 1: word = "", 2: bracket, index }) => {
    const before = code.slice(Math.max(0, index - 5), index);
    if (!/(?:mark\.|test\.|@)$/.test(before)) return [];
    // Inside `parametrize`, it is about one row.
    if (/^@[\w.]*parametrize/.test(code)) return [];
    const [first] = bracket ? source.items(expression.start + index + head.length - 1) : [];
    const truth = first && truthOf(source.keyOf(first));
    if (word === "xfail" || word === "expectedFailure")
      return truth === false ? [] : [offMark(reach, EXPECTED_TO_FAIL)];
    if (word === "skipUnless") return skipMark(reach, truth === undefined ? truth : !truth);
    return skipMark(reach, word === "skip" ? true : truth);
  });
}
