import { isAbsolute, join, resolve } from "node:path";
import type { Git } from "./git.ts";

export type ConfigEntry = [key: string, value: string];

/** Settings that describe one repository's own layout or upkeep, or that would let a worktree push. */
const LEFT_BEHIND = new RegExp(
  [
    /^core\.(repositoryformatversion|bare|worktree|filemode|logallrefupdates|ignorecase|precomposeunicode|symlinks)$/,
    /^core\.(sparsecheckout|fsmonitor|untrackedcache|splitindex|sharedrepository)/,
    /^(extensions|branch|include|includeif|index|maintenance|gc|safe|towline)\./,
    /^remote\..*\.(push|pushurl|mirror)$|^submodule\.(.*\.)?(active|recurse)$|^http\..*extraheader$/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
);
const GLOBAL_FILE = /(\/\.gitconfig|\/git\/config)$/;
const FALLBACK_IDENTITY: ConfigEntry[] = [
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
 * since an `includeIf` may depend on the folder.
 */
export async function carriedConfig(checkout: Git, gitDir: string): Promise<ConfigEntry[]> {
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
    if (scope === "local" || scope === "worktree" || (scope === "global" && !GLOBAL_FILE.test(origin)))
      special.add(key);
  }
  const last = (name: string): string | undefined => all.findLast(([key]) => key === name)?.[1];

  const entries = identity.code === 0 ? [] : FALLBACK_IDENTITY.filter(([key]) => !last(key));
  for (const [key, value] of all) {
    if (key === "extensions.partialclone") entries.push([`remote.${value}.promisor`, "true"]);
    if (!special.has(key) || LEFT_BEHIND.test(key)) continue;
    if (/^remote\..*\.url$/.test(key)) {
      entries.push([key, value.startsWith(".") ? resolve(checkout.cwd, value) : value]);
      entries.push([key.replace(/url$/, "pushurl"), "only-towline-pushes:"]);
    } else entries.push([key, key === "core.hookspath" ? await hooksPath(checkout, value) : value]);
  }
  return [...entries, ["lfs.storage", resolve(gitDir, last("lfs.storage") ?? "lfs")], ...NO_UPKEEP];
}

/** Hooks that are committed come with every worktree. Others, which a tool generated, exist only in the checkout. */
async function hooksPath(checkout: Git, path: string): Promise<string> {
  if (isAbsolute(path) || /^(~|\.git\/hooks\/?$)/.test(path)) return path;
  const tracked = await checkout.run(["ls-files", "--", path]);
  return tracked.stdout ? path : join(checkout.cwd, path);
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
