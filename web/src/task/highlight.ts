import { normalizeTokens, Prism, type Token } from "prism-react-renderer";
import type { DiffLine } from "./diff-files.ts";

/** Some grammars take time that grows with the square of a line's length. */
const LONGEST_LINE = 500;

/** Endings that are not a grammar's name. */
const GRAMMARS = new Map(
  Object.entries({
    js: "mjs cjs",
    ts: "mts cts",
    rust: "rs",
    c: "h",
    cpp: "cc cxx hpp",
    clike: "java cs scala dart php",
    css: "scss less",
    markup: "htm vue svelte",
    json: "jsonc",
  }).flatMap(([grammar, endings]) => endings.split(" ").map((ending) => [ending, grammar])),
);

const highlighted = new WeakMap<DiffLine, Token[]>();

/** A line is highlighted with its neighbours on the same side, when the first of them is drawn. */
export function tokensOf(line: DiffLine, path: string): Token[] {
  const plain = [{ types: [], content: line.text }];
  const ending = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  const name = GRAMMARS.get(ending) ?? ending;
  const grammar = Object.hasOwn(Prism.languages, name) ? Prism.languages[name] : undefined;
  if (typeof grammar !== "object" || line.text.length > LONGEST_LINE) return plain;
  if (!highlighted.has(line)) {
    const other = line.kind === "removed" ? "added" : "removed";
    const side = line.passage.filter(({ kind, text }) => kind !== other && text.length <= LONGEST_LINE);
    // Prism would take a carriage return for a line break.
    const source = side.map(({ text }) => text.replaceAll("\r", " ")).join("\n");
    const lines = normalizeTokens(Prism.tokenize(source, grammar));
    for (const [index, each] of side.entries()) {
      // Only lengths are taken from the tokens, so what is shown is always the line itself.
      let end = 0;
      const tokens = (lines[index] ?? []).map(({ types, content }) => {
        end += content.length;
        return { types, content: each.text.slice(end - content.length, end) };
      });
      highlighted.set(each, [...tokens, { types: [], content: each.text.slice(end) }]);
    }
  }
  return highlighted.get(line) ?? plain;
}
