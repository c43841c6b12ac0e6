import { printable } from "./text.ts";

export function list(heading: string, items: readonly string[]): string {
  return items.length === 0 ? "" : `${heading}\n\n${items.map((item) => `- ${item}`).join("\n")}`;
}

export function untrusted(source: string, text: string): string {
  return `<untrusted source="${source}">\n${printable(text).replace(/<(?=\s*\/?\s*untrusted)/gi, "&lt;")}\n</untrusted>`;
}
