import type { Source } from "../code/source.ts";
import { anyStartsIn, outermost, type Span, spanAt } from "../code/span.ts";
import { unquote } from "../code/tokens.ts";
import { isTestPath } from "../paths.ts";
import {
  type Declaration,
  type Dialect,
  EXPECTED_TO_FAIL,
  type Mark,
  type Named,
  type Outline,
  offMark,
  skipMark,
  truthOf,
} from "./dialect.ts";

interface Call extends Span {
  callee: string;
  /** Each `.word` after the callee, with what it was called on, as in `.skipIf(slow)`. */
  modifiers: Map<string, Span | undefined>;
  args: Span[];
}

const CALLEE = /(?<![\w$.])(?:Deno\.)?[A-Za-z_$][\w$]*(?=[.(])/g;
const TEST = /^(?:[xf]?(?:it|test|specify)|Deno\.test)$/;
const GROUP = /^[xf]?(?:describe|suite|context)$/;
const MODIFIER =
  /^(?:only|skip|todo|each|for|concurrent|sequential|serial|parallel|fails|failing|fixme|skipIf|runIf|if|describe|prop)$/;
const FUNCTION = /^(?:async\b|function\b|\w+ ?=>|\([^()]{0,200}\)[^=]{0,40}=>)/;
const DEFINITION = /\b(?:function\*? +([\w$]+) ?(?=[(<])|(?:const|let|var) +([\w$]+)(?::[^=\n;]{1,100})? ?=)/g;
const REACHES_RUNNER = /test|\bit\b|describe|suite|extend|require|import/i;

export const javascript: Dialect = {
  outline,
  collects: (path) => isTestPath(path) && !/(?:^|\/)(?:node_modules|\.[^/]+)\//.test(path),
  assertion:
    /(?<![\w$.])(?:(?:t\.|chai\.)?(?:assert|expect)(?!\.(?:assertions|hasAssertions|extend|fail)\b)\w{0,40}[.(<]|(?:(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]qual|ok|throws|rejects)\(|t\.(?:is|not|true|false|truthy|falsy|like|same|ok|match|regex|snapshot|\w{0,12}[eE]qual|\w{0,3}[tT]hrows\w{0,5})\()|\.should[.(]|\.expect\(/g,
  failure: /\bthrow\b|\b(?:assert|expect|t)\.fail\(|\bprocess\.exit(?:\([1-9]|Code = [1-9])/g,
  skip: /(?<![\w$.])(?:(?:t|this|ctx|context|test)\.(?:skip|todo|fixme)|skip|pending)\(/g,
  isFunction: ({ header }) => /=>$|\bfunction\b/.test(header),
};

function outline(source: Source): Outline {
  const definitions = definitionsOf(source);
  const calls = [...source.code.matchAll(CALLEE)].flatMap((match) => callAt(source, match) ?? []);
  const isGroup = (call: Call): boolean => GROUP.test(call.callee) || call.modifiers.has("describe");
  const known = calls.filter((call) => TEST.test(call.callee) && !isGroup(call));
  // Anything else that takes a title and a function is a project's own wrapper, or a group if it holds tests.
  const wrapped = calls.filter(
    (call) =>
      !TEST.test(call.callee) &&
      !isGroup(call) &&
      !/^(?:before|after|bench)/.test(call.callee) &&
      source.code[call.args[0]?.start ?? 0] === '"' &&
      call.args.some((arg) => FUNCTION.test(source.code.slice(arg.start, arg.start + 250))) &&
      /(?:^|[\n;{])\s*(?:await )?$/.test(source.before(call.start, 40)),
  );
  const leaves = outermost([...known, ...wrapped.filter((call) => !anyStartsIn(known, call))]);
  const local = new Map(
    definitions.filter(({ start }) => !spanAt(leaves, start)).map((definition) => [definition.name, definition]),
  );
  const aliasMarks = new Map<string, Mark[]>();
  const marks = [...calls.filter(isGroup), ...known, ...wrapped].flatMap((call) => {
    const inherited = aliasMarks.get(call.callee) ?? marksOfAlias(source, local.get(call.callee));
    aliasMarks.set(call.callee, inherited);
    return [...marksOf(source, call), ...inherited.map((mark) => ({ ...mark, start: call.start, end: call.end }))];
  });
  return { tests: leaves.map((call) => declarationOf(source, call)), definitions, marks };
}

function callAt(source: Source, { 0: callee, index: start }: RegExpExecArray): Call | undefined {
  const modifiers: Call["modifiers"] = new Map();
  let at = start + callee.length;
  for (let steps = 0; steps < 6; steps++) {
    const [, word] = /^\.(\w+)/.exec(source.code.slice(at, at + 20)) ?? [];
    if (!word) break;
    if (!MODIFIER.test(word)) return undefined;
    at += word.length + 1;
    const end = source.code[at] === '"' ? source.code.indexOf('"', at + 1) : source.partner(at);
    const takesArgument = end > at && /^(?:each|for|skipIf|runIf|if|prop)$/.test(word);
    modifiers.set(word, takesArgument ? { start: at + 1, end } : undefined);
    if (takesArgument) at = end + 1;
  }
  if (source.code[at] !== "(" || /function\*? $/.test(source.before(start, 10))) return undefined;
  const args = source.items(at);
  return args.length === 0 ? undefined : { callee, modifiers, args, start, end: source.partner(at) + 1 };
}

function declarationOf(source: Source, { start, end, args }: Call): Declaration {
  const title = args[0] ?? { start, end: start };
  const hasTitle = args.length > 1 || source.code[title.start] === '"';
  return {
    start,
    end,
    name: hasTitle ? unquote(source.plainOf(title).trim()) : "",
    body: hasTitle ? title.end : start,
  };
}

function marksOf(source: Source, call: Call): Mark[] {
  const marks = /^x(?:it|test|specify|describe|context|suite)$/.test(call.callee) ? skipMark(call, true) : [];
  for (const [word, argument] of call.modifiers) {
    const truth = argument && truthOf(source.keyOf(argument));
    if (/^(?:skip|todo|fixme)$/.test(word)) marks.push(...skipMark(call, true));
    if (word === "skipIf") marks.push(...skipMark(call, truth));
    if (word === "runIf" || word === "if") marks.push(...skipMark(call, truth === undefined ? truth : !truth));
    if (word.startsWith("fail")) marks.push(offMark(call, EXPECTED_TO_FAIL));
  }
  const options = call.args.filter(({ start }) => source.code[start] === "{").flatMap((arg) => source.items(arg.start));
  for (const option of options) {
    const [, key, value] = /^"?(skip|todo|ignore|fails|expectFailure)"?(?::(.*))?$/.exec(source.keyOf(option)) ?? [];
    if (key) marks.push(...skipMark(call, value === undefined ? undefined : truthOf(value.replace(/&&".*"$/, ""))));
  }
  return marks;
}

/** What `const maybe = slow ? test.skip : test` or `const test = () => {}` does to the tests that use it. */
function marksOfAlias(source: Source, definition: Named | undefined): Mark[] {
  if (!definition) return [];
  const value = source.plainOf(definition).replace(definition.name, "");
  if (!REACHES_RUNNER.test(value)) return [offMark(definition, "is given to a function that is not the test runner")];
  return /\.(?:skip|todo)\b|\bx(?:it|test|describe)\b/.test(value) ? skipMark(definition, undefined) : [];
}

function definitionsOf(source: Source): Named[] {
  return [...source.code.matchAll(DEFINITION)].map(({ 0: head, 1: declared, 2: assigned = "", index: start }) => ({
    name: declared ?? assigned,
    start,
    end: source.statementEnd(source.skipSpace(start + head.length)),
  }));
}
