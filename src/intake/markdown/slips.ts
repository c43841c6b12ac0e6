import type { Report } from "../faults.ts";
import { SETTING_NAMES } from "../settings/table.ts";
import { foldKey } from "../tree.ts";
import type { Block, Lines } from "./blocks.ts";
import { codeSpans, isCommandKey, labelOf } from "./labels.ts";

// Any text is valid Markdown, so these slips would drop a task, a setting or a check with no word of it.

const FRONT_MATTER_KEYS = new Set(["id", "title", ...SETTING_NAMES].map(foldKey));

export function reportSlips(blocks: readonly Block[], lines: Lines, report: Report): void {
  for (const block of blocks) {
    if (isLateFrontMatter(block, lines)) {
      report(lines.offset(block.first - 1), "this front matter is not at the top.", "Move it to the first line.");
    }
    if (block.type !== "paragraph") continue;
    for (let line = block.first; line <= block.last; line++) {
      if (!/^##\p{L}/u.test(lines.text(line))) continue;
      report(lines.offset(line), "this is not a heading.", 'Put a space after "##".');
    }
  }
  const last = blocks.at(-1);
  const closer = last && missingCloser(last, lines);
  if (closer) {
    report(lines.offset(last.first), "this is never closed, so it hides all below it.", `Add a "${closer}" line.`);
  }
}

function isLateFrontMatter(block: Block, lines: Lines): boolean {
  const key = /^([a-z][\w-]*):(?: |$)/.exec(lines.text(block.first))?.[1];
  return key !== undefined && FRONT_MATTER_KEYS.has(foldKey(key)) && lines.text(block.first - 1).trim() === "---";
}

/** What should have ended a code block or a comment. */
function missingCloser(block: Block, lines: Lines): string | undefined {
  const [first = "", ...rest] = lines.all.slice(block.first, block.last + 1);
  const opener = /^ {0,3}(`{3,}|~{3,}|<!--)/.exec(first)?.[1];
  if (opener === "<!--") return [first, ...rest].some((line) => line.includes("-->")) ? undefined : "-->";
  if (opener === undefined || block.type !== "code") return undefined;
  return rest.at(-1)?.trim().startsWith(opener) ? undefined : opener;
}

/** A check that was meant for every task must not pass as prose. */
export function reportCommandsOutsideTasks(blocks: readonly Block[], lines: Lines, report: Report): void {
  for (const block of blocks.flatMap((each) => (each.type === "item" ? each.children : each))) {
    if (block.type !== "paragraph") continue;
    for (let line = block.first; line <= block.last; line++) {
      const label = labelOf(lines.inside(block, line));
      if (!label || !isCommandKey(label.key) || !codeSpans(label.value)) continue;
      const suggestion = `Move it under a task, or set "${label.key}" for every task in the front matter.`;
      report(lines.offset(line), "this command belongs to no task.", suggestion);
    }
  }
}
