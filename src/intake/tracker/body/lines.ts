import type { Code, List, Nodes, Paragraph, RootContent, Table } from "mdast";
import { oneLine } from "../../../core/text.ts";
import { MAX_EVIDENCE_LENGTH, MAX_REFERENCES } from "../limits.ts";
import { expand, groupsIn, type Repository } from "../refs.ts";
import { type HtmlPiece, piecesOf } from "./html.ts";
import { codeSpansOf, type LinkTargets, plain, wordsOf } from "./inline.ts";
import { parseBody } from "./parse.ts";
import { type Role, roleOf } from "./roles.ts";

/** One thing that a body says: a heading, a list item's first line, a table's row, a line of prose or of code. */
export interface Line {
  kind: "heading" | "item" | "row" | "text" | "code" | "quote";
  text: string;
  /** As written, without its list marker and tick. */
  evidence: string;
  /** The headings, lead-ins and list items that it stands under, innermost first. */
  under: Line[];
  /** What it makes of the lines under it. */
  role: Role | null;
  /** Indexes into the body's source. */
  first: number;
  last: number;
  /** Its code spans, or itself if it is code, exactly as written. */
  code: string[];
  checkbox?: boolean;
  /** Its words with those that are struck through. */
  unstruck?: string;
  language?: string;
  cells?: { header: string; text: string }[];
  /** The rows of its table or the items of its numbered list, itself among them. */
  siblings?: Line[];
  /** The items of its list or the lines of its paragraph, itself among them. */
  list?: Line[];
  /** Its quote is the author's own notice, and repeats nobody. */
  isCallout?: boolean;
}

export interface Body {
  source: string[];
  lines: Line[];
}

/** What stands before an item's words: its indentation, its bullet or number, and its box. */
export const LIST_MARKER = /^\s*(?:(?:[-*+]|\d{1,9}[.)])\s+)?(?:\[[ xX]\]\s+)?/;
const CHECKBOX = /^\[[ xX✓✔~-]?\] ?/;
/** Markers that Markdown does not know, and its readers do. */
const TYPED_MARKER = /^(?:[•・·◦▪●]|\d{1,3}[)、]) ?/;
const CALLOUT = /^\s*> ?(?:\[!\w+\]|[^\w*]{0,4}\*\*(?:blocked|depends))/i;
const LABELS_ONE_LIST: (Role | null)[] = ["prerequisites", "dependents", "parent", "acceptance"];
/** A line that is all bold stands for a heading below the sixth level. */
const BOLD_LEVEL = 7;

export function readBody(body: string, repository: Repository): Body | { problem: string } {
  const parsed = parseBody(body);
  if ("problem" in parsed) return parsed;
  const definitions = parsed.root.children.flatMap((node) =>
    node.type === "definition" ? [[node.identifier, node.url] as const] : [],
  );
  const reader = new LineReader(parsed.source, { repository, definitions: new Map(definitions) });
  reader.blocks(parsed.root.children, []);
  let named = 0;
  for (const span of reader.lines
    .flatMap(({ text }) => groupsIn(text, repository.repo))
    .flatMap(({ spans }) => spans)) {
    named += expand([{ spans: [span] }])?.length ?? 1;
    if (named > MAX_REFERENCES) return { problem: `names more than ${MAX_REFERENCES} issues` };
  }
  return { source: parsed.source, lines: reader.lines };
}

class LineReader {
  readonly lines: Line[] = [];

  constructor(
    private readonly source: readonly string[],
    private readonly targets: LinkTargets,
  ) {}

