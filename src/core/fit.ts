import { bytesOf } from "./bytes.ts";
import { grouped } from "./text.ts";

/** A text or list that was shortened. `total` counts characters or items. */
export interface Shortened {
  path: string;
  shown: number;
  total: number;
}

interface Limits {
  characters: number;
  items: number;
}

/** Long texts give way first, since one log or diff is usually all that is too large. */
const STEPS: readonly Limits[] = [
  ...[28_000, 20_000, 12_000, 6000, 3000].map((characters) => ({ characters, items: Infinity })),
  ...[200, 100, 70, 50, 30, 20].map((items) => ({ characters: 1500, items })),
  { characters: 600, items: 10 },
  { characters: 300, items: 3 },
  { characters: 100, items: 1 },
];

/** Keeps both ends: a diff says most at its start, and a log at its end. */
function shortenText(text: string, characters: number): string {
  const head = text.slice(0, characters / 2).replace(/[\ud800-\udbff]$/, "");
  const tail = text.slice(-characters / 2).replace(/^[\udc00-\udfff]/, "");
  return `${head}[… ${grouped(text.length - head.length - tail.length)} characters cut …]${tail}`;
}

function shorten(value: unknown, path: string, limits: Limits, cuts: Shortened[]): unknown {
  const { characters, items } = limits;
  if (typeof value === "string") {
    if (value.length <= characters) return value;
    cuts.push({ path, shown: characters, total: value.length });
    return shortenText(value, characters);
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    if (value.length > items) cuts.push({ path, shown: items, total: value.length });
    return value.slice(0, items).map((item, index) => shorten(item, `${path}[${index}]`, limits, cuts));
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, shorten(item, path ? `${path}.${key}` : key, limits, cuts)]),
  );
}

/**
 * The document within `bytes` of JSON, with the same fields. One that is too large has its longest texts and lists
 * shortened, and gains the fields that `mark` makes of those cuts. Undefined if even that is too large.
 */
export function fitDocument(document: object, bytes: number, mark: (cuts: Shortened[]) => object): object | undefined {
  const fits = (value: object): boolean => bytesOf(JSON.stringify(value)) <= bytes;
  if (fits(document)) return document;
  for (const limits of STEPS) {
    const cuts: Shortened[] = [];
    const shortened = Object.assign({}, shorten(document, "", limits, cuts), mark(cuts));
    if (fits(shortened)) return shortened;
  }
  return undefined;
}
