import type { Block, Lines } from "./blocks.ts";
import { labelOf } from "./labels.ts";

/** One task's part of the document. */
export interface Section {
  /** Its `##` heading or list item. */
  head: Block;
  /** The top-level blocks after the head that belong to it. */
  body: Block[];
}

export interface Outline {
  title: Block | undefined;
  /** The blocks that belong to no task. */
  brief: Block[];
  sections: Section[];
}

export function outline(parsed: readonly Block[], lines: Lines): Outline {
  const blocks = separateRules(parsed);
  const byHeading = blocks.some((block) => block.level === 2);
  const result: Outline = { title: undefined, brief: [], sections: [] };
  let current: Section | undefined;
  for (const block of blocks) {
    const staysInTask = byHeading ? block.level !== 1 && block.level !== 2 : isStrayLabel(block, lines);
    if (current && staysInTask) {
      current.body.push(block);
    } else if (byHeading ? block.level === 2 : block.type === "item") {
      current = { head: block, body: [] };
      result.sections.push(current);
    } else {
      current = undefined;
      if (block.level === 1 && !result.title && result.sections.length === 0) result.title = block;
      // Headings and rules between tasks only group them.
      else if (result.sections.length === 0 || !["heading", "rule"].includes(block.type)) result.brief.push(block);
    }
  }
  return result;
}

/** Text with `---` right under it is a heading to Markdown. Among `##` headings, it was meant as text and a rule. */
function separateRules(blocks: readonly Block[]): readonly Block[] {
  if (!blocks.some((block) => block.level === 2 && block.first === block.last)) return blocks;
  return blocks.flatMap((block): Block[] => {
    if (block.level !== 2 || block.first === block.last) return [block];
    return [
      { ...block, type: "paragraph", level: 0, last: block.last - 1 },
      { ...block, type: "rule", level: 0, first: block.last },
    ];
  });
}

/** A label that was not indented under its list item. An item such as "Tags: add them" is a task, though. */
function isStrayLabel(block: Block, lines: Lines): boolean {
  if (block.type === "paragraph") return labelOf(lines.inside(block, block.first)) !== undefined;
  const [content] = block.children;
  return content !== undefined && labelOf(lines.inside(content, content.first))?.key === "needs";
}
