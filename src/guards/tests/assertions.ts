import type { Blocks } from "../code/blocks.ts";
import type { Source } from "../code/source.ts";
import { anyStartsIn, outermost, type Span, spanAt, startingIn } from "../code/span.ts";
import type { Token } from "../code/tokens.ts";
import type { Dialect, Named } from "./dialect.ts";

/**
 * - `exact`: compares with something.
 * - `weak`: asks only that something is there.
 * - `trivial`: cannot fail.
 * - `helper`: calls a function that asserts.
 * - `unseen`: calls a test helper of another file, which may.
 */
export type Strength = "exact" | "weak" | "trivial" | "helper" | "unseen";

export interface Assertion extends Span {
  key: string;
  strength: Strength;
}

export interface Parsed {
  source: Source;
  blocks: Blocks;
  dialect: Dialect;
  tokens: readonly Token[];
}

const WEAK =
  /\.(?:toBeDefined|toBeTruthy)\(\)$|\.not\.toBe(?:Null|Undefined)\(\)$|expect\.anything\(\)\)$|!==?(?:undefined|null)\)$|\(typeof|isnotNone$|^\.assertIs(?:NotNone|Instance)\(|^assert(?:isinstance|callable)\(|\.is_(?:ok|some)\(\)\)$|\.NotNil\(|^assert(?:\.ok)?\(?\w+\)?$/;
const CANNOT_FAIL = /(?:\|\| ?(?:true|1)|\bor (?:True|1))\s*(?:[,)]|$)|^assert\S{0,4} ?(?:true ?\|\||True or\b)/;
const SAME_SIDES =
  /^(?:[\w.]+!?\((.+),\1\)|expect\((.+)\)\.to(?:Be|Equal|StrictEqual)\(\2\)|assert(?:\.ok|!)?\(?(.+)={2,3}\3\)?|if(.+)!=\4)$/;
const ASSERTING_NAME = /^_?(?:check|verify|expect|ensure|should|must|require)(?:[A-Z_]|$)/;
const HELPER_IMPORT =
  /^(?:import \{?([^"';]{1,400}?)\}? from ["'][^"'\n]{0,200}(?:helper|support|util|common|shared|harness|assert)|from [\w.]{0,200}(?:helper|support|util|common|shared|conftest|assert)[\w.]{0,200} import \(?([\w, ]{1,400})|const \{([^}]{1,400})\} = require\(["'][^"'\n]{0,200}(?:helper|support|util))/gm;

/** The statements that can fail a test, in order. */
export function assertionsOf(parsed: Parsed, definitions: readonly Named[]): Assertion[] {
  const direct = outermost([...plainAssertions(parsed), ...failures(parsed)]);
  let all = direct;
  // A helper may assert through another helper.
  for (let depth = 0; depth < 3; depth++) {
    const real = all.filter(({ strength }) => strength !== "trivial" && strength !== "unseen");
    const asserting = new Set(definitions.filter((each) => anyStartsIn(real, each)).map(({ name }) => name));
    const calls = helperCalls(parsed, definitions, asserting).filter(({ start }) => !spanAt(direct, start));
    const own = direct.map((each): Assertion => {
      const callee = /^\.?(\w+)\(/.exec(each.key)?.[1] ?? "";
      return asserting.has(callee) ? { ...each, strength: "helper" } : each;
    });
    all = [...own, ...calls].sort((a, b) => a.start - b.start);
  }
  return all;
}

function plainAssertions(parsed: Parsed): Assertion[] {
  const { source, dialect } = parsed;
  const found: Assertion[] = [];
  for (const { 0: head, index } of source.code.matchAll(dialect.assertion)) {
    if (index < (found.at(-1)?.end ?? 0) || /\b(?:function|def|func|import) $/.test(source.before(index, 10))) continue;
    // In `total.should.equal(3)` and `mock.assert_called()`, the subject comes first.
    const subject = head.startsWith(".")
      ? source
          .before(index, 200)
          .split(/[\n;{]/)
          .at(-1)
          ?.trimStart()
      : "";
    const start = subject && subject !== "self" ? index - subject.length : index;
    found.push(assertionAt(parsed, { start, end: source.statementEnd(index) }));
  }
  return found;
}

function failures(parsed: Parsed): Assertion[] {
  const { source, blocks, dialect } = parsed;
  return [...source.code.matchAll(dialect.failure)].flatMap(({ index }) => {
    const [block] = blocks.around(index);
    if (block && /^(?:else +)?(?:if|elif)\b/.test(block.header)) {
      return assertionAt(parsed, { start: block.headerStart, end: block.start });
    }
    // A bare `throw` or `panic` is mostly a stub's behaviour.
    if (/^(?:throw|panic\()/.test(source.code.slice(index, index + 6))) return [];
    const span = { start: index, end: source.statementEnd(index) };
    return { ...span, key: source.keyOf(span), strength: "exact" };
  });
}

function assertionAt({ source, tokens }: Parsed, span: Span): Assertion {
  const key = source.keyOf(span);
  const code = source.codeOf(span);
  const isOfConstants = startingIn(tokens, span).every(({ kind }) => kind === "value") && !/raises|throws/i.test(key);
  const comparesCalls = /\w\(.*\w\(.*\w\(/.test(key.slice(0, 200)) && /\(\)/.test(key);
  const isTrivial =
    (isOfConstants && !/\b(?:ok|t|this|self\.\w+\b(?!\())\b(?![.(])|\bfalse\)|False$/.test(code.slice(0, 200))) ||
    CANNOT_FAIL.test(code) ||
    lacksComparison(source, span) ||
    /^if.{0,200}(?:\bfalse &&|&& false\b)/.test(code) ||
    (key.length < 200 && !comparesCalls && SAME_SIDES.test(key));
  return { ...span, key, strength: isTrivial ? "trivial" : WEAK.test(key) ? "weak" : "exact" };
}

/** `expect(x)` with no matcher, and Python's `assert (x, "why")`, whose tuple is always true. */
function lacksComparison(source: Source, { start, end }: Span): boolean {
  const head = /^(?:expect|assert ?)\(/.exec(source.code.slice(start, start + 8))?.[0];
  if (!head) return false;
  const open = start + head.length - 1;
  const rest = source.code.slice(source.partner(open) + 1, end).trim();
  if (source.language === "python") return rest === "" && source.items(open).length > 1;
  return head === "expect(" && source.items(open).length === 1 && /^(?:\.to[A-Z]\w*)?$/.test(rest);
}

function helperCalls({ source, tokens }: Parsed, definitions: readonly Named[], asserting: Set<string>): Assertion[] {
  const local = new Set(definitions.map(({ name }) => name));
  const imported = new Set(
    [...source.plain.matchAll(HELPER_IMPORT)].flatMap((match) => match.slice(1).join(" ").match(/\w+/g) ?? []),
  );
  return tokens.flatMap(({ start, kind, text }): Assertion[] => {
    if (kind === "value" || (kind !== "call" && !asserting.has(text))) return [];
    if (/(?:\b(?:function|def|func|fn|const|let|var)|macro_rules!) $/.test(source.before(start, 14))) return [];
    const open = start + text.length + Number(source.code[start + text.length] === "!");
    const takesTest = /^\((?:t|tb)[,)]/.test(source.code.slice(open, open + 4));
    const isUnseen = !local.has(text) && (ASSERTING_NAME.test(text) || imported.has(text) || takesTest);
    if (!asserting.has(text) && !isUnseen) return [];
    // A call whose result is kept sets the test up.
    const isStatement = /(?:^|[\n;{]|=>|,)\s*(?:await |return )?(?:self\.)?$/.test(source.before(start, 40));
    const span = { start, end: Math.max(open, source.partner(open) + 1) };
    return isStatement ? [{ ...span, key: source.keyOf(span), strength: isUnseen ? "unseen" : "helper" }] : [];
  });
}
