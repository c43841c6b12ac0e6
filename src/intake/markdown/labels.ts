import { foldKey } from "../tree.ts";

/** A line such as `**Needs:** schema`, with the task's key that it sets. */
export interface Label {
  key: string;
  value: string;
}

const KEYS = new Map([
  ...["id", "needs", "scope", "checks", "smoke", "agent", "project", "priority", "tags", "acceptance"].map(
    (key) => [key, key] as const,
  ),
  ["dependson", "needs"],
  ["after", "needs"],
  ["blockedby", "needs"],
  ["acceptancecriteria", "acceptance"],
]);

/** `Needs: a`, `**Needs:** a`, `**Needs**: a` and `**Needs: a**`, with `*` or `_`. */
const LABEL = /^([*_]{0,3})([a-z][a-z _-]{0,20}?)(\1)?\s?[:：]/i;
const CHECKBOX = /^\[\s?([xX✓✔]?)\ufe0f?\s?\](?:\s+|$)/;

export function labelOf(line: string): Label | undefined {
  const [head, mark = "", name = "", closed] = LABEL.exec(line) ?? [];
  const key = KEYS.get(foldKey(name));
  if (head === undefined || key === undefined) return undefined;
  const rest = line.slice(head.length);
  if (mark === "" || closed) return { key, value: rest.trim() };
  if (rest.startsWith(mark)) return { key, value: rest.slice(mark.length).trim() };
  return { key, value: (rest.endsWith(mark) ? rest.slice(0, -mark.length) : rest).trim() };
}

export function isCommandKey(key: string): boolean {
  return key === "checks" || key === "smoke";
}

export function splitCheckbox(text: string): { ticked: boolean; rest: string } {
  const [box = "", mark = ""] = CHECKBOX.exec(text) ?? [];
  return { ticked: mark !== "", rest: text.slice(box.length) };
}

/** The contents of the code spans in `text`, if it holds nothing else but commas and the like between them. */
export function codeSpans(text: string): string[] | undefined {
  const spans: string[] = [];
  let read = 0;
  for (const [part, , code = ""] of text.matchAll(/(`+)(?!`)(.*?[^`])\1(?!`)(?:[\s,;.]|and\b|then\b|&&?)*/gy)) {
    spans.push(code.trim());
    read += part.length;
  }
  return read === text.length && spans.length > 0 ? spans : undefined;
}
