import type { RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { Refusal } from "../faults.ts";
import { MAX_DEPTH, tooDeep } from "../limits.ts";

/** A block of the document, by its lines. A list is not one: its items stand in its place. */
export interface Block {
  type: "heading" | "paragraph" | "item" | "code" | "rule" | "other";
  /** Indexes of lines, both included. */
  first: number;
  last: number;
  /** Where it starts in its first line. */
  column: number;
  /** A heading's level, and otherwise 0. */
  level: number;
  /** A heading's text as written, or a code block's content. */
  text: string;
  children: Block[];
}

/** A file's lines, with the offset of each. */
export class Lines {
  readonly all: string[];
  private readonly starts: number[] = [];

  constructor(text: string) {
    this.all = text.split("\n");
    let offset = 0;
    for (const line of this.all) {
      this.starts.push(offset);
      offset += line.length + 1;
    }
  }

  text(line: number): string {
    return this.all[line] ?? "";
  }

  offset(line: number, column = 0): number {
    return (this.starts[line] ?? 0) + column;
  }

  /** One of a block's lines, without the indentation or list marker before it. */
  inside(block: Block, line: number): string {
    const start = line === block.first ? block.column : 0;
    return this.text(line).slice(start).trim();
  }
}

const WINDOW_LINES = 256;
const MAX_BLOCK_LINES = 4096;
const TYPES: Record<string, Block["type"]> = {
  heading: "heading",
  paragraph: "paragraph",
  listItem: "item",
  code: "code",
  thematicBreak: "rule",
};

// Text is kept as written, so only the blocks are parsed. Inline markup is also where the parser can be slowest.
const INLINE = ["attention", "autolink", "codeText", "htmlText", "labelStartImage", "labelStartLink", "labelEnd"];
const OPTIONS = {
  extensions: [{ disable: { null: [...INLINE, "characterEscape", "characterReference", "definition"] } }],
};
const TOO_DEEP = new RegExp(`^(?:[ \\t]{0,8}(?:>|[-*+][ \\t]|\\d{1,9}[.)][ \\t])){${MAX_DEPTH + 1}}`);
const INDENTED_TOO_DEEP = new RegExp(`^(?: {${4 * MAX_DEPTH}}|\\t{${MAX_DEPTH}})\\s*(?:[-*+]|\\d+[.)])\\s`);

/**
 * The top-level blocks from line `start` on. The parser's time grows with the square of its input, so it is given a
 * window at a time. A later line can only change the window's last block, and the next window starts with that one.
 */
export function parseBlocks(lines: Lines, start: number, windowLines = WINDOW_LINES): Block[] {
  const deep = lines.all.findIndex((line) => TOO_DEEP.test(line) || INDENTED_TOO_DEEP.test(line));
  if (deep >= 0) throw tooDeep(lines.offset(deep));

  const blocks: Block[] = [];
  for (let from = start, size = windowLines; from < lines.all.length; ) {
    const source = lines.all.slice(from, from + size).join("\n");
    const found = convert(fromMarkdown(source, OPTIONS).children, source, from);
    const open = from + size < lines.all.length ? found.pop() : undefined;
    for (const block of found) blocks.push(block);
    if (open?.first !== from) {
      from = open?.first ?? from + size;
      size = windowLines;
    } else if (size < MAX_BLOCK_LINES) {
      size *= 4;
    } else {
      const message = `this paragraph, list item or code block runs on for more than ${MAX_BLOCK_LINES} lines.`;
      throw new Refusal(lines.offset(from), message, "Close it, or move the text to a file and name that in the goal.");
    }
  }
  return blocks;
}

function convert(nodes: readonly RootContent[], source: string, firstLine: number): Block[] {
  return nodes.flatMap((node): Block[] => {
    if (node.type === "list") return convert(node.children, source, firstLine);
    if (!node.position) return [];
    const { start, end } = node.position;
    const block: Block = {
      type: TYPES[node.type] ?? "other",
      first: firstLine + start.line - 1,
      last: firstLine + end.line - 1,
      column: start.column - 1,
      level: 0,
      text: node.type === "code" ? node.value : "",
      children: node.type === "listItem" ? convert(node.children, source, firstLine) : [],
    };
    if (node.type === "heading") {
      block.level = node.depth;
      const [from, to] = [node.children[0]?.position?.start.offset, node.children.at(-1)?.position?.end.offset];
      block.text = source.slice(from ?? 0, to ?? 0);
    }
    return [block];
  });
}
