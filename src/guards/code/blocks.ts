import { DEEPEST, type Source } from "./source.ts";
import { firstFrom, holds, type Span } from "./span.ts";

/** A body in braces, or an indented one. `header` is what introduces it, such as `if (ready)`. */
export interface Block extends Span {
  headerStart: number;
  header: string;
  parent?: Block | undefined;
}

const LONGEST_HEADER = 300;
const PYTHON_HEADER = /(?:async|def|class|if|elif|else|try|except|finally|for|while|with)\b/y;

export class Blocks {
  readonly all: Block[];
  private readonly byHeader: Map<number, Block>;

  constructor(private readonly source: Source) {
    this.all = (source.language === "python" ? indented(source) : braced(source)).sort((a, b) => a.start - b.start);
    this.byHeader = new Map(this.all.map((block) => [block.headerStart, block]));
    const open: Block[] = [];
    for (const block of this.all) {
      while (open.length > 0 && !holds(open.at(-1) ?? block, block.start)) open.pop();
      block.parent = open.at(-1);
      if (open.length < DEEPEST) open.push(block);
    }
  }

  /** The blocks that hold `offset`, the innermost first. */
  around(offset: number): Block[] {
    const found: Block[] = [];
    for (let block = this.all[firstFrom(this.all, offset + 1) - 1]; block; block = block.parent) {
      if (holds(block, offset)) found.push(block);
    }
    return found;
  }

  /** The block that follows at once, as `catch` follows `try`. */
  next(block: Block): Block | undefined {
    return this.byHeader.get(this.source.skipSpace(block.end));
  }
}

function blockOf(source: Source, headerStart: number, start: number, end: number): Block {
  const header = source.code.slice(headerStart, start).trimEnd();
  const half = LONGEST_HEADER / 2;
  const short = header.length > LONGEST_HEADER ? header.slice(0, half) + header.slice(-half) : header;
  return { headerStart, header: short, start, end };
}

function braced(source: Source): Block[] {
  const blocks = [...source.code.matchAll(/\{/g)]
    .filter(({ index }) => source.partner(index) > index)
    .map(({ index }) => blockOf(source, headerStart(source, index), index, source.partner(index) + 1));
  if (source.language !== "javascript") return blocks;
  for (const { 0: keyword, index } of source.code.matchAll(/\bif ?\(/g)) {
    const start = source.partner(index + keyword.length - 1) + 1;
    const body = source.skipSpace(start);
    if (source.code[body] !== "{") blocks.push(blockOf(source, index, start, source.statementEnd(body) + 1));
  }
  return blocks;
}

function headerStart(source: Source, brace: number): number {
  const stops = { go: "{}([", rust: "{}([;", javascript: "{}([;,", python: "" }[source.language];
  let start = brace;
  for (let at = brace - 1, steps = 0; at >= 0 && steps < LONGEST_HEADER; at--, steps++) {
    const char = source.code[at] ?? "";
    if (stops.includes(char)) break;
    if (char === "\n" && start < brace && !/[&|]/.test(source.code[at - 1] ?? "")) break;
    at = Math.min(at, source.partner(at));
    if (char.trim()) start = at;
  }
  return start;
}

function indented(source: Source): Block[] {
  const { code } = source;
  const blocks: Block[] = [];
  const open: { indent: number; block: Block }[] = [];
  let lastEnd = 0;
  for (let line = 0; line < code.length; ) {
    let first = line;
    while (code[first] === " " || code[first] === "\t") first++;
    let colon = -1;
    let end = first;
    for (; end < code.length && (code[end] !== "\n" || code[end - 1] === "\\"); end++) {
      if (colon < 0 && code[end] === ":" && code[end + 1] !== "=") colon = end;
      end = Math.max(end, source.partner(end));
    }
    if (end > first) {
      for (let top = open.at(-1); top && top.indent >= first - line; top = open.at(-1)) {
        top.block.end = lastEnd;
        open.pop();
      }
      PYTHON_HEADER.lastIndex = first;
      if (colon >= 0 && open.length < DEEPEST && PYTHON_HEADER.test(code)) {
        const block = blockOf(source, first, colon, code.length);
        blocks.push(block);
        open.push({ indent: first - line, block });
      }
      lastEnd = end;
    }
    line = end + 1;
  }
  return blocks;
}
