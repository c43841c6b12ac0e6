import { type Git, GitError } from "./git.ts";

/** Names each commit that has crossed to or from another machine, since a bundle holds only what has a ref. */
const carriedRef = (commit: string): string => `refs/towline/carried/${commit}`;

/** Those of the ids that are commits of this repository. */
export async function commitsAmong(git: Git, ids: readonly string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const found = await git.text(["cat-file", "--batch-check=%(objectname) %(objecttype)"], {
    input: `${ids.join("\n")}\n`,
  });
  return found.split("\n").flatMap((line) => (line.endsWith(" commit") ? line.slice(0, line.indexOf(" ")) : []));
}

/** Several machines may be sent the same commit at once, so it waits for the ref's lock. */
export async function markCarried(git: Git, commits: readonly string[]): Promise<void> {
  const input = commits
    .toSorted()
    .map((commit) => `update ${carriedRef(commit)} ${commit}\n`)
    .join("");
  await git.text(["-c", "core.filesRefLockTimeout=10000", "update-ref", "--stdin"], { input });
}

/** Writes what `commits`, and with `tags` the tags, have beyond `known`. False when that is nothing. */
export async function writeBundle(
  git: Git,
  file: string,
  { commits, known, tags = false }: { commits: readonly string[]; known: readonly string[]; tags?: boolean },
): Promise<boolean> {
  await markCarried(git, commits);
  const excluded = (await commitsAmong(git, known)).map((commit) => `^${commit}`);
  const args = [
    "bundle",
    "create",
    "--quiet",
    file,
    ...commits.map(carriedRef),
    ...(tags ? ["--tags"] : []),
    ...excluded,
  ];
  const result = await git.run(args);
  if (result.code !== 0 && !result.stderr.includes("empty bundle")) throw new GitError(args, result);
  return result.code === 0;
}

/** Takes a bundle's objects, and none of its refs. */
export async function readBundle(git: Git, file: string): Promise<void> {
  await git.text(["-c", "core.fsync=committed", "bundle", "unbundle", file]);
}

/** Points a ref at a commit that has come from elsewhere, once all that it refers to is proved to be here. */
export async function takeCommit(git: Git, commit: string, ref: string, known: readonly string[]): Promise<void> {
  await git.text(["rev-list", "--objects", "--quiet", commit, ...known.map((each) => `^${each}`), "--"]);
  await git.text(["-c", "core.fsync=committed", "update-ref", ref, commit]);
}
