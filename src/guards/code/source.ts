import type { Language } from "../paths.ts";
import { mask } from "./mask.ts";
import { firstFrom, type Span } from "./span.ts";

/** Brackets that lie deeper are not paired, which keeps the work on nested spans linear. */
export const DEEPEST = 64;
const LONGEST_STATEMENT = 400;

/** A program's text, with its brackets paired. */
export class Source {
  readonly plain: string;
  readonly code: string;
  private readonly partners = new Map<number, number>();
  private lines: { start: number }[] | undefined;

  constructor(
    readonly text: string,
    readonly language: Language,
  ) {
    ({ plain: this.plain, code: this.code } = mask(text, language));
    const open: number[] = [];
    for (const { 0: bracket, index } of this.code.matchAll(/[()[\]{}]/g)) {
      if ("([{".includes(bracket)) {
        open.push(index);
        continue;
      }
      const start = open.pop();
      if (start !== undefined && open.length < DEEPEST) this.partners.set(start, index).set(index, start);
    }
  }

  /** The other bracket of a pair. Anything else is its own partner. */
  partner(offset: number): number {
    return this.partners.get(offset) ?? offset;
  }

  lineAt(offset: number): number {
    this.lines ??= [...this.text.matchAll(/\n/g)].map(({ index }) => ({ start: index }));
    return firstFrom(this.lines, offset) + 1;
  }

  codeOf({ start, end }: Span): string {
    return this.code.slice(start, end);
  }

  plainOf({ start, end }: Span): string {
    return this.plain.slice(start, end);
  }

  /** The same for two pieces that differ only in layout, comments and quotes. */
  keyOf(span: Span): string {
    return this.plainOf(span)
      .replace(/[\s;]+/g, "")
      .replace(/['`]/g, '"')
      .replace(/,(?=[)\]}])/g, "");
  }

  before(offset: number, length = 80): string {
    return this.code.slice(Math.max(0, offset - length), offset);
  }

  skipSpace(offset: number): number {
    const space = /\s{0,2000}/y;
    space.lastIndex = offset;
    return offset + (space.exec(this.code)?.[0].length ?? 0);
  }

  /** Brackets are stepped over, and so is a line break in the middle of an expression. */
  statementEnd(start: number): number {
    let last = "";
    let at = start;
    for (let steps = 0; at < this.code.length && steps < LONGEST_STATEMENT; at++, steps++) {
      const char = this.code[at] ?? "";
      if (";)]}".includes(char)) break;
      if (char === "\n" && !/[=&|+.\\?]/.test(last) && !/[.?]/.test(this.code[this.skipSpace(at)] ?? "")) break;
      if (char === '"') at = Math.max(at, this.code.indexOf('"', at + 1));
      else at = Math.max(at, this.partner(at));
      if (char.trim()) last = char === ">" && last === "=" ? "=" : char;
    }
    return at;
  }

  /** What stands between the commas of the bracket at `open`. */
  items(open: number): Span[] {
    const close = this.partner(open);
    const items: Span[] = [];
    let start = open + 1;
    for (let at = start; at <= close; at++) {
      if (at < close && this.code[at] !== ",") {
        at = Math.max(at, this.partner(at));
        continue;
      }
      const first = this.skipSpace(start);
      if (first < at) items.push({ start: first, end: at });
      start = at + 1;
    }
    return items;
  }
}
