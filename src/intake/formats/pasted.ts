// Text copied from a chat or a web page brings marks of its own. Each is replaced by spaces, so offsets still hold.

const FENCED = /^(\s*)(`{3,} ?(\w*))[ \t]*\n/;
const LINE_START = /^[ \t\u00a0]*(?:(?:#{1,6}|[-*+]|\d+[.)]|[\w-]+:)[ \u00a0]+){0,8}/gm;

/** What a fence around YAML or JSON may be marked as. */
export const DATA = ["", "yaml", "yml", "json", "jsonc"];
export const MARKDOWN = ["md", "markdown"];

/** The text as its author saw it. A code fence around all of it goes only if it names one of `languages`. */
export function withoutPasteMarks(text: string, languages: readonly string[]): string {
  return plainSpaces(unfence(text, languages));
}

function unfence(text: string, languages: readonly string[]): string {
  const [, lead = "", opener = "", language] = FENCED.exec(text) ?? [];
  if (language === undefined || !languages.includes(language.toLowerCase())) return text;
  const end = text.trimEnd().lastIndexOf("\n") + 1;
  if (!/^`{3,}\s*$/.test(text.slice(end))) return text;
  return lead + " ".repeat(opener.length) + text.slice(lead.length + opener.length, end);
}

/** A no-break space looks like a space, but neither indents nor ends a marker or key. Inside a value it stays. */
function plainSpaces(text: string): string {
  return text.includes("\u00a0") ? text.replace(LINE_START, (start) => start.replaceAll("\u00a0", " ")) : text;
}
