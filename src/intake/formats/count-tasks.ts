import { MAX_TASKS, tooManyTasks } from "../limits.ts";

// Parsing 100,000 tasks of YAML or Markdown takes seconds. These scans refuse the usual shapes of a longer plan
// first. Any other shape is caught by the exact count after parsing.

export function refuseLongYaml(text: string): void {
  const block = /^["']?tasks["']? *: *(?:&\S+ *)?(?:#.*)?\n/im.exec(text);
  if (block) countBlockItems(text, block.index + block[0].length);
  const flow = /(?:^|[{,]) {0,8}["']?tasks["']? *:\s*\[/im.exec(text);
  if (flow) countFlowItems(text, flow.index + flow[0].length);
}

function countBlockItems(text: string, start: number): void {
  let indent: number | undefined;
  let count = 0;
  for (const { 0: lead, index } of text.slice(start).matchAll(/^ *[^\s#]/gm)) {
    const isItem = lead.endsWith("-");
    indent ??= lead.length;
    if (lead.length > indent) continue;
    if (!isItem) return;
    if (++count > MAX_TASKS) throw tooManyTasks(start + index + lead.length - 1);
  }
}

function countFlowItems(text: string, start: number): void {
  const tokens = /"(?:[^"\\\n]|\\.){0,9999}"|\B'[^'\n]{0,9999}'|\s#.*|[[\]{}]|,(?!\s*\])/g;
  let depth = 0;
  let count = 1;
  for (const { 0: token, index } of text.slice(start).matchAll(tokens)) {
    if (token === "[" || token === "{") depth++;
    else if ((token === "]" || token === "}") && --depth < 0) return;
    else if (token === "," && depth === 0 && ++count > MAX_TASKS) throw tooManyTasks(start + index);
  }
}

const MARKDOWN_MARKS = new RegExp(
  [
    /^(?<heading> {0,3}##[ \t]|\p{L}.*\n---+ *$)/u,
    /^(?<indent> {0,3})(?:[-*+]|\d+[.)])[ \t](?!\W{0,4}(?:needs|depends|after|blocked))/,
    /^(?:```+|~~~+|<!--)|-->/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gimu",
);

export function refuseLongMarkdown(text: string, start: number): void {
  const headings: number[] = [];
  const underlined: number[] = [];
  const items: number[] = [];
  let margin = Infinity;
  let closer: string | undefined;
  for (const { 0: mark, index, groups: { heading, indent } = {} } of text.slice(start).matchAll(MARKDOWN_MARKS)) {
    if (closer !== undefined) {
      if (mark.startsWith(closer) || (closer === "-->" && mark.includes(closer))) closer = undefined;
    } else if (heading !== undefined) {
      (heading.includes("\n") ? underlined : headings).push(index);
    } else if (indent !== undefined) {
      margin = Math.min(margin, indent.length);
      if (indent.length === margin) items.push(index);
    } else if (mark !== "-->") {
      closer = mark === "<!--" ? "-->" : mark;
    }
  }
  const first = [headings, underlined, items].find((marks) => marks.length > 0)?.[MAX_TASKS];
  if (first !== undefined) throw tooManyTasks(start + first);
}
