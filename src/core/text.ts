// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must be removed
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must be removed
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Outside text with nothing left in it that a terminal would obey. */
export function printable(text: string): string {
  return text.search(CONTROLS) < 0 ? text : text.replace(ESCAPES, "").replace(CONTROLS, "");
}

/** At most `limit` characters, ending in `mark` when some were cut. */
export function clip(text: string, limit: number, mark = "…"): string {
  if (text.length <= limit) return text;
  return text.slice(0, Math.max(0, limit - mark.length)).replace(/[\ud800-\udbff]$/, "") + mark;
}

export function oneLine(text: string, limit: number): string {
  return clip(
    printable(text)
      .replace(/\s{2,}|[^\S ]/g, " ")
      .trim(),
    limit,
  );
}

/** A whole number as "12,345". `toLocaleString` would spend ten milliseconds on loading locales. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b and c", or "a, b and 7 more". */
export function listOf(items: readonly string[], limit = 5): string {
  const shown = items.length > limit ? [...items.slice(0, limit), `${items.length - limit} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  const pad = (value: number): string => String(value % 60).padStart(2, "0");
  return minutes < 60 ? `${minutes}m${pad(seconds)}s` : `${Math.floor(minutes / 60)}h${pad(minutes)}m`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 8);
}

/** A word that a POSIX shell reads back as it is. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Replaces each `{{name}}` that has a value. Values are not searched again. */
export function fillTemplate(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? whole) : whole,
  );
}

export function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** The flags that were given, as they are typed: `{ extraUsage: true, budget: "5" }` gives `--extra-usage --budget 5`. */
export function typedFlags(given: Record<string, boolean | string | readonly string[] | undefined>): string[] {
  return Object.entries(given).flatMap(([key, value]) => {
    const flag = `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    if (value === undefined || typeof value === "boolean") return value ? flag : [];
    return [value].flat().map((each) => `${flag} ${shellWord(each)}`);
  });
}

/** For a sentence that is to go on. */
export function withoutStop(sentence: string): string {
  return sentence.replace(/\.$/, "");
}
