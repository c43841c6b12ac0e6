// JSON Schemas of the values that settings take. They hold to the usual spellings, and the readers accept more.
import type { Keys } from "../intake/tree.ts";

export type Schema = Record<string, unknown>;

/** What an editor and the manual say about one key. */
export interface Key {
  shape: Schema;
  /** Markdown, with links into the manual. */
  meaning: string;
  /** The value that it has when left out, as it would be written. */
  value?: string | number | boolean | object;
  /** Said in place of a `value`. */
  otherwise?: string;
}

/** A scalar stays as typed, so the check `true` and the id `1.10` are text. */
export const TEXT: Schema = { type: ["string", "number", "boolean"] };
/** `on` and `off` are text to an editor that follows YAML 1.2. */
export const BOOLEAN: Schema = { anyOf: [{ type: "boolean" }, { enum: ["on", "off", "yes", "no"] }] };
export const AMOUNT: Schema = { type: ["string", "number"] };
export const DURATION: Schema = { ...AMOUNT, examples: ["90s", "10m", "1h30m"] };

export const wholeNumber = (minimum?: number): Schema => ({ type: "integer", minimum });
export const oneOf = (...choices: readonly string[]): Schema => ({ enum: choices });
export const either = (...shapes: Schema[]): Schema => ({ anyOf: shapes });
export const oneOrMany = (shape: Schema): Schema => either(shape, { type: "array", items: shape });
export const byName = (shape: Schema): Schema => ({ type: "object", additionalProperties: shape });

export const TEXTS: Schema = oneOrMany(TEXT);

function plainText(markdown: string): string {
  return markdown.replace(/\[([^\]]+)\]\([^)]+\)/g, "$1");
}

export function propertyOf({ shape, meaning, value }: Key): Schema {
  // A key with no value counts as not given.
  return { description: plainText(meaning), default: value, ...either(shape, { type: "null" }) };
}

/** Throws unless it describes exactly the keys that the reader takes. */
export function mapping({ owner, names }: Keys, keys: Record<string, Key>, more: Record<string, Schema> = {}): Schema {
  const described = Object.keys(keys);
  const odd = [
    ...names.filter((name) => !described.includes(name)),
    ...described.filter((name) => !names.includes(name)),
  ];
  if (odd.length > 0) throw new Error(`The reader of ${owner} and its reference disagree on: ${odd.join(", ")}`);
  const properties = Object.fromEntries(Object.entries(keys).map(([name, key]) => [name, propertyOf(key)]));
  return { type: "object", properties: { ...properties, ...more }, additionalProperties: false };
}
