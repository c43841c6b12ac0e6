import { readFileSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { readIfPresent } from "../system/files.ts";
import type { ConfigEntry } from "./carried-config.ts";
import { FALLBACK_IDENTITY, renderConfig } from "./carried-config.ts";
import { Git } from "./git.ts";
import { listIncluded } from "./included.ts";
import type { Source } from "./mirror.ts";
import { CARRIED_CONFIG, CARRIED_TAGS } from "./mirror.ts";
import { usesLfs } from "./readiness.ts";

/** What a joined machine needs of a project besides its commits. */
export interface ProjectSetup {
  /** By their names in a mirror. */
  mirror: Record<string, string>;
  /** By their paths in a checkout. */
  files: Record<string, { base64: string; mode: number }>;
}

/** The rest may name a key, a program, a path or a login of this machine's. */
const PORTABLE =
  /^(user\.(name|email)|core\.(autocrlf|eol|safecrlf|whitespace)|i18n\.\w+|gc\.(auto|pruneexpire)|maintenance\.auto)$/;
const LARGEST_INCLUDED = 32 * 1024 * 1024;

async function configOf(mirror: Git): Promise<ConfigEntry[]> {
  const records = await mirror.records(["config", "--file", join(mirror.cwd, CARRIED_CONFIG), "--list", "-z"]);
  return records.map((record) => [record.slice(0, record.indexOf("\n")), record.slice(record.indexOf("\n") + 1)]);
}

/** Why bundles alone cannot carry work on this commit, if they cannot. */
export async function whyNotPortable(mirror: Git, commit: string): Promise<string | null> {
  const [config, modules, lfs] = await Promise.all([
    configOf(mirror),
    mirror.lines(["ls-tree", commit, "--", ".gitmodules"]),
    usesLfs(mirror, commit),
  ]);
  if (lfs) return "uses Git LFS";
  if (modules.length > 0) return "has submodules";
  return config.some(([key]) => key.endsWith(".promisor")) ? "is a partial clone" : null;
}

export async function setupOf(mirror: Git, source: Source, { included }: { included: boolean }): Promise<ProjectSetup> {
  const isTracked = ([key, value]: ConfigEntry): boolean =>
    key === "core.hookspath" && !isAbsolute(value) && !/^(~|\.git\/)/.test(value);
  const config = (await configOf(mirror)).filter((entry) => PORTABLE.test(entry[0]) || isTracked(entry));
  const paths = included ? await listIncluded(new Git(source.checkout, mirror.envWithoutGitDir)) : [];
  const files = paths.map((path) => ({
    path,
    from: join(source.checkout, path),
    stat: statSync(join(source.checkout, path)),
  }));
  if (files.reduce((sum, { stat }) => sum + stat.size, 0) > LARGEST_INCLUDED)
    throw new Error("the files of .worktreeinclude are over 32 MiB, which `sendIncluded` does not send");
  const info = ["info/exclude", "info/attributes"].map((name) => [
    `.git/${name}`,
    { base64: Buffer.from(readIfPresent(join(source.gitDir, name)) ?? "").toString("base64"), mode: 0o600 },
  ]);
  return {
    mirror: {
      [CARRIED_CONFIG]: renderConfig([...FALLBACK_IDENTITY, ...config]),
      [CARRIED_TAGS]: readIfPresent(join(mirror.cwd, CARRIED_TAGS)) ?? "",
      shallow: readIfPresent(join(mirror.cwd, "shallow")) ?? "",
    },
    files: Object.fromEntries([
      ...info,
      ...files.map(({ path, from, stat }) => [path, { base64: readFileSync(from, "base64"), mode: stat.mode & 0o777 }]),
    ]),
  };
}
