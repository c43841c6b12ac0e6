import type { Blocks } from "../code/blocks.ts";
import type { Source } from "../code/source.ts";
import { type Dialect, type Outline, offMark, wholeOf } from "./dialect.ts";

const FUNCTION = /^func +(?:\([^()]*\) *)?([\p{L}\p{N}_]+)/u;
const TEST = /^(?:Test|Fuzz|Example)(?!\p{Ll}|Main$)/u;
const CONSTRAINT = /^\/\/(?:go:build| ?\+build) (.*)/m;
const HOLDS_HERE = /^(?:!windows|unix|linux \|\| darwin|darwin \|\| linux|go1\.\d+)$/;
const OTHER_SYSTEM = /_(?:windows|plan9|js|wasm|wasip1|aix|android|ios|solaris|\w{3,4}bsd|386|mips\w*|s390x)_test\.go$/;

export const go: Dialect = {
  outline,
  collects: (path) =>
    path.endsWith("_test.go") && !/(?:^|\/)(?:[._]|testdata\/|vendor\/)/.test(path) && !OTHER_SYSTEM.test(path),
  assertion:
    /\b(?:assert|require|is|qt)\.[A-Z]\w{0,40}\(|\bExpect\(|\b(?:s|suite)\.(?:Equal|True|False|No|Re|Len|Nil)/g,
  failure: /\b(?:t|tb|tt|f|b|T\(\))\.(?:Errorf?|Fatalf?|Fail|FailNow)\(|\bpanic\(/g,
  skip: /\.Skip(?:f|Now)?\(/g,
  isFunction: ({ header }) => /\bfunc\b/.test(header),
};

function outline(source: Source, blocks: Blocks): Outline {
  const found: Outline = { tests: [], definitions: [], marks: [] };
  for (const block of blocks.all) {
    const [head, name] = (!block.parent && FUNCTION.exec(block.header)) || [];
    if (!head || !name) continue;
    const span = { name, start: block.headerStart, end: block.end };
    if (!TEST.test(name)) {
      found.definitions.push(span);
      if (name === "TestMain" && !/\.Run\w*\(|[(, ]m[,)]/.test(source.codeOf(block))) {
        found.marks.push(offMark(wholeOf(source), "is never run by TestMain"));
      }
      continue;
    }
    found.tests.push({ ...span, body: span.start + head.length });
    if (name.startsWith("Example") && !/\/\/ ?(?:unordered )?output:/i.test(source.text.slice(span.start, span.end))) {
      found.marks.push(offMark(span, "has no Output comment, so it is not run"));
    }
  }
  for (const { 1: name = "", index: start } of source.code.matchAll(/^var (\w+)/gm)) {
    found.definitions.push({ name, start, end: source.statementEnd(start) });
  }
  const constraint = CONSTRAINT.exec(source.text.slice(0, Math.max(0, source.code.search(/^package /m))))?.[1]?.trim();
  if (constraint && !HOLDS_HERE.test(constraint)) {
    found.marks.push({ ...wholeOf(source), label: `is built only with "${constraint}"`, always: false });
  }
  return found;
}
