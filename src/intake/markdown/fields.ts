import { quote, type Report } from "../faults.ts";
import { joinCommands } from "../settings/commands.ts";
import type { Entry, Scalar } from "../tree.ts";
import { splitAtCommas } from "../values.ts";
import type { Block, Lines } from "./blocks.ts";
import { codeSpans, isCommandKey, type Label, labelOf, splitCheckbox } from "./labels.ts";

const SINGLE_KEYS = ["id", "agent", "project", "priority"];

/** Collects the labelled lines of one task. Code blocks, quotes and HTML are never searched for them. */
export class Fields {
  /** The lines that were read, and so are no part of the goal. */
  readonly taken = new Set<number>();
  private readonly found: { key: string; value: Scalar }[] = [];
  private sawBefore = false;

  constructor(
    private readonly lines: Lines,
    private readonly report: Report,
  ) {}

  /** Searches `blocks` and their own list items. Labels nested deeper belong to some point of the goal. */
  search(blocks: readonly Block[], nested = false): void {
    for (const [index, block] of blocks.entries()) {
      if (this.taken.has(block.last)) continue;
      if (block.type === "item" && !nested) this.search(block.children, true);
      if (block.type === "paragraph") this.searchParagraph(block, blocks, index + 1);
      else if (block.type === "heading") this.searchHeading(block, blocks, index + 1);
    }
  }

  add(key: string, text: string, at: number): void {
    for (const each of this.valuesIn(key, text, at)) this.found.push({ key, value: { kind: "text", at, text: each } });
  }

  /** Lines with the same label add up, except where only one value makes sense. */
  entries(): Entry[] {
    const entries: Entry[] = [];
    const lists = new Map<string, Scalar[]>();
    for (const { key, value } of this.found) {
      const list = lists.get(key);
      if (SINGLE_KEYS.includes(key)) entries.push({ key, at: value.at, value });
      else if (list) list.push(value);
      else {
        const items = [value];
        lists.set(key, items);
        entries.push({ key, at: value.at, value: { kind: "list", at: value.at, items } });
      }
    }
    return entries;
  }

  /** A heading is a label only over its list or code block, or with needs or commands in it. "After" is never one. */
  private searchHeading(block: Block, siblings: readonly Block[], next: number): void {
    const label = labelOf(block.text) ?? labelOf(`${block.text}:`);
    if (!label || /^[*_]*after/i.test(block.text)) return;
    const hasValue = label.key === "needs" ? label.value !== "" : isCommandKey(label.key) && !!codeSpans(label.value);
    if (hasValue) this.add(label.key, label.value, this.lines.offset(block.first));
    if (hasValue || (label.value === "" && this.readBelow(label.key, siblings, next))) {
      this.take(block.first, block.last);
    }
  }

  private searchParagraph(block: Block, siblings: readonly Block[], next: number): void {
    for (let line = block.first; line <= block.last; line++) {
      const label = this.taken.has(line) ? undefined : this.labelAt(block, line);
      if (!label) continue;
      const first = line;
      const at = this.lines.offset(line, this.lines.text(line).lastIndexOf(label.value));
      const parts = [label.value];
      while (line < block.last && continues(label.key, parts.at(-1) ?? "", this.lines.inside(block, line + 1))) {
        parts.push(this.lines.inside(block, ++line));
      }
      const value = parts.join(" ").trim();
      if (value !== "") this.add(label.key, value, at);
      else if (line === block.last && !this.readBelow(label.key, siblings, next)) {
        const message = `nothing follows ${quote(this.lines.inside(block, line))}.`;
        if (siblings[next]?.type === "paragraph") this.report(at, message, "Put its value on this line, or in a list.");
      }
      this.take(first, line);
    }
  }

  private labelAt(block: Block, line: number): Label | undefined {
    // Neither a line break's backslash nor a comment shows on the page.
    const text = this.lines.inside(block, line).replace(/\\$|<!--[^<>]*-->$/, "");
    // "Before: 3 s" and "After: 1 s" describe a change, and name no need.
    this.sawBefore ||= /^[*_]*before[*_]*:/i.test(text);
    return this.sawBefore && /^[*_]*after/i.test(text) ? undefined : labelOf(text);
  }

  /** Reads the list or code block under a label that has no value of its own. Says whether there was one. */
  private readBelow(key: string, blocks: readonly Block[], start: number): boolean {
    const below = blocks[start];
    if (below?.type === "code" && isCommandKey(key)) {
      const text = joinCommands(commandLines(below.text)) ?? "";
      this.found.push({ key, value: { kind: "text", at: this.lines.offset(below.first), text } });
      this.take(below.first, below.last);
      return true;
    }
    let index = start;
    for (let item = below; item?.type === "item"; item = blocks[++index]) {
      const [content = item] = item.children;
      const text = this.lines.all
        .slice(content.first, item.last + 1)
        .join("\n")
        .slice(content.column);
      if (labelOf(text)) break;
      const value = splitCheckbox(text.replace(/\s+/g, " ").trim()).rest;
      // Spaces inside a command count.
      const written = isCommandKey(key) ? splitCheckbox(text.trim()).rest : value;
      if (content !== item) this.add(key, written, this.lines.offset(content.first, content.column));
      this.take(item.first, item.last);
    }
    return index > start;
  }

  private valuesIn(key: string, text: string, at: number): string[] {
    if (key === "needs" || key === "acceptance") return [text];
    const spans = codeSpans(text);
    if (spans) return spans;
    if (SINGLE_KEYS.includes(key)) return [text];
    if (/^(none|n\/a|[-–—])\.?$/i.test(text)) return [];
    if (!isCommandKey(key)) return splitAtCommas(text).flatMap((part) => codeSpans(part) ?? part);
    // Only backticks tell a command from a sentence, and a sentence must never reach a shell.
    const suggestion = 'Put each command in backticks with no other words, or move a sentence to "Acceptance:".';
    this.report(at, `${quote(text)} is not marked as a command.`, suggestion);
    return [];
  }

  private take(first: number, last: number): void {
    for (let line = first; line <= last; line++) this.taken.add(line);
  }
}

/** Whether a value that was wrapped goes on in the `next` line. */
function continues(key: string, value: string, next: string): boolean {
  if (labelOf(next)) return false;
  return value === "" || /(,| and)$/.test(value) || (key === "acceptance" && /^\p{Ll}/u.test(next));
}

function commandLines(code: string): string[] {
  const lines = code.split(/(?<!\\)\n/).map((line) => line.trim().replace(/^\$ /, ""));
  return lines.filter((line) => line !== "" && !line.startsWith("#"));
}
