import type { Nodes } from "mdast";
import { keyOf } from "../../../core/issue.ts";
import { type Repository, refOfUrl } from "../refs.ts";
import { ARROW, DESIGN } from "./keywords.ts";
import { keywordFirst } from "./languages.ts";

/** A short name for a member, such as `A1` or `WS-2`. */
export const ALIAS = "[A-Z]{1,4}[-.]?\\d{1,3}[a-z]?";
const LEADING_ALIAS = new RegExp(`^${ALIAS}\\b`);
const WHOLE_ALIAS = new RegExp(`^(?:${ALIAS}(?=$|[:. ])|[A-Z](?=$|:))`);
const NAMES_DESIGN = new RegExp(`^(?:${DESIGN})$`, "i");
const URL_IN_TEXT = /https?:\/\/[!#-'*+\--;=?-Z^_a-z~]+/gi;

export interface LinkTargets {
  repository: Repository;
  definitions: ReadonlyMap<string, string>;
}

/** The words of a node. A link to an issue becomes its reference, since its title could say anything. */
export function wordsOf(node: Nodes, targets: LinkTargets, struck: "keep" | "drop" = "drop"): string {
  if (node.type === "text") return node.value;
  // A chain ends with its code span, or `#3 → #4`, `#5 → #6` would be one.
  if (node.type === "inlineCode") return node.value.replaceAll("\n", " ") + (isChain(node.value) ? "; " : "");
  if (node.type === "break") return "\n";
  if (node.type === "html") return /^<br/i.test(node.value) ? ", " : "";
  if (!("children" in node) || (node.type === "delete" && struck === "drop")) return "";
  const words = node.children.map((child) => wordsOf(child, targets, struck)).join("");
  if (node.type !== "link" && node.type !== "linkReference") return words;
  const url = node.type === "link" ? node.url : targets.definitions.get(node.identifier);
  const ref = refOfUrl(url ?? "", targets.repository);
  if (!ref) return words.replaceAll("#", "");
  return `${LEADING_ALIAS.exec(words)?.[0] ?? ""} ${keyOf(ref)} ${NAMES_DESIGN.test(words) ? "— design " : ""}`;
}

function isChain(code: string): boolean {
  return ARROW.test(code) && /[\d})]$/.test(code);
}

export function leadingAlias(text: string): string | undefined {
  return WHOLE_ALIAS.exec(text)?.[0];
}

export function codeSpansOf(node: Nodes): string[] {
  if (node.type === "inlineCode") return [node.value];
  return "children" in node && node.type !== "delete" ? node.children.flatMap(codeSpansOf) : [];
}

/** Single spaces, plain forms for full-width ones, and references for URLs. The patterns that follow rely on it. */
export function plain(text: string, repository: Repository): string {
  const withRefs = text.normalize("NFKC").replace(URL_IN_TEXT, (url) => {
    const stop = /[.:;!*]{1,3}$/.exec(url)?.[0] ?? "";
    const ref = refOfUrl(url.slice(0, url.length - stop.length), repository);
    return ref ? ` ${keyOf(ref)}${stop}` : url.replaceAll("#", "%23");
  });
  const marks = withRefs.replaceAll("【", "[").replaceAll("】", "]").replaceAll("。", ". ");
  return keywordFirst(marks.replace(/(?<![\w/-])GH-(?=\d)/g, "#"))
    .replace(/\s+/g, " ")
    .trim();
}

/** Without the emoji, brackets and punctuation around it. */
export function bare(text: string): string {
  return /[\p{L}\p{N}#](?:.*[\p{L}\p{N}])?/u.exec(text)?.[0] ?? "";
}
