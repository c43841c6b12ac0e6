import { nulCharacter } from "./decode.ts";
import { quote, type Report } from "./faults.ts";
import { suggestChoice } from "./suggest.ts";
import type { Mapping, Value } from "./tree.ts";

/** Reads the value of `key`. Gives undefined only after it has reported a fault. */
export type Reader<T> = (value: Value, key: string, report: Report) => T | undefined;

const SHAPES = { text: "text", empty: "empty", list: "a list", mapping: "a mapping" };

export function readVerbatim(value: Value, key: string, report: Report): string | undefined {
  if (value.kind === "list" || value.kind === "mapping") {
    const sign = value.kind === "list" ? 'starts with "["' : 'has ": " in it';
    const suggestion = `Give one value, in quotes if it ${sign}.`;
    report(value.at, `${quote(key)} must be text, but this is ${SHAPES[value.kind]}.`, suggestion);
    return undefined;
  }
  if (!value.text.includes("\0")) return value.text;
  const { at, message, suggestion } = nulCharacter(value.at);
  report(at, message, suggestion);
  return undefined;
}

export function readText(value: Value, key: string, report: Report): string | undefined {
  return readVerbatim(value, key, report)?.trim();
}

/** One value stands for a list of one. */
export function itemsOf(value: Value | undefined): Value[] {
  if (value === undefined) return [];
  return (value.kind === "list" ? value.items : [value]).filter((item) => item.kind !== "empty");
}

export function readTexts(value: Value | undefined, key: string, report: Report): string[] {
  return itemsOf(value).flatMap((item) => readText(item, key, report) || []);
}

/** Like `readTexts`, but one value may hold several between commas. */
export function readWords(value: Value | undefined, key: string, report: Report): string[] {
  const texts = readTexts(value, key, report);
  return [...new Set(value?.kind === "text" ? texts.flatMap(splitAtCommas) : texts)];
}

/** Like `itemsOf`, but one value may hold several between commas. */
export function splitItems(value: Value, key: string, report: Report): Value[] {
  if (value.kind !== "text") return itemsOf(value);
  return splitAtCommas(readText(value, key, report) ?? "").map((text) => ({ kind: "text", at: value.at, text }));
}

/** The commas of a glob, as in `*.{ts,tsx}`, do not split. */
export function splitAtCommas(text: string): string[] {
  return (text.match(/(?:\{[^{}]*\}|[^,{]+|\{)+/g) ?? []).map((part) => part.trim()).filter(Boolean);
}

export function readMapping(value: Value, key: string, report: Report, example: string): Mapping | undefined {
  if (value.kind === "mapping") return value;
  report(value.at, `${quote(key)} must be a mapping, but this is ${SHAPES[value.kind]}.`, `Write it as ${example}.`);
  return undefined;
}

/** Reads `values` one key at a time. A key that is not given is undefined, with no fault. */
export function keyReader(
  values: ReadonlyMap<string, Value>,
  report: Report,
): <T>(key: string, reader: Reader<T>) => T | undefined {
  return (key, reader) => {
    const value = values.get(key);
    return value && reader(value, key, report);
  };
}

/** A reader of text that `parse` turns into something else, or turns down. */
export function parsed<T>(
  expected: string,
  parse: (text: string) => T | undefined,
  suggest: (text: string, key: string) => string,
): Reader<T> {
  return (value, key, report) => {
    const text = readText(value, key, report);
    if (text === undefined) return undefined;
    const result = parse(text);
    if (result === undefined) {
      report(value.at, `${quote(key)} must be ${expected}, not ${quote(text)}.`, () => suggest(text, key));
    }
    return result;
  };
}

export function wholeNumber(least: number | null, example: number): Reader<number> {
  const parse = (text: string): number | undefined => {
    if (!/^[+-]?\d{1,15}(\.0+)?$/.test(text)) return undefined;
    return least === null || Number(text) >= least ? Number(text) : undefined;
  };
  const expected = least === null ? "a whole number" : `a whole number of ${least} or more`;
  return parsed(expected, parse, () => `Write a number such as ${example}.`);
}

export function choice<T extends string>(choices: readonly T[]): Reader<T> {
  return parsed(
    `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`,
    (text) => choices.find((each) => each === text.toLowerCase()),
    (text) => suggestChoice(text, choices),
  );
}

export const readBoolean: Reader<boolean> = parsed(
  "true or false",
  (text) => (/^(true|yes|on|1)$/i.test(text) ? true : /^(false|no|off|0)$/i.test(text) ? false : undefined),
  (_text, key) => `Write "${key}: true" or "${key}: false".`,
);
