import { stampOf } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { readStatus, type Status } from "./status.ts";
import { patternFor, type WorktreeFolder } from "./worktree.ts";

const LOCK_FILES = [
  "*.lock",
  "*.lockb",
  "*.lockfile",
  "*-lock.json",
  "*-lock.yaml",
  "*.lock.json",
  "npm-shrinkwrap.json",
  "requirements*.txt",
  "go.sum",
  "Package.resolved",
];
/** These stand in for a lock file in a project that has none. */
const MANIFESTS = ["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "Gemfile"];
/** A new folder with more files than this is left out as a whole. */
const MANY_FILES = 50;

/** Changes when `setup` must run again. */
export async function setupKey({ git }: WorktreeFolder, command: string): Promise<string> {
  const list = (names: string[]): Promise<string> =>
    git.text(["ls-files", "--stage", "--", ...names.map((name) => `:(glob)**/${name}`)]);
  return hashOf([command, (await list(LOCK_FILES)) || (await list(MANIFESTS))]);
}

/** Keeps what `setup` has just left in a task's worktree from passing as the worker's own work. */
export async function setOutputAside(folder: WorktreeFolder, before: Status): Promise<void> {
  const [after, { untracked: folders }] = await Promise.all([
    readStatus(folder.git),
    readStatus(folder.git, { folders: true }),
  ]);
  const old = new Set([...before.changed, ...before.untracked]);
  const fresh = after.untracked.filter((path) => !old.has(path));
  const large = folders.filter(
    (name) =>
      name.endsWith("/") &&
      !before.untracked.some((path) => path.startsWith(name)) &&
      fresh.filter((path) => path.startsWith(name)).length > MANY_FILES,
  );
  const files = fresh.filter((path) => !large.some((name) => path.startsWith(name)));
  const stamps = (paths: string[]): Record<string, string> =>
    Object.fromEntries(paths.map((path) => [path, stampOf(folder.file(path))]));
  const { made, altered } = folder.notes;
  folder.note({
    made: stamps([...Object.keys(made), ...files.filter((path) => !path.endsWith("/"))]),
    altered: { ...altered, ...stamps(after.changed.filter((path) => !old.has(path))) },
  });
  folder.exclude([...large, ...files]);
}

/** Stages the worker's work: every change, less what is still as `setup` left it and what was copied in. */
export async function stageWork(
  folder: WorktreeFolder,
  git = folder.git,
  leftOut: readonly string[] = [],
): Promise<void> {
  const { made, altered, included } = folder.notes;
  const stampNow = (path: string): string => stampOf(folder.file(path));
  const onPaths = async (args: string[], paths: string[]): Promise<void> => {
    const fromStdin = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    if (paths.length > 0) await git.text(["--literal-pathspecs", ...args, ...fromStdin], { input: paths.join("\0") });
  };
  await git.text(["add", "--all", "--", ".", ...leftOut.map((path) => `:(exclude,literal)${path}`)]);
  await onPaths(
    ["add", "--force"],
    Object.keys(made).filter((path) => stampNow(path) && stampNow(path) !== made[path]),
  );
  await onPaths(
    ["reset", "--quiet"],
    Object.keys(altered).filter((path) => stampNow(path) === altered[path]),
  );
  await onPaths(["rm", "--quiet", "--cached", "--force", "--ignore-unmatch"], Object.keys(included));
}

/** Notes what a check worktree holds once it is set up. */
export async function keepOutput(folder: WorktreeFolder): Promise<void> {
  folder.note({ kept: await folder.git.records(["ls-files", "-z", "--others", "--directory"]) });
}

/** Removes what earlier checks left, ignored files too, so that one task's build cannot pass for another's. */
export async function cleanForChecks(folder: WorktreeFolder): Promise<void> {
  const kept = folder.notes.kept.flatMap((path) => ["--exclude", patternFor(path)]);
  await folder.git.text(["clean", "--quiet", "-ffdx", ...kept]);
}
