import type { Block } from "../code/blocks.ts";
import { anyStartsIn, firstFrom, type Span, spanAt, startingIn } from "../code/span.ts";
import type { Assertion, Parsed } from "./assertions.ts";
import { conditionOf, type Mark, type Named, offMark, skipMark, truthOf, wholeOf } from "./dialect.ts";

const UNDER_CONDITION = "is checked only under a condition";
const SWALLOWED = "has its failure caught and dropped";
const EXIT = /\b(?:return(?: (?:undefined|None|nil|Ok\(\(\)\)|done\(\)))?(?=[ \t]{0,80}(?:[;}\n]|$))|continue\b)/g;
const CATCHES_FAILURE = /^(?:catch\b|except\*?$|except\b.*\b(?:AssertionError|Exception|BaseException)\b)/;
const RUNS_FOR_ALL = /\bdef (?:setUp|setup|asyncSetUp)|^func (?:TestMain|init)\b/;

interface Facts extends Parsed {
  assertions: readonly Assertion[];
  tests: readonly Named[];
}

/** The stretches of a file whose assertions cannot fail a test, or can only sometimes. */
export function deadCode(facts: Facts): Mark[] {
  const ofBlocks = facts.blocks.all.flatMap((block) =>
    [branch, swallowed, partLoop].flatMap((find) => find(facts, block)),
  );
  return [...ofBlocks, ...earlyExits(facts), ...skipCalls(facts), ...droppedResults(facts)];
}

function branch({ source, blocks, assertions, tests }: Facts, block: Block): Mark[] {
  const condition = conditionOf(source, block);
  if (condition === undefined || !(anyStartsIn(assertions, block) || anyStartsIn(tests, block))) return [];
  const { start, end } = block;
  if (truthOf(condition) === false) return [offMark(block, "is in a branch that is never taken")];
  const other = blocks.next(block);
  const isOneOfTwo =
    /^(?:el|while)/.test(block.header) || (other?.header.startsWith("el") && anyStartsIn(assertions, other));
  const isEverywhere =
    truthOf(condition) || truthOf(condition.replace("!=", "==")) === false || /__name__/.test(condition);
  return isOneOfTwo || isEverywhere ? [] : [{ start, end, label: UNDER_CONDITION, always: false }];
}

