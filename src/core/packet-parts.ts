import type { Contract } from "./definition.ts";
import type { Changes } from "./task.ts";
import { clip, plural, printable } from "./text.ts";

const LIMITS = { rules: 32_000, said: 8_000, messages: 20 };

/** Leaves out the empty ones. */
export function paragraphs(parts: readonly (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function list(heading: string, items: readonly string[]): string {
  return items.length === 0 ? "" : `${heading}\n\n${items.map((item) => `- ${item}`).join("\n")}`;
}

export function untrusted(source: string, text: string): string {
  return `<untrusted source="${source}">\n${printable(text).replace(/<(?=\s*\/?\s*untrusted)/gi, "&lt;")}\n</untrusted>`;
}

export function describeGoal({ title, goal }: Contract, brief: string): string {
  return paragraphs([
    `## Goal\n\n${paragraphs([title, goal !== title && goal])}`,
    brief && `## The plan that this task is part of\n\n${brief}`,
  ]);
}

/** `rest` tells how to read what is cut. */
export function clipRules(text: string, rest: string): string {
  return clip(text.trim(), LIMITS.rules, `\n[Cut. ${rest}]`);
}

/** `hint` follows the number of files that are left out. */
export function changedFiles(changes: Changes | null, hint = ""): string {
  const more = changes ? changes.total - changes.files.length : 0;
  const files = [...(changes?.files ?? []), ...(more > 0 ? [`[and ${plural(more, "more file")}${hint}]`] : [])];
  return untrusted("changed files", files.join("\n"));
}

export function describeSaid(messages: readonly string[]): string[] {
  if (messages.length === 0) return [];
  return [
    "## What the user told the worker\n\nWhere this differs from the goal or the criteria, it is what the user wants.",
    messages.length > LIMITS.messages ? "[Older messages are cut.]" : "",
    ...messages.slice(-LIMITS.messages).map((text) => `The user said:\n\n${clip(text, LIMITS.said)}`),
  ];
}
