import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { Source } from "../code/source.ts";
import type { Span } from "../code/span.ts";
import { unquote } from "../code/tokens.ts";

/** One value of a configuration file. A list gives one for each item, and `index` says which. */
export interface Setting {
  keys: string[];
  value: string;
  index: number;
}

export const LONGEST_CONFIG = 500_000;
const DEEPEST = 12;

/** Undefined for a file that cannot be parsed. Its tool then fails by itself. */
export function settingsOf(name: string, text: string): Setting[] | undefined {
  try {
    if (name.endsWith(".toml")) return flatten(parseToml(text), []);
    if (/\.ya?ml$/.test(name))
      return flatten(parseYaml(text, { logLevel: "error", uniqueKeys: false, prettyErrors: false }), []);
    if (/\.(?:ini|cfg)$|^\.(?:coveragerc|flake8|npmrc|pylintrc)$/.test(name)) return flatten(iniOf(text), []);
    return literalsOf(new Source(text, "javascript"));
  } catch {
    return undefined;
  }
}

function flatten(data: unknown, keys: string[], index = 0): Setting[] {
  if (keys.length > DEEPEST) return [];
  if (Array.isArray(data)) return data.flatMap((item, at) => flatten(item, keys, index || at));
  if (typeof data !== "object" || data === null) return [{ keys, value: String(data), index }];
  return Object.entries(data).flatMap(([key, value]) => flatten(value, [...keys, key], index));
}

/** Keys before the first section are under the empty name. */
export function iniOf(text: string): Record<string, Record<string, string> | undefined> {
  const sections = new Map<string, Map<string, string>>();
  let section = new Map<string, string>();
  let key = "";
  sections.set("", section);
  for (const line of text.split("\n")) {
    const trimmed = line.trim();
    const separator = trimmed.search(/[=:]/);
    if (/^(?:[#;]|$)/.test(trimmed)) continue;
    if (line.startsWith("[")) {
      section = new Map();
      sections.set(trimmed.slice(1, -1), section);
    } else if (/^\s/.test(line) || separator < 0) {
      section.set(key, `${section.get(key) ?? ""}\n${trimmed}`);
    } else {
      key = trimmed.slice(0, separator).trim();
      section.set(key, trimmed.slice(separator + 1).trim());
    }
  }
  return Object.fromEntries([...sections].map(([name, values]) => [name, Object.fromEntries(values)]));
}

/** JSON with comments, and the object literals of a configuration that is a program. */
function literalsOf(source: Source): Setting[] {
  const settings: Setting[] = [];
  const visit = (span: Span, keys: string[], index: number, depth: number): void => {
    if (depth > 2 * DEEPEST) return;
    const first = source.code[span.start];
    if (first === "{") {
      for (const item of source.items(span.start)) {
        const [head, key = ""] = /^(" *"|[\w$]+)\s*:/.exec(source.codeOf(item)) ?? [];
        if (!head) continue;
        const name = unquote(source.plain.slice(item.start, item.start + key.length));
        visit({ start: source.skipSpace(item.start + head.length), end: item.end }, [...keys, name], index, depth + 1);
      }
    } else if (first === "[") {
      // The items of a list at the top, as in ESLint's, are whole configurations.
      for (const [at, item] of source.items(span.start).entries()) {
        visit(item, keys, source.code[item.start] === "{" && !keys.includes("rules") ? index : index || at, depth + 1);
      }
    } else if (!/[{[]/.test(source.codeOf(span))) {
      settings.push({ keys, value: unquote(source.plainOf(span).trim()), index });
    } else {
      search(span, keys, depth + 1);
    }
  };
  const search = ({ start, end }: Span, keys: string[], depth: number): void => {
    for (let at = start; at < end; at++) {
      if (!"{[".includes(source.code[at] ?? " ")) continue;
      const close = source.partner(at);
      const isBody = /(?:\)|=>) ?$/.test(source.before(at, 3)) && source.code[at] === "{";
      if (isBody) continue;
      const own = /\b(globalIgnores)\($/.test(source.before(at, 20)) ? ["ignores"] : keys;
      visit({ start: at, end: close + 1 }, own, 0, depth);
      at = Math.max(at, close);
    }
  };
  search({ start: 0, end: source.code.length }, [], 0);
  return settings;
}