  blocks(nodes: readonly RootContent[], outer: Line[]): void {
    let headings: { level: number; line: Line }[] = [];
    let leadIn: Line[] = [];
    const under = (): Line[] => [...headings.map(({ line }) => line), ...outer];
    const open = (level: number, line: Line): void => {
      headings = headings.filter((heading) => heading.level < level);
      Object.assign(line, { kind: "heading", under: under(), role: roleOf(line.text) });
      headings.unshift({ level, line });
    };
    const closeBold = (): void => {
      headings = headings.filter(({ level }) => level < BOLD_LEVEL);
    };
    for (const [index, node] of nodes.entries()) {
      // A bold "Blocked by" labels its list, and not the rest of the body.
      const endsList = node.type === "paragraph" && nodes[index - 1]?.type === "list";
      if (endsList && LABELS_ONE_LIST.includes(headings[0]?.line.role ?? null)) closeBold();
      const context = [...leadIn, ...under()];
      leadIn = [];
      if (node.type === "heading") open(node.depth, this.add("heading", this.words(node), firstOf(node), []));
      else if (node.type === "list") this.list(node, context);
      else if (node.type === "table") this.table(node, context);
      else if (node.type === "code") this.code(node, context);
      else if (node.type === "blockquote") this.quote(node, context, CALLOUT.test(this.source[firstOf(node)] ?? ""));
      else if (node.type === "thematicBreak") closeBold();
      else if (node.type === "html") {
        for (const piece of piecesOf(node.value)) {
          if (piece.kind === "end") closeBold();
          else if (piece.kind === "heading") open(BOLD_LEVEL, this.html(piece, firstOf(node), []));
          else this.html(piece, firstOf(node), under());
        }
      } else if (node.type === "paragraph") {
        for (const line of this.paragraph(node, [])) {
          line.under = [...leadIn, ...under()];
          const isBold = /^(\*\*|__)[^*_]+\1:?(?: \([^()]*\):?)?$/.test(line.evidence);
          if (isBold && !/: ./.test(line.text.replace(/^\w+ \w{1,3}:/, ""))) {
            open(BOLD_LEVEL, line);
            leadIn = [];
          } else if (line.text.endsWith(":") || (line.role && line.text.length < 40 && !/[#:]/.test(line.text))) {
            line.under = under();
            leadIn = [line];
          }
        }
      }
    }
  }

  private list(list: List, under: Line[]): void {
    const siblings: Line[] = [];
    for (const item of list.children) {
      const [head, ...rest] = item.children;
      const [line, ...more] = head?.type === "paragraph" ? this.paragraph(head, under) : [];
      if (!line) {
        this.blocks(item.children, under);
        continue;
      }
      line.kind = "item";
      line.checkbox = typeof item.checked === "boolean" || CHECKBOX.test(line.text);
      line.text = line.text.replace(CHECKBOX, "");
      if (list.ordered) line.siblings = siblings;
      line.list = siblings;
      siblings.push(line);
      for (const next of more) next.under = [line, ...under];
      this.blocks(rest, [line, ...under]);
    }
  }

  private paragraph(node: Paragraph, under: Line[]): Line[] {
    const unstruck = wordsOf(node, this.targets, "keep").split("\n");
    const spans = codeSpansOf(node);
    const lines: Line[] = [];
    for (const [index, text] of this.words(node).split("\n").entries()) {
      const at = firstOf(node) + index;
      const previous = lines.at(-1);
      const whole = plain(unstruck[index] ?? "", this.targets.repository);
      // A line that was wrapped in the middle of a list of references goes on in the next.
      if (previous && /(?:,|→|->| and| on| by| after)$/.test(previous.text.slice(-8))) {
        previous.text += ` ${plain(text, this.targets.repository)}`;
        previous.evidence = oneLine(`${previous.evidence} ${this.source[at] ?? ""}`, MAX_EVIDENCE_LENGTH);
        previous.unstruck += ` ${whole}`;
        previous.last = at;
      } else {
        const line = this.add("text", text, at, under, {
          unstruck: whole,
          code: index === 0 ? spans : [],
          list: lines,
        });
        if (TYPED_MARKER.test(line.text))
          Object.assign(line, { kind: "item", text: line.text.replace(TYPED_MARKER, "") });
        lines.push(line);
      }
    }
    return lines;
  }

  private table({ children: [head, ...rows] }: Table, under: Line[]): void {
    const textOf = (cell: Nodes): string => plain(this.words(cell), this.targets.repository);
    const headers = head?.children.map(textOf) ?? [];
    const siblings: Line[] = [];
    for (const row of rows) {
      const cells = row.children.map((cell, index) => ({ header: headers[index] ?? "", text: textOf(cell) }));
      const whole = row.children.map((cell) => wordsOf(cell, this.targets, "keep")).join(" | ");
      const more = {
        cells,
        siblings,
        role: null,
        code: codeSpansOf(row),
        unstruck: plain(whole, this.targets.repository),
      };
      siblings.push(this.add("row", cells.map(({ text }) => text).join(" | "), firstOf(row), under, more));
    }
  }

  private code(node: Code, under: Line[]): void {
    const first = firstOf(node) + Number(/```|~~~/.test(this.source[firstOf(node)] ?? ""));
    const language = node.lang?.toLowerCase() ?? "";
    const siblings: Line[] = [];
    for (const [index, text] of node.value.split("\n").entries()) {
      siblings.push(this.add("code", text, first + index, under, { language, siblings, role: null, code: [text] }));
    }
  }

  private html({ kind, words, at }: HtmlPiece, first: number, under: Line[]): Line {
    const more = { checkbox: CHECKBOX.test(words) };
    return this.add(kind === "item" ? kind : "text", words.replace(CHECKBOX, ""), first + at, under, more);
  }

  private quote(node: Nodes, under: Line[], isCallout: boolean): void {
    if (node.type === "paragraph") {
      for (const line of this.paragraph(node, under)) Object.assign(line, { kind: "quote", isCallout });
    } else if ("children" in node) for (const child of node.children) this.quote(child, under, isCallout);
  }

  private words(node: Nodes): string {
    return wordsOf(node, this.targets);
  }

  private add(kind: Line["kind"], words: string, at: number, under: Line[], more?: Partial<Line>): Line {
    const text = plain(words, this.targets.repository);
    const evidence = oneLine((this.source[at] ?? "").replace(LIST_MARKER, ""), MAX_EVIDENCE_LENGTH);
    const line = { kind, text, evidence, under, role: roleOf(text), first: at, last: at, code: [], ...more };
    this.lines.push(line);
    return line;
  }
}

function firstOf(node: Nodes): number {
  return (node.position?.start.line ?? 1) - 1;
}
