import { isAlias, isScalar, isSeq, type ParsedNode, type YAMLMap } from "yaml";
import { quote, Refusal, type Report } from "../faults.ts";
import { MAX_BYTES } from "../limits.ts";
import type { Entry, Value } from "../tree.ts";

/** What aliases may add to a file, counted in characters, with a fixed charge for each value. */
const MAX_EXPANSION = 4 * MAX_BYTES;
const VALUE_WEIGHT = 16;

/** Resolves aliases and merge keys. An alias shares its anchor's value, so an expansion is weighed, never built. */
export function toTree(root: ParsedNode, text: string, report: Report): Value {
  const anchors = new Map<string, { value: Value; weight: number }>();
  let weight = 0;
  let expansion = 0;

  function convert(node: ParsedNode | null, parentAt: number): Value {
    if (node === null) return { kind: "empty", at: parentAt, text: "" };
    const at = node.range[0];
    if (isAlias(node)) return follow(node.source, at);
    // YAML would drop the "!" of `! grep TODO`, and so turn the check around.
    if (node.tag !== undefined && !node.tag.startsWith("tag:yaml.org,")) {
      report(at, `YAML reads ${quote(node.tag)} as a tag, not as part of the value.`, "Put the value in quotes.");
    }
    const before = weight;
    weight += VALUE_WEIGHT;
    let value: Value;
    if (isScalar(node)) {
      const isEmpty = node.type === "PLAIN" && node.tag === undefined && /^(|~|null|Null|NULL)$/.test(node.source);
      value = { kind: isEmpty ? "empty" : "text", at, text: node.source };
      weight += node.source.length;
    } else if (isSeq(node)) {
      value = { kind: "list", at, items: node.items.map((item) => convert(item, at)) };
    } else {
      value = convertMapping(node, at);
    }
    if (node.anchor) anchors.set(node.anchor, { value, weight: weight - before });
    return value;
  }

  function follow(name: string, at: number): Value {
    const anchor = anchors.get(name);
    if (!anchor) {
      const suggestion = 'Put a value that starts with "*" in quotes, or define the anchor above.';
      report(at, `the alias ${quote(`*${name}`)} has no anchor before it.`, suggestion);
      return { kind: "empty", at, text: "" };
    }
    weight += anchor.weight;
    expansion += anchor.weight;
    if (expansion > MAX_EXPANSION) {
      throw new Refusal(at, "aliases expand this file past 64 MiB.", "Set what tasks share once, as a setting.");
    }
    return anchor.value;
  }

  function convertMapping(node: YAMLMap.Parsed, at: number): Value {
    // To YAML, an unquoted `{{port}}` is a mapping inside a mapping.
    const placeholder = node.flow ? /^\{\{ *\w+ *\}\}$/.exec(text.slice(at, node.range[1])) : null;
    if (placeholder) return { kind: "text", at, text: placeholder[0] };

    const own: Entry[] = [];
    const merged: Entry[] = [];
    for (const pair of node.items) {
      const key = convert(pair.key, at);
      const value = convert(pair.value, key.at);
      if (key.kind === "text" && /^(title|goal)$/i.test(key.text)) reportCutText(pair.value);
      if (key.kind === "list" || key.kind === "mapping") {
        report(key.at, "a key must be text.", 'Put a value that starts with "{" or "[" in quotes.');
      } else if (key.text !== "<<") {
        own.push({ key: key.text, at: key.at, value });
      } else {
        for (const source of value.kind === "list" ? value.items : [value]) {
          if (source.kind === "mapping") for (const entry of source.entries) merged.push({ ...entry, merged: true });
          else if (source.kind !== "empty") report(key.at, '"<<" can only merge a mapping.', 'Write "<<: *anchor".');
        }
      }
    }
    return { kind: "mapping", at, entries: merged.length > 0 ? own.concat(merged) : own };
  }

  /** In `title: Fix #12 on Windows`, the number is hardly meant as a comment. */
  function reportCutText(node: ParsedNode | null): void {
    if (!isScalar(node) || node.type !== "PLAIN" || !/^ *#\d/.test(text.slice(node.range[1], node.range[1] + 3)))
      return;
    const suggestion = 'Put the text in quotes, or a space after "#" if it is a comment.';
    report(text.indexOf("#", node.range[1]), 'YAML drops the text from this "#" on.', suggestion);
  }

  return convert(root, 0);
}
