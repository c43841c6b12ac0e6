import type { Blocks } from "../code/blocks.ts";
import type { Source } from "../code/source.ts";
import { outermost, type Span } from "../code/span.ts";
import { byItemBelow, type Dialect, type Mark, type Outline, offMark, skipMark, wholeOf } from "./dialect.ts";

export const SHOULD_PANIC = "is expected to panic";
const ITEM = /^(?:pub(?:\([\w ]*\))? +)?(?:(?:async|unsafe|const) +)*(fn|mod|macro_rules!) +([\p{L}\p{N}_]+)/u;
const TEST = /^(?:\w+::)*(?:test|rstest|test_case|quickcheck|\w+_test)(?:\(|$)/;
const HOLDS_HERE = /^cfg\((?:test|unix|not\(windows\)|all\(test,(?:unix|not\(windows\))\))\)$/;

export const rust: Dialect = {
  outline,
  collects: (path) => !/(?:^|\/)(?:examples|benches|target|\.[^/]+)\//.test(path),
  assertion: /\b(?:debug_|prop_)?assert\w{0,40}!|\.(?:unwrap_err|expect_err|assert)\(/g,
  failure: /\b(?:panic|unreachable)!/g,
  isFunction: ({ header }) => /\bfn\b|\|$/.test(header),
};

function outline(source: Source, blocks: Blocks): Outline {
  const found: Required<Outline> = { tests: [], definitions: [], marks: [], regions: [] };
  const attributes = attributesOf(source);
  for (const block of blocks.all) {
    // An attribute on the item's own line is part of its header.
    let start = block.headerStart;
    for (let n = 0; n < 20 && source.code.startsWith("#[", start); n++) {
      start = source.skipSpace(source.partner(start + 1) + 1);
    }
    const [head, keyword, name] = ITEM.exec(source.code.slice(start, start + 200)) ?? [];
    if (!head || !name) continue;
    const own = attributes.get(start) ?? [];
    attributes.delete(start);
    const span = { name, start: own[0]?.start ?? start, end: block.end };
    const texts = own.map((attribute) => attributeText(source, attribute));
    const isTest = keyword === "fn" && texts.some((text) => TEST.test(text));
    if (isTest) found.tests.push({ ...span, body: start + head.length });
    else if (keyword !== "mod") found.definitions.push(span);
    if (isTest || texts.some((text) => /^cfg\(.*\btest\b/.test(text))) found.regions.push(span);
    if (isTest && block.parent && /\bfn\b/.test(block.parent.header)) {
      found.marks.push(offMark(span, "is inside a function, where it is not run"));
    }
    found.marks.push(...texts.flatMap((text) => marksOf(text, span)));
  }
  for (const [start, own] of attributes) {
    const statement = { start, end: source.statementEnd(start) };
    found.marks.push(...own.flatMap((attribute) => marksOf(attributeText(source, attribute), statement)));
  }
  for (const { index } of source.code.matchAll(/#!\[/g)) {
    const text = source.keyOf({ start: index + 3, end: source.partner(index + 2) });
    found.marks.push(...marksOf(text, blocks.around(index)[0] ?? wholeOf(source)));
  }
  return { ...found, tests: outermost(found.tests), regions: outermost(found.regions) };
}

/** By the offset of the item that they stand above. */
export function attributesOf(source: Source): Map<number, Span[]> {
  const attributes = [...source.code.matchAll(/#\[/g)].map(({ index }) => ({
    start: index,
    end: source.partner(index + 1) + 1,
  }));
  return byItemBelow(source, attributes);
}

/** What stands between `#[` and `]`. */
export function attributeText(source: Source, attribute: Span): string {
  return source.keyOf(attribute).slice(2, -1);
}

export function marksOf(attribute: string, { start, end }: Span): Mark[] {
  const span = { start, end };
  if (/^ignore\b/.test(attribute)) return skipMark(span, true);
  if (/^cfg_attr\((?!windows,|miri,|target_os="windows",).*,(?:ignore|should_panic)\b/.test(attribute)) {
    return skipMark(span, undefined);
  }
  if (attribute.startsWith("should_panic")) return [{ ...span, label: SHOULD_PANIC, always: false }];
  if (!attribute.startsWith("cfg(") || HOLDS_HERE.test(attribute)) return [];
  return [
    {
      ...span,
      label: `is built only with ${attribute}`,
      always: /any\(\)|^cfg\((?:false|not\(test\))/.test(attribute),
    },
  ];
}