function partLoop(_facts: Facts, { header, start, end }: Block): Mark[] {
  const takesPart = /^for\b.*(?:\[[\w -]*(?::|\.\.)[\w -]*\]|\.(?:slice|filter|take|skip)\()/.test(header);
  return takesPart ? [{ start, end, label: "goes through only some of its cases", always: false }] : [];
}

function swallowed({ source, blocks, assertions }: Facts, block: Block): Mark[] {
  if (/^with\b.*\b(?:suppress\(.*(?:AssertionError|Exception)|[rR]aises\(AssertionError)/.test(block.header)) {
    return [offMark(block, SWALLOWED)];
  }
  if (!/^try$/.test(block.header)) return [];
  let handler = blocks.next(block);
  while (handler?.header.startsWith("except") && !CATCHES_FAILURE.test(handler.header)) handler = blocks.next(handler);
  if (!handler || !CATCHES_FAILURE.test(handler.header) || anyStartsIn(assertions, handler)) return [];
  const passesOn = /\b(?:throw|raise|fail|reject|done\(\w|exit(?:Code|\([1-9]))|\.(?:push|append)\(|\+\+|\+=/;
  return passesOn.test(source.codeOf(handler)) ? [] : [offMark(block, SWALLOWED)];
}

/** The function around `offset`, and the branches between the two. */
function placeOf({ source, blocks, dialect }: Facts, offset: number): { owner?: Block; branches: Block[] } {
  const around = blocks.around(offset);
  const depth = around.findIndex(dialect.isFunction);
  const inner = depth < 0 ? around : around.slice(0, depth);
  const isBranch = (block: Block): boolean =>
    conditionOf(source, block) !== undefined || /^(?:else|catch|except|switch|select|match)\b/.test(block.header);
  return { owner: around[depth], branches: inner.filter(isBranch) };
}

function truthUnder({ source }: Facts, branches: readonly Block[]): boolean | undefined {
  const truths = branches.map((block) => truthOf(conditionOf(source, block) ?? "unknown"));
  return truths.includes(false) ? false : truths.includes(undefined) ? undefined : true;
}

function earlyExits(facts: Facts): Mark[] {
  const { source, blocks, assertions } = facts;
  return [...source.code.matchAll(EXIT)].flatMap(({ 0: word, index: start }) => {
    const { owner, branches } = placeOf(facts, start);
    const left =
      word === "continue" ? blocks.around(start).find(({ header }) => /^(?:for|while)\b/.test(header)) : owner;
    const truth = truthUnder(facts, branches);
    if (!left || truth === false || (branches[0] && followsAssertion(facts, branches[0]))) return [];
    const span = { start, end: left.end };
    if (!anyStartsIn(assertions, span) && !anyStartsIn(facts.tests, span)) return [];
    return { ...span, always: truth === true, label: truth ? "returns early" : "returns early under a condition" };
  });
}

/** A branch that has asserted, or that only narrows a type after an assertion, may leave. */
function followsAssertion({ assertions, tokens }: Facts, branch: Block): boolean {
  if (anyStartsIn(assertions, { start: branch.headerStart, end: branch.end })) return true;
  const previous = assertions[firstFrom(assertions, branch.headerStart) - 1];
  if (!previous || branch.headerStart - previous.start > 300) return false;
  const names = startingIn(tokens, { start: branch.headerStart, end: branch.start });
  return names.length > 0 && names.every(({ text }) => previous.key.includes(text));
}

function skipCalls(facts: Facts): Mark[] {
  const { source, dialect, tests } = facts;
  const starts = new Set(tests.map(({ start }) => start));
  return [...(dialect.skip ? source.code.matchAll(dialect.skip) : [])].flatMap(({ 0: call, index: start }) => {
    const test = spanAt(tests, start);
    // `skip(items, 2)` is the product's own function, and `rows.Skip(2)` its method.
    const isProduct = /^\w+\($/.test(call) ? !/^\w+\((?:"|\))/.test(source.code.slice(start, start + 12)) : false;
    const isOfTest = source.language !== "go" || /\b(?:t|tb|tt|f|b|T\(\))$/.test(source.before(start, 6));
    if (starts.has(start) || isProduct || !isOfTest || spanAt(facts.assertions, start)) return [];
    const { owner, branches } = placeOf(facts, start);
    const truth = call.includes("importorskip") ? undefined : truthUnder(facts, branches);
    if (!owner) return skipMark(wholeOf(source), truth);
    const lead = source.before(owner.headerStart, 60);
    const isHook = RUNS_FOR_ALL.test(owner.header) || /autouse ?= ?True|\bbefore\w{0,4}\($/.test(lead);
    if (isHook && !test) return skipMark(owner.parent ?? wholeOf(source), truth);
    // node:test goes on after a skip and drops the result, so the whole function counts.
    const isTestsOwn = test && !(owner.parent && spanAt(tests, owner.parent.start) === test);
    return skipMark(isTestsOwn ? test : owner, truth);
  });
}

/** Calls that take an assertion's failure and do nothing with it. */
function droppedResults({ source, blocks, assertions }: Facts): Mark[] {
  const marks: Mark[] = [];
  const argumentsAt = (open: number): Span => ({ start: open, end: source.partner(open) });
  for (const { 0: call, index } of source.code.matchAll(
    /(?:\blet _\w{0,20} = |[;{}]\s{0,80})[\w:]{0,20}catch_unwind\(/g,
  )) {
    const span = argumentsAt(index + call.length - 1);
    if (!/^\)\s*\.(?:unwrap|expect)/.test(source.code.slice(span.end, span.end + 40)))
      marks.push(offMark(span, SWALLOWED));
  }
  for (const { index } of source.code.matchAll(
    /\.catch\((?:\(\w{0,20}\)|\w{1,20}) ?=> ?(?:\{\s{0,80}\}|null|undefined)\)/g,
  )) {
    const close = index - (source.before(index, 40).length - source.before(index, 40).trimEnd().length) - 1;
    const span = spanAt(assertions, index) ?? { start: source.partner(close), end: index };
    marks.push(offMark(span, SWALLOWED));
  }
  for (const { index: start } of source.code.matchAll(/\bdefer func\(\) \{\s{0,40}(?:_ = )?recover\(\)\s{0,40}\}/g)) {
    marks.push({ start, end: blocks.around(start)[0]?.end ?? start, label: SWALLOWED, always: false });
  }
  return marks;
}
