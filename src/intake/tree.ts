import { quote, type Report } from "./faults.ts";
import { suggestChoice } from "./suggest.ts";

/** What every format is read into. Scalars stay text, so `1.10` and `true` are as typed. `at` is an offset. */
export type Value = Scalar | List | Mapping;

export interface Scalar {
  /** "empty" is a null, or a key with nothing after it. */
  kind: "text" | "empty";
  at: number;
  text: string;
}

export interface List {
  kind: "list";
  at: number;
  items: Value[];
}

export interface Mapping {
  kind: "mapping";
  at: number;
  entries: Entry[];
}

export interface Entry {
  key: string;
  at: number;
  value: Value;
  /** It came through a YAML merge key, so it gives way to an earlier entry. */
  merged?: boolean;
}

/** The keys that one kind of mapping may have. */
export interface Keys {
  /** "a task", for messages. */
  owner: string;
  names: readonly string[];
  /** Each accepted spelling, folded, with its name. */
  spellings: ReadonlyMap<string, string>;
  /** What to say about a key that is a common guess, or belongs elsewhere. */
  advice: ReadonlyMap<string, string>;
}

export function foldKey(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, "");
}

export function defineKeys(
  owner: string,
  names: readonly string[],
  { aliases = {}, advice = {} }: { aliases?: Record<string, string>; advice?: Record<string, string> } = {},
): Keys {
  const folded = (pairs: (readonly [string, string])[]): Map<string, string> =>
    new Map(pairs.map(([key, value]) => [foldKey(key), value]));
  const spellings = folded([...names.map((name) => [name, name] as const), ...Object.entries(aliases)]);
  return { owner, names, spellings, advice: folded(Object.entries(advice)) };
}

/** The entries by name. One for which `nameOf` gives nothing is left out, and a name that comes twice is a fault. */
export function uniqueEntries(
  mapping: Mapping,
  report: Report,
  nameOf: (entry: Entry) => string | undefined,
): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const entry of mapping.entries) {
    const name = nameOf(entry);
    if (name === undefined) continue;
    const first = entries.get(name);
    if (!first) entries.set(name, entry);
    else if (!entry.merged) {
      const also = first.key === entry.key ? "" : `, first as ${quote(first.key)}`;
      report(entry.at, `${quote(entry.key)} is given twice${also}.`, "Keep one of them.");
    }
  }
  return entries;
}

/** The values of a mapping with fixed keys, by name. An empty value counts as not given. */
export function readKeys(mapping: Mapping, keys: Keys, report: Report): Map<string, Value> {
  const entries = uniqueEntries(mapping, report, ({ key, at }) => {
    // It is for editors.
    if (key === "$schema") return undefined;
    const name = keys.spellings.get(foldKey(key));
    if (name === undefined) report(at, `${quote(key)} is not a key of ${keys.owner}.`, () => suggestKey(key, keys));
    return name;
  });
  const values = new Map<string, Value>();
  for (const [name, { value }] of entries) if (value.kind !== "empty") values.set(name, value);
  return values;
}

function suggestKey(key: string, keys: Keys): string {
  const advice = keys.advice.get(foldKey(key));
  if (advice !== undefined) return advice;
  if (key.includes(" ")) return 'If this is text with ": " in it, put all of it in quotes.';
  return suggestChoice(key, keys.names);
}
