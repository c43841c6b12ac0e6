import type { Source } from "./source.ts";

/** A word that says what a test is about. A `member` follows a dot, and is not called. */
export interface Token {
  start: number;
  kind: "value" | "call" | "member" | "name";
  text: string;
}

/** Keywords, and the vocabulary of test libraries, which all tests share. */
const COMMON = new Set(
  `const let var function async await return if else elif for of in is not and or new def class with as import from
  func fn mut pub use mod range struct type try catch except finally throw raise pass lambda while match self this
  true false True False null nil None undefined void typeof Some Ok Err unwrap string int bool str usize i32 i64 vec
  test it describe t testing T pytest unittest mark parametrize raises require should to be have deep eql ok equal
  equals strictEqual deepEqual deepStrictEqual notEqual notStrictEqual throws rejects resolves fail panic reflect
  DeepEqual Equal NoError Error Errorf Fatal Fatalf Fail FailNow Run Helper Parallel Boolean _`.split(/\s+/),
);
const MATCHER = /^(?:(?:debug_)?assert|expect$|to(?:Be|Equal|StrictEqual|Throw|Match|Have|Contain))/;
const TOKEN = /" *"|\b\d[\w.]*|[\p{L}_$][\p{L}\p{N}_$]*/gu;

export function tokensOf(source: Source): Token[] {
  const { code } = source;
  const tokens: Token[] = [];
  for (const { 0: text, index: start } of code.matchAll(TOKEN)) {
    const end = start + text.length;
    if (/^["\d]/.test(text)) {
      const value = text.startsWith('"') ? unquote(source.plain.slice(start, end)) : text.replace(/\.0*$/, "");
      if (value) tokens.push({ start, kind: "value", text: value });
    } else if (!COMMON.has(text) && !MATCHER.test(text)) {
      const isCall = code[end] === "(" || code.startsWith("!(", end);
      tokens.push({ start, kind: isCall ? "call" : code[start - 1] === "." ? "member" : "name", text });
    }
  }
  return tokens;
}

export function unquote(literal: string): string {
  return literal.replace(/^[a-zA-Z]{0,2}#{0,16}["'`/]{1,3}|["'`/]{1,3}#{0,16}$/g, "");
}

/** "parseXmlFiles" and "parsing the XML file" share their stems. */
export function stemsOf(text: string): string[] {
  const words = text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{L}+/gu) ?? [];
  return words.map((word) => {
    const lower = word.toLowerCase();
    return lower.length > 3 ? lower.replace(/(?<=.{3})(?:ies|ied|ing|ers?|e[sd]|(?<!s)s|e|y)$/, "") : lower;
  });
}
