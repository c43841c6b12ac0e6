import type { TaskStatus } from "../core/task.ts";
import { printable } from "../core/text.ts";
import { terminal } from "./output.ts";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Colour = keyof typeof CODES;

const STATUS_COLOURS: Partial<Record<TaskStatus, Colour>> = {
  working: "cyan",
  verifying: "cyan",
  delivered: "green",
  landed: "green",
  blocked: "red",
};

export function paint(colour: Colour, text: string, stream = terminal()): string {
  return stream?.isTTY && stream.hasColors() ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
}

export function paintStatus(status: TaskStatus): string {
  return paint(STATUS_COLOURS[status] ?? "dim", status);
}

export function nextLine(command: string | null): string[] {
  return command ? [`${paint("bold", "Next:")} ${command}`] : [];
}

/** As text, because Node looks up a literal's Unicode classes as it loads the file, needed or not. */
const WIDE = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]`;

/** Near enough: East Asian characters and emoji take two columns, and marks none. */
function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const plain = printable(text).replace(/\p{M}/gu, "");
  return [...plain].length + (plain.match(new RegExp(WIDE, "gu"))?.length ?? 0);
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

export function table(rows: readonly string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  return rows.map((row) =>
    row
      .flatMap((cell, column) => (widths[column] ? pad(cell, widths[column]) : []))
      .join("  ")
      .trimEnd(),
  );
}

export function headed(header: readonly string[], rows: readonly string[][]): string[] {
  return table([header.map((name) => paint("dim", name)), ...rows]);
}

/** Rows of a label and its value. One with no value is left out. */
export function labelled(rows: readonly unknown[][]): string[] {
  return table(rows.flatMap(([label, value]) => (value ? [[`  ${paint("dim", String(label))}`, String(value)]] : [])));
}

export function wrap(text: string, width: number): string[] {
  return text.trim().match(new RegExp(`\\S.{0,${width - 2}}(?=\\s|$)|\\S+`, "g")) ?? [];
}

export function indented(text: string, margin = "  "): string {
  return text.replace(/^(?=.)/gm, margin);
}

/** A copy in which no string holds anything that a terminal would obey. */
export function harmless<Data>(data: Data): Data {
  const copy = (value: unknown): unknown => {
    if (typeof value === "string") return printable(value);
    if (Array.isArray(value)) return value.map(copy);
    if (typeof value !== "object" || value === null) return value;
    const fields: Record<string, unknown> = { ...value };
    for (const name in fields) fields[name] = copy(fields[name]);
    return fields;
  };
  return copy(data) as Data;
}

export function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ["", paint("bold", heading), ...lines.map((line) => indented(line))] : [];
}
