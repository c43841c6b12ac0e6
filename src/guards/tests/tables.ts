import type { Blocks } from "../code/blocks.ts";
import type { Source } from "../code/source.ts";
import type { Span } from "../code/span.ts";
import type { Declaration } from "./dialect.ts";

export interface Row extends Span {
  key: string;
}

/** What may stand before the list that a test goes through. */
const ITERATED =
  /\b(?:of|in|range) &?(?:vec!|Object\.entries\()?|\.(?:each|for)\(\s{0,80}|\bparametrize\(\s{0,80}(?:" *"|[([][" ,]{0,200}[)\]]),\s{0,80}|\bparams=/g;
const ASSIGNED = /\b(\w{1,80})(?::[^=\n]{1,100})? ?:?= ?&?(?:vec!)?/g;
const GO_TYPE = /(?:\[\.{0,3}\]|map\[\w{1,40}\])[\w.*[\]]{0,80} ?\{/y;

/** The cases of table-driven tests: the items of each list that the file loops over. */
export function rowsOf(source: Source): Row[] {
  const { code } = source;
  const lists = new Set<number>();
  const names = new Set([...code.matchAll(/\b(\w{1,80})\.forEach\(/g)].map(([, name]) => name));
  for (const { 0: lead, index } of code.matchAll(ITERATED)) {
    const isMembership = lead.startsWith("in") && !/\bfor\b[^\n:]*$/.test(source.before(index));
    if (isMembership) continue;
    const at = index + lead.length;
    const open = listAt(source, at);
    if (open !== undefined) lists.add(open);
    else names.add(/^\w+/.exec(code.slice(at, at + 80))?.[0]);
  }
  for (const { 0: lead, 1: name, index } of code.matchAll(ASSIGNED)) {
    const open = names.has(name) ? listAt(source, index + lead.length) : undefined;
    if (open !== undefined) lists.add(open);
  }
  for (const { index } of code.matchAll(/\]\.forEach\(/g)) lists.add(source.partner(index));
  const attributes = [...code.matchAll(/#\[(?:test_)?case[(:]/g)].map(({ index }) => ({
    start: index,
    end: source.partner(index + 1),
  }));
  return [...[...lists].flatMap((open) => source.items(open)), ...attributes]
    .map((span) => ({ ...span, key: source.keyOf(span) }))
    .sort((a, b) => a.start - b.start);
}

function listAt(source: Source, at: number): number | undefined {
  if (source.language !== "go") {
    const openers = source.language === "python" ? "[({" : "[{";
    return openers.includes(source.code[at] ?? " ") ? at : undefined;
  }
  GO_TYPE.lastIndex = at;
  const type = GO_TYPE.exec(source.code)?.[0];
  if (!type) return undefined;
  const open = at + type.length - 1;
  return /struct ?\{$/.test(type) ? source.partner(open) + 1 : open;
}

/** Whether a test is declared in a loop, is given parameters, or has a loop or subtests of its own. */
export function repeats(source: Source, blocks: Blocks, test: Declaration): boolean {
  const inLoop = blocks
    .around(test.start)
    .some(({ header, headerStart }) => /^for\b/.test(header) || /(?:forEach|map)\($/.test(source.before(headerStart)));
  const hasParameters = /\.(?:each|for)\b|parametrize|case[(:]/.test(source.code.slice(test.start, test.body));
  return inLoop || hasParameters || /\.(?:Run|test|subTest|forEach)\(|\bfor\b/.test(source.codeOf(test));
}
