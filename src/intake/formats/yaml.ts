import { Composer, type CST, type ErrorCode, isScalar, Lexer, Parser, type YAMLError } from "yaml";
import { Refusal, type Report } from "../faults.ts";
import { MAX_DEPTH, MAX_TASKS, tooDeep, tooLong } from "../limits.ts";
import type { Value } from "../tree.ts";
import { DATA, withoutPasteMarks } from "./pasted.ts";
import { toTree } from "./yaml-tree.ts";

/** The library keeps some hundred bytes for each token, so this bounds memory where the file's size does not. */
const MAX_TOKENS = 6_000_000;
const QUOTE_IT = 'Put the value in quotes if it has ": " in it or starts with punctuation, and check the indentation.';

const SUGGESTIONS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_INDENT: "Line this up with the entries beside it, and close every bracket above it.",
  BAD_DQ_ESCAPE: "Use single quotes, in which a backslash is an ordinary character.",
  MISSING_CHAR: 'Close every quote and bracket, put a space after ":" and "-", and check the indentation.',
  MULTILINE_IMPLICIT_KEY: 'Put ": " after the key, and check the indentation.',
};

/** Undefined when the syntax is wrong, which is reported. */
export function parseYaml(source: string, report: Report): Value | undefined {
  const text = withoutPasteMarks(source, DATA);
  // The failsafe schema leaves every scalar as text. The library's own check of keys is quadratic.
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false });
  let root: Value | undefined;
  for (const { contents, errors, range } of composer.compose(boundedTokens(text), true, text.length)) {
    if (errors.length > 0) {
      reportSyntax(errors, text, report);
      return undefined;
    }
    // A stray `---` before or after the document is harmless.
    if (contents === null || (isScalar(contents) && contents.source === "")) continue;
    if (root)
      throw new Refusal(range[0], "a second YAML document starts here.", 'Remove the "---", or split the file.');
    root = toTree(contents, text, report);
  }
  return root ?? { kind: "empty", at: 0, text: "" };
}

/** Feeds the parser a token at a time, to stop as soon as a limit is passed. */
function* boundedTokens(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      // The parser has lost its place, and would call every token from here on an error.
      if (token.type === "error") return;
    }
    if (parser.stack.length > MAX_DEPTH) throw tooDeep(parser.offset);
    const open = parser.stack.at(-1);
    // The last item may be only the space before a closing bracket.
    if (open && "items" in open && open.items.length > MAX_TASKS + 1) throw tooLong(open.offset);
    if (++count > MAX_TOKENS) {
      throw new Refusal(parser.offset, "this file has too many values to read as YAML.", "Split it, or use JSON.");
    }
  }
  yield* parser.end();
}

/** One slip sets off several errors, so only the first on each line is told. */
function reportSyntax(errors: YAMLError[], text: string, report: Report): void {
  // A tab shifts every line around it, and the errors from that would point at the wrong cause.
  const tabs = errors.filter(({ code }) => code === "TAB_AS_INDENT");
  const causes = tabs.length > 0 ? tabs : errors;
  let lineEnd = -1;
  for (const { pos, code, message } of causes.toSorted((a, b) => a.pos[0] - b.pos[0])) {
    if (pos[0] <= lineEnd) continue;
    const next = text.indexOf("\n", pos[0]);
    lineEnd = next < 0 ? text.length : next;
    report(pos[0], `this is not valid YAML: ${message.slice(0, 200)}.`, SUGGESTIONS[code] ?? QUOTE_IT);
  }
}
