import picomatch from "picomatch";
import { scopeEntry } from "../core/scope.ts";

export type Language = "javascript" | "python" | "go" | "rust";

const EXTENSIONS: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, "javascript"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
];
/** A glob costs more with each wildcard, and some globs come from the change itself. */
const MOST_WILDCARDS = 8;

export const languageOf = (path: string): Language | undefined => EXTENSIONS.find(([end]) => end.test(path))?.[1];
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const isWithin = (path: string, folder: string): boolean =>
  folder === "" || path === folder || path.startsWith(`${folder}/`);

export const inTestFolder = (path: string): boolean => /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//i.test(path);
export const hasTestName = (path: string): boolean =>
  /^(?:tests?[._-]|conftest\.)|[._-](?:test|spec|cy)\.\w+$/.test(nameOf(path));
/** Samples that tests read, and which may hold anything. */
export const isSample = (path: string): boolean =>
  /(?:^|\/)(?:_{0,2}(?:fixtures?|snapshots?)_{0,2}|test[_-]?data)\//i.test(path);
export const isTestPath = (path: string): boolean => inTestFolder(path) || hasTestName(path);
export const isDataFile = (path: string): boolean => /\.(?:jsonl?|ya?ml|toml|[ct]sv|txt)$/.test(path);
export const isProse = (path: string): boolean => /\.(?:mdx?|markdown|rst|adoc|txt)$/i.test(path);

/** `path` as seen from `folder`. It starts with `..` if it leaves the repository. */
export function resolvePath(folder: string, path: string): string {
  const parts: string[] = [];
  for (const part of scopeEntry(`${folder}/${path}`).split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else parts.push(part);
  }
  return parts.join("/");
}

/** Matches a file, all that a folder holds, or a glob for either. Dotfiles match too. */
export function pathMatcher(entry: string): (path: string) => boolean {
  const pattern = scopeEntry(entry);
  const wildcards = pattern.slice(0, 1000).match(/\*+|[?[{(]/g)?.length ?? 0;
  if (wildcards === 0 || wildcards > MOST_WILDCARDS || pattern.length > 1000) return (path) => isWithin(path, pattern);
  // A group such as `app/(shop)` is a folder's name, unless it is part of an extended glob.
  const glob = pattern.replace(/(?<![?*+@!])\(([^()]*)\)/g, "\\($1\\)");
  const matches = picomatch([glob, `${glob}/**`], { dot: true });
  return (path) => isWithin(path, pattern) || matches(path.replace(/[\n\r]/g, " "));
}
