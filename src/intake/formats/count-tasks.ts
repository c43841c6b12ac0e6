import { MAX_TASKS, tooManyTasks } from "../limits.ts";

// Parsing 100,000 tasks of YAML or Markdown takes seconds. These scans refuse the usual shapes of a longer plan
// first. Any other shape is caught by the exact count after parsing.

export function refuseLongYaml(text: string): void {
  const block = /^["']?tasks["']? *: *(?:#.*)?\n/im.exec(text);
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

export function refuseLongMarkdown(text: string, start: number): void {
  const headings: number[] = [];
  const items: number[] = [];
  let closer: string | undefined;
  const marks = /^(?:## |(?:[-*+]|\d+[.)]) (?!\W{0,4}(?:needs|depends|after))|```+|~~~+|<!--)|-->/gim;
  for (const { 0: mark, index } of text.slice(start).matchAll(marks)) {
    if (closer !== undefined) closer = mark.startsWith(closer) ? undefined : closer;
    else if (mark === "## ") headings.push(index);
    else if (mark.endsWith(" ")) items.push(index);
    else if (mark !== "-->") closer = mark === "<!--" ? "-->" : mark;
  }
  const isUnderlined = /^---+ *$/m.test(text.slice(start));
  const first = (headings.length > 0 || isUnderlined ? headings : items)[MAX_TASKS];
  if (first !== undefined) throw tooManyTasks(start + first);
}
