import parseDiff from "parse-diff";
import { withMarks } from "./marks.ts";

export interface DiffLine {
  kind: "added" | "removed" | "same";
  old: number | null;
  new: number | null;
  text: string;
  /** The lines that it is highlighted with, itself among them. */
  passage: DiffLine[];
}

export type FileRow = DiffLine | { kind: "hunk" | "note"; text: string };

export interface DiffFile {
  /** With marks for hidden characters. */
  path: string;
  oldPath: string;
  change: "added" | "deleted" | "renamed" | "copied" | "changed";
  added: number;
  removed: number;
  rows: FileRow[];
}

const LONGEST_PASSAGE = 200;
const ESCAPED: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPED[code] ?? code),
    );
}

const shown = (path: string): string => withMarks(path).replaceAll("\n", "‹LF›");

function rowsOf({ content, changes }: parseDiff.Chunk): FileRow[] {
  let passage: DiffLine[] = [];
  const rows = changes.map((change): FileRow => {
    if (change.content.startsWith("\\")) return { kind: "note", text: "No line break at the end of the file" };
    if (passage.length === LONGEST_PASSAGE) passage = [];
    const text = change.content.slice(1);
    const line: DiffLine =
      change.type === "normal"
        ? { kind: "same", old: change.ln1, new: change.ln2, text, passage }
        : change.type === "add"
          ? { kind: "added", old: null, new: change.ln, text, passage }
          : { kind: "removed", old: change.ln, new: null, text, passage };
    passage.push(line);
    return line;
  });
  return [{ kind: "hunk", text: withMarks(content) }, ...rows];
}

/** The header is read here, since parse-diff knows no rename or binary file, and trims some names. */
function fileOf(section: string): DiffFile {
  const hunksAt = section.indexOf("\n@@ ");
  const [names = "", ...header] = (hunksAt < 0 ? section : section.slice(0, hunksAt)).split("\n");
  const field = (name: string): string | undefined =>
    header.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
  const [renamed, copied] = [field("rename from"), field("copy from")];
  const moved = field("rename to") ?? field("copy to");
  // Without a move both names are the same, so a space in them cannot mislead.
  const path = moved ? unquoted(moved) : unquoted(names.slice(0, Math.floor(names.length / 2))).slice(2);
  const [parsed] = hunksAt < 0 ? [] : parseDiff(`diff --git a/f b/f${section.slice(hunksAt)}`);
  const change = field("new file")
    ? "added"
    : field("deleted file")
      ? "deleted"
      : renamed
        ? "renamed"
        : copied
          ? "copied"
          : "changed";
  const notes = [
    field("old mode") && `The mode changed from ${field("old mode")} to ${field("new mode")}`,
    field("Binary files") && "A binary file, which is not shown",
  ].flatMap((text): FileRow[] => (text ? [{ kind: "note", text }] : []));
  const rows = [...notes, ...(parsed?.chunks.flatMap(rowsOf) ?? [])];
  return {
    path: shown(path),
    oldPath: shown(unquoted(renamed ?? copied ?? "") || path),
    change,
    added: parsed?.additions ?? 0,
    removed: parsed?.deletions ?? 0,
    rows: rows.length > 0 ? rows : [{ kind: "note", text: moved ? "Its content is the same" : "No lines" }],
  };
}

/** A last line with no line break is where the diff was cut, and is left out. */
export function filesOf(diff: string): DiffFile[] {
  const whole = diff.slice(0, Math.max(0, diff.lastIndexOf("\n")));
  return `\n${whole}`.split("\ndiff --git ").slice(1).map(fileOf);
}
