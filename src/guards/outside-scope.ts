import type { GuardFinding } from "../core/evidence.ts";
import { listOf } from "../core/text.ts";
import type { ChangedFile } from "./change.ts";
import { folderOf, isWithin, nameOf, pathMatcher } from "./paths.ts";

/** A tool rewrites these whenever their manifest changes. */
const LOCK_FILES: Record<string, string[]> = {
  "package.json": ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
  "pyproject.toml": ["uv.lock", "poetry.lock", "pdm.lock"],
  "go.mod": ["go.sum"],
  "Cargo.toml": ["Cargo.lock"],
};

/** An empty scope allows everything. An entry that starts with `!` takes paths out. */
export function scopeFindings(files: readonly ChangedFile[], scope: readonly string[]): GuardFinding[] {
  const included = scope.filter((entry) => !entry.startsWith("!")).map(pathMatcher);
  const excluded = scope.filter((entry) => entry.startsWith("!")).map((entry) => pathMatcher(entry.slice(1)));
  const isExcluded = (path: string): boolean => excluded.some((matches) => matches(path));
  const isAllowed = (path: string): boolean =>
    (included.length === 0 || included.some((matches) => matches(path))) && !isExcluded(path);

  const manifests = files.filter(({ path }) => Object.hasOwn(LOCK_FILES, nameOf(path)) && isAllowed(path));
  const followsManifest = (lock: string): boolean =>
    !isExcluded(lock) &&
    manifests.some(({ path }) => LOCK_FILES[nameOf(path)]?.includes(nameOf(lock)) && isWithin(path, folderOf(lock)));

  return files
    .filter(({ path }) => !isAllowed(path) && !followsManifest(path))
    .map(({ path, status }) => ({ kind: "scope", path, message: `${status} outside the scope (${listOf(scope)})` }));
}
