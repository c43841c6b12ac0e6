import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

export const CHECKOUT = fileURLToPath(new URL("../../", import.meta.url));

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(`${CHECKOUT}docs`).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

export const flatten = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(flatten) : [])];

const parsed = new Map<string, Nodes[]>();

export function nodesOf(page: string) {
  const options = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] };
  if (!parsed.has(page)) parsed.set(page, flatten(fromMarkdown(readFileSync(CHECKOUT + page, "utf8"), options)));
  return parsed.get(page);
}

export const blocksOf = (page: string, language: string): string[] =>
  nodesOf(page).flatMap((node) => (node.type === "code" && node.lang === language ? node.value : []));
