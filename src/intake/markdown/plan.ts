import { Refusal, type Report } from "../faults.ts";
import { refuseLongMarkdown } from "../formats/count-tasks.ts";
import { MARKDOWN, withoutPasteMarks } from "../formats/pasted.ts";
import { parseYaml } from "../formats/yaml.ts";
import type { PlanTree } from "../plan-file.ts";
import { type Entry, foldKey, type Mapping, type Value } from "../tree.ts";
import { type Block, Lines, parseBlocks } from "./blocks.ts";
import { Fields } from "./fields.ts";
import { labelOf, splitCheckbox } from "./labels.ts";
import { outline, type Section } from "./sections.ts";
import { reportCommandsOutsideTasks, reportSlips } from "./slips.ts";

/** A number or bullet is no part of a title, or renumbering the tasks would change their ids. */
const HEADING_MARKER = /^(?:\d{1,6}[.)]|[-*+])\s+/;

/** Reads Markdown into the same tree as a YAML plan. */
export function parseMarkdown(source: string, report: Report): PlanTree {
  const text = withoutPasteMarks(source, MARKDOWN);
  const lines = new Lines(text);
  const front = readFrontMatter(lines, report);
  if (front.end < lines.all.length) refuseLongMarkdown(text, lines.offset(front.end));
  const blocks = parseBlocks(lines, front.end);
  const { title, brief, sections } = outline(blocks, lines);
  reportSlips(blocks, lines, report);
  reportCommandsOutsideTasks(brief, lines, report);

  const ticked = new Set<Value>();
  const items = sections.flatMap((section) => {
    const task = readTask(section, lines, report);
    if (task?.ticked) ticked.add(task.mapping);
    return task?.mapping ?? [];
  });

  const at = items[0]?.at ?? 0;
  const entries: Entry[] = [{ key: "tasks", at, value: { kind: "list", at, items } }];
  let briefText = textOf(brief, lines);
  for (const entry of front.entries) {
    const key = foldKey(entry.key);
    if (key === "tasks") report(entry.at, "front matter cannot hold tasks.", 'Write them below it, as "##" headings.');
    else if (key === "brief" && entry.value.kind === "text") briefText = `${entry.value.text.trim()}\n\n${briefText}`;
    else entries.push(entry);
  }
  // These give way to the front matter's.
  entries.push({ ...textEntry("title", plainTitle(title?.text ?? ""), 0), merged: true });
  entries.push({ ...textEntry("brief", briefText, 0), merged: true });
  return { root: { kind: "mapping", at: 0, entries }, ticked };
}

/** `end` is the first line after the front matter. */
function readFrontMatter(lines: Lines, report: Report): { entries: Entry[]; end: number } {
  const open = lines.all.findIndex((line) => line.trim() !== "");
  const fence = lines.text(open).trimEnd();
  const at = lines.offset(open);
  if (fence === "+++") throw new Refusal(at, "this front matter is TOML.", 'Write it as YAML, between "---" lines.');
  if (fence !== "---") return { entries: [], end: 0 };

  const close = lines.all.findIndex((line, index) => index > open && /^(---|\.\.\.)\s*$/.test(line));
  if (close < 0) throw new Refusal(at, "this front matter is never closed.", 'Add a "---" line after the settings.');
  const root = parseYaml(lines.all.slice(0, close).join("\n"), report);
  if (root?.kind === "text" || root?.kind === "list") {
    report(root.at, "front matter must hold settings.", 'Write lines such as "setup: npm ci", or remove the "---".');
  }
  return { entries: root?.kind === "mapping" ? root.entries : [], end: close + 1 };
}

/** Undefined for an empty list item, which editors leave behind. */
function readTask(section: Section, lines: Lines, report: Report): { mapping: Mapping; ticked: boolean } | undefined {
  const { head, body } = section;
  const at = lines.offset(head.first, head.column);
  const fields = new Fields(lines, report);
  const [content] = head.children;
  let heading = head.text;
  if (content?.type === "heading" || content?.type === "paragraph") {
    const last = content.type === "heading" ? content.last : lastTitleLine(content, lines);
    for (let line = content.first; line <= last; line++) fields.taken.add(line);
    heading = content.text || [...fields.taken].map((line) => lines.inside(content, line)).join(" ");
  }

  const { ticked, rest } = splitCheckbox(plainTitle(heading).replace(HEADING_MARKER, ""));
  const aside = /\(([^()]*)\)$/.exec(rest);
  const label = labelOf(aside?.[1] ?? "");
  if (label?.key === "needs") fields.add(label.key, label.value, at);
  const title = label?.key === "needs" ? rest.slice(0, aside?.index).trim() : rest;

  fields.search(head.children);
  fields.search(body);
  const goal = [textOf(head.children, lines, fields.taken, content?.column), textOf(body, lines, fields.taken)];
  const entries = [textEntry("title", title, at), textEntry("goal", goal.join("\n\n"), at), ...fields.entries()];
  if (head.type === "item" && title === "" && goal.join("") === "" && entries.length === 2) return undefined;
  return { mapping: { kind: "mapping", at, entries }, ticked };
}

/** An item's title is its first line, with the lines that carry on the same sentence. */
function lastTitleLine(paragraph: Block, lines: Lines): number {
  let line = paragraph.first;
  for (; line < paragraph.last; line++) {
    const next = lines.inside(paragraph, line + 1);
    if (/[.:!?]$/.test(lines.inside(paragraph, line)) || !/^\p{Ll}/u.test(next) || labelOf(next)) break;
  }
  return line;
}

/** Bold marks go. Other markup stays, since `__init__.py` and `src/**` are more likely than emphasis. */
function plainTitle(text: string): string {
  return text.replace(/(?<!\S)\*\*(?=[^\s/*])([^*]+)\*\*/g, "$1").trim();
}

/** The blocks as written, less the `taken` lines, the list's indentation and any rule at the end. */
function textOf(blocks: readonly Block[], lines: Lines, taken?: ReadonlySet<number>, indent = 0): string {
  const kept: string[] = [];
  const margin = new RegExp(`^(?:\\t| {0,${indent}})`);
  let previous: Block | undefined;
  for (const block of blocks.slice(0, blocks.findLastIndex(({ type }) => type !== "rule") + 1)) {
    if (previous && block.first > previous.last + 1 && kept.at(-1) !== "") kept.push("");
    for (let line = block.first; line <= block.last; line++) {
      if (!taken?.has(line)) kept.push(indent > 0 ? lines.text(line).replace(margin, "") : lines.text(line));
    }
    previous = block;
  }
  return kept.join("\n").trim();
}

function textEntry(key: string, text: string, at: number): Entry {
  return { key, at, value: { kind: "text", at, text } };
}
