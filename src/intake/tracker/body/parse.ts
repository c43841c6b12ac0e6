import type { Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { printable } from "../../../core/text.ts";
import { MAX_BODY_LENGTH, MAX_BODY_LINES } from "../limits.ts";

const MAX_NESTING = 32;
const TOO_DEEP = new RegExp(
  `^(?:[ \\t]{0,8}(?:>|[-*+][ \\t]|\\d{1,9}[.)][ \\t])){${MAX_NESTING}}|^(?: {${4 * MAX_NESTING}}|\\t{${MAX_NESTING}})\\s*[-*+\\d]`,
);
const MAX_MARKS = 600;
const INLINE = [
  "gfmFootnoteCall",
  "gfmPotentialFootnoteCall",
  "attention",
  "strikethrough",
  "codeText",
  "htmlText",
  "labelStartImage",
  "labelStartLink",
  "labelEnd",
];
// Bare URLs are found in the text instead, as they must be in code too.
const AUTOLINKS = ["emailAutolink", "protocolAutolink", "wwwAutolink"];
const TO_TREE = gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] }));

/** The body's lines and its tree, or why it is not parsed. */
export function parseBody(body: string): { source: string[]; root: Root } | { problem: string } {
  if (body.length > MAX_BODY_LENGTH) return { problem: `is longer than ${MAX_BODY_LENGTH} characters` };
  // A no-break space after `##` or `-` is a slip of the keyboard, which would hide the heading or the item.
  const source = openTaskLists(printable(restoreLineEnds(body)).replaceAll("\u00a0", " ").split("\n"));
  if (source.length > MAX_BODY_LINES) return { problem: `has more than ${MAX_BODY_LINES} lines` };
  if (source.some((line) => TOO_DEEP.test(line))) return { problem: `is nested ${MAX_NESTING} levels deep or more` };
  const isWide = source.some((line) => line.split("|").length > MAX_MARKS);
  const disable = { null: [...AUTOLINKS, ...(isDense(source) ? INLINE : []), ...(isWide ? ["table"] : [])] };
  return {
    source,
    root: fromMarkdown(source.join("\n"), { extensions: [gfm(), { disable }], mdastExtensions: TO_TREE }),
  };
}

/** A body pasted from a shell has `\n` for its line ends. One that only talks about `\n` has real ones too. */
function restoreLineEnds(body: string): string {
  const text = body.replace(/\r\n?/g, "\n");
  const outsideCode = text.replace(/(?<!`)`[^`\n]{1,200}`(?!`)/g, "");
  const literal = outsideCode.match(/\\n(?:\\[rn]|[-*#|>A-Z]|\d+\. )/g)?.length ?? 0;
  return literal > text.trim().split("\n").length - 1 ? text.replace(/(?:\\r)?\\n/g, "\n") : text;
}

/** GitHub wrote task lists inside a code fence of their own. They are no code. */
function openTaskLists(source: readonly string[]): string[] {
  let inside = false;
  return source.map((line) => {
    if (line.trim() !== (inside ? "```" : "```[tasklist]")) return line;
    inside = !inside;
    return "";
  });
}

/** The time for inline markup grows with the square of a paragraph's marks, so such a body is read without it. */
function isDense(source: readonly string[]): boolean {
  let marks = 0;
  let total = 0;
  for (const line of source) {
    if (/^\s*(?:$|[-*+] |\d{1,9}\. )/.test(line)) marks = 0;
    const found = line.match(/[*_~[\]`<]/g)?.length ?? 0;
    marks += found;
    total += found;
    if (marks > MAX_MARKS * (line.startsWith("|") ? 4 : 1) || total > 20 * MAX_MARKS) return true;
  }
  return false;
}
