import { resolve } from "node:path";
import type { Environment } from "../core/plan.ts";
import type { Git } from "./git.ts";

export type ConfigEntry = [key: string, value: string];

/** Settings that describe one repository's own layout or upkeep, or that would let a worktree push. */
const LEFT_BEHIND = new RegExp(
  [
    /^core\.(repositoryformatversion|bare|worktree|filemode|logallrefupdates|ignorecase|precomposeunicode|symlinks)$/,
    /^core\.(hookspath|sparsecheckout|fsmonitor|untrackedcache|splitindex|sharedrepository)/,
    /^(extensions|branch|include|includeif|index|maintenance|gc|safe|towline)\./,
    /^remote\..*\.(push|pushurl|mirror)$|^submodule\.(.*\.)?(active|recurse)$|^http\..*extraheader$/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
);
export const FALLBACK_IDENTITY: ConfigEntry[] = [
  ["user.name", "Towline"],
  ["user.email", "towline@localhost"],
];
/** Worktrees borrow the mirror's objects, so nothing may prune them; a detached `gc` would also outlive its host. */
const NO_UPKEEP: ConfigEntry[] = [
  ["gc.auto", "0"],
  ["gc.pruneExpire", "never"],
  ["maintenance.auto", "false"],
];

/**
 * The settings that hold in the user's checkout and would not hold in the home: its own, and those of included files,
 * since an `includeIf` may depend on the folder. `hooksPath` is left for the caller to place.
 */
export async function carriedConfig(
  checkout: Git,
  gitDir: string,
): Promise<{ entries: ConfigEntry[]; hooksPath: string | undefined }> {
  const [listing, identity] = await Promise.all([
    checkout.records(["config", "--list", "-z", "--show-scope", "--show-origin"]),
    checkout.run(["var", "GIT_COMMITTER_IDENT"]),
  ]);
  const all: ConfigEntry[] = [];
  const special = new Set<string>();
  for (let index = 0; index < listing.length; index += 3) {
    const [scope = "", origin = "", entry = ""] = listing.slice(index, index + 3);
    if (scope === "command") continue;
    const [key = "", ...value] = entry.split("\n");
    all.push([key, value.length > 0 ? value.join("\n") : "true"]);
    const isIncluded = scope === "global" && !isGlobalFile(origin.replace(/^file:/, ""), checkout.env);
    // An `includeIf` may also hold in the home and not in the checkout, and must not change who commits.
    if (scope === "local" || scope === "worktree" || isIncluded || key.startsWith("user.")) special.add(key);
  }
  const last = (name: string): string | undefined => all.findLast(([key]) => key === name)?.[1];

  const entries = identity.code === 0 ? [] : FALLBACK_IDENTITY.filter(([key]) => !last(key));
  for (const [key, value] of all) {
    if (key === "extensions.partialclone") entries.push([`remote.${value}.promisor`, "true"]);
    if (!special.has(key) || LEFT_BEHIND.test(key)) continue;
    if (/^remote\..*\.url$/.test(key)) {
      entries.push([key, value.startsWith(".") ? resolve(checkout.cwd, value) : withoutLogin(value)]);
      entries.push([key.replace(/url$/, "pushurl"), "only-towline-pushes:"]);
    } else entries.push([withoutLogin(key), key.endsWith("url") ? withoutLogin(value) : value]);
  }
  entries.push(["lfs.storage", resolve(gitDir, last("lfs.storage") ?? "lfs")], ...NO_UPKEEP);
  return { entries, hooksPath: last("core.hookspath") };
}

/** A token in an address would reach the agents. */
function withoutLogin(text: string): string {
  return text.replace(/(https?:\/\/)[^/@]*@/i, "$1");
}

/** Whether git reads this file by itself, wherever it runs. */
function isGlobalFile(path: string, { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }: Environment): boolean {
  const files = [GIT_CONFIG_GLOBAL, `${HOME}/.gitconfig`, `${XDG_CONFIG_HOME || `${HOME}/.config`}/git/config`];
  return files.includes(path);
}

export function renderConfig(entries: readonly ConfigEntry[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return entries
    .map(([key, value]) => {
      const [section, ...rest] = key.split(".");
      const name = rest.pop();
      return `[${section}${rest.length > 0 ? ` ${quote(rest.join("."))}` : ""}]\n\t${name} = ${quote(value)}\n`;
    })
    .join("");
}
