import type { Source } from "../code/source.ts";
import type { Span } from "../code/span.ts";

export type Relation = "equal" | "unequal" | "above" | "below" | "holds" | "lacks";

/** What an assertion demands of two things, however its language and library spell that. */
export interface Claim {
  relation: Relation;
  operands: string[];
}

const LONGEST = 1000;
const OPPOSITE: Record<Relation, Relation> = {
  equal: "unequal",
  unequal: "equal",
  above: "below",
  below: "above",
  holds: "lacks",
  lacks: "holds",
};
/** By the end of a function's name, in lower case and with no "not". The first that fits counts. */
const NAMES: [RegExp, Relation][] = [
  [/(?:greater|above|least)\w{0,12}$/, "above"],
  [/(?:less|below|atmost)\w{0,12}$/, "below"],
  [/_ne$/, "unequal"],
  [/(?:equals?|equalvalues|_eq|eql|tobe|is|same|closeto|indelta|havelength)$/, "equal"],
  [/(?:contains?|includes?|match(?:es)?|regexp?|assertin|(?:starts|ends)_?with|has(?:pre|suf)fix)$/, "holds"],
];
const OPERATORS: [RegExp, Relation][] = [
  [/!==?| is not /, "unequal"],
  [/===?| is /, "equal"],
  [/ not in /, "lacks"],
  [/ in /, "holds"],
  [/(?<![=>-])>=?(?!>)/, "above"],
  [/(?<![<:])<=?(?![<-])/, "below"],
];
const OF_CONDITION = /(?:^|\.)(?:(?:debug_)?assert|ok|(?:assert)?(?:true|false))$/;

/** Nothing, for a form that is not known here. */
export function claimsOf(source: Source, span: Span): Claim[] {
  if (span.end - span.start > LONGEST) return [];
  const code = source.codeOf(span);
  const failsIf = /^(?:else +)?(?:if|elif)\b/.exec(code)?.[0];
  if (failsIf) return ofFailure(source, { start: span.start + failsIf.length, end: span.end });
  if (source.language !== "python" || !/^assert\b/.test(code)) return ofCall(source, span, false);
  const [condition = span] = split(source, { start: span.start + "assert".length, end: span.end }, /,/);
  return ofCondition(source, condition, false);
}

/** In Go's `if got := f(); got != 1`, the claim is about `f()`. */
function ofFailure(source: Source, span: Span): Claim[] {
  const [first = span, second] = split(source, span, /;/);
  const [name, value] = second ? source.keyOf(first).split(":=") : [];
  return ofCondition(source, second ?? first, true).map(({ relation, operands }) => ({
    relation,
    operands: operands.map((operand) => (operand === name && value ? value : operand)),
  }));
}

function ofCondition(source: Source, whole: Span, isNegated: boolean): Claim[] {
  const code = source.codeOf(whole);
  const start = source.skipSpace(whole.start);
  const span = { start, end: whole.start + code.trimEnd().length };
  if (span.end <= start) return [];
  if (source.code[start] === "(" && source.partner(start) === span.end - 1) {
    return ofCondition(source, { start: start + 1, end: span.end - 1 }, isNegated);
  }
  const parts = split(source, span, /&&|\|\|| and | or /);
  if (parts.length > 1) return parts.flatMap((part) => ofCondition(source, part, isNegated));
  if (/^not\b/.test(source.codeOf(span))) return ofCondition(source, { ...span, start: start + 3 }, !isNegated);
  for (const [operator, relation] of OPERATORS) {
    const sides = split(source, span, operator);
    if (sides.length > 1) return [claim(source, relation, sides, isNegated)];
  }
  if (source.code[start] === "!") return ofCondition(source, { ...span, start: start + 1 }, !isNegated);
  return ofCall(source, span, isNegated);
}

/** Both `equal(a, b)` and `expect(a).toBe(b)`. */
function ofCall(source: Source, { start, end }: Span, isNegated: boolean): Claim[] {
  const close = start + source.codeOf({ start, end }).trimEnd().length - 1;
  const open = source.partner(close);
  if (source.code[close] !== ")" || open >= close || open < start) return [];
  const callee = flattened(source, { start, end: open }).toLowerCase().replace(/[\s!]/g, "");
  const args = source.items(open).filter((arg, index) => index > 0 || source.keyOf(arg) !== "t");
  const [first] = args;
  if (first && OF_CONDITION.test(callee)) return ofCondition(source, first, isNegated !== callee.endsWith("false"));

  const isNot = /(?:^|\.|assert|is|does)not/.test(callee);
  const name = callee === "t.not" ? "is" : callee.replace("not", "");
  const relation = NAMES.find(([pattern]) => pattern.test(name))?.[1];
  if (!relation) return [];
  const receiver = { start, end: source.code.lastIndexOf(".", open) };
  const subject = callee.startsWith("expect(") ? source.items(source.code.indexOf("(", start))[0] : undefined;
  const operands = subject
    ? [subject, ...args]
    : args.length === 1 && receiver.end > start
      ? [receiver, ...args]
      : args;
  return [claim(source, relation, operands, isNegated !== isNot)];
}

function claim(source: Source, relation: Relation, operands: Span[], isNegated: boolean): Claim {
  return {
    relation: isNegated ? OPPOSITE[relation] : relation,
    operands: operands.slice(0, 2).map((operand) => source.keyOf(operand)),
  };
}

/** The code with the insides of its brackets blank. */
function flattened(source: Source, { start, end }: Span): string {
  let text = "";
  for (let at = start; at < end; at++) {
    const close = Math.min(source.partner(at), end);
    text += (source.code[at] ?? "").padEnd(close - at);
    at = Math.max(at, close - 1);
  }
  return text;
}

/** At the first separator outside brackets. */
function split(source: Source, span: Span, separator: RegExp): Span[] {
  const match = separator.exec(flattened(source, span));
  if (!match) return [span];
  const at = span.start + match.index;
  return [
    { start: span.start, end: at },
    { start: at + match[0].length, end: span.end },
  ];
}
