import { existsSync } from "node:fs";
import { hashOf } from "../system/hash.ts";
import { readStatus, type Status } from "./status.ts";
import { hasSubmodules, submoduleStates, workBehindLinks } from "./submodules.ts";
import type { WorktreeFolder } from "./worktree.ts";

export const LOCK_FILES = [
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

/** Changes when `setup` must run again. */
export async function setupKey({ git }: WorktreeFolder, command: string): Promise<string> {
  const list = (names: string[]): Promise<string> =>
    git.text(["ls-files", "--stage", "--", ...names.map((name) => `:(glob)**/${name}`)]);
  return hashOf([command, (await list(LOCK_FILES)) || (await list(MANIFESTS))]);
}

/** Notes the work that is uncommitted before `setup`. After one that was cut short, the first note stands. */
export async function noteWorkBeforeSetup(folder: WorktreeFolder): Promise<void> {
  if (folder.notes.beforeSetup) return;
  const { changed, untracked, links } = await readStatus(folder.git);
  const inSubmodules = hasSubmodules(folder.git) ? (await workBehindLinks(folder)).submodules : [];
  folder.note({ beforeSetup: [...changed.filter((path) => !links.includes(path)), ...untracked, ...inSubmodules] });
}

/** Keeps what `setup` has just left in a task's worktree from passing as the worker's own work. */
export async function setOutputAside(folder: WorktreeFolder): Promise<void> {
  const { git } = folder;
  const [after, { untracked: folders }, states] = await Promise.all([
    readStatus(git),
    readStatus(git, { folders: true }),
    hasSubmodules(git) ? submoduleStates(git) : ({} as Record<string, string>),
  ]);
  const { made, altered, beforeSetup } = folder.notes;
  const before = beforeSetup ?? [];
  const old = new Set(before);
  const fresh = after.untracked.filter((path) => !old.has(path));
  const holdsPackages = (name: string): boolean =>
    /(^|\/)node_modules\/$/.test(name) || existsSync(folder.file(`${name}pyvenv.cfg`));
  // Nobody works inside these. Any other folder is left out file by file, so that work in it is still seen.
  const whole = folders.filter(
    (name) => name.endsWith("/") && !before.some((path) => path.startsWith(name)) && holdsPackages(name),
  );
  const files = fresh.filter((path) => !whole.some((name) => path.startsWith(name)));
  const stamps = (paths: string[]): Record<string, string> =>
    Object.fromEntries(paths.map((path) => [path, folder.stamp(path)]));
  folder.exclude([...whole, ...files]);
  folder.note({
    made: stamps([...Object.keys(made), ...files.filter((path) => !path.endsWith("/"))]),
    altered: { ...altered, ...stamps(after.changed.filter((path) => !old.has(path) && !after.links.includes(path))) },
    submodules: Object.fromEntries(Object.entries(states).filter(([path]) => !old.has(path))),
    beforeSetup: null,
  });
}

/** Those of the files that `setup` made which are still there, and have changed since. */
function editedOutput(folder: WorktreeFolder, made: Record<string, string>): string[] {
  return Object.keys(made).filter((path) => folder.stamp(path) && folder.stamp(path) !== made[path]);
}

/** Stages the worker's work: every change, less what is still as `setup` left it and what was copied in. */
export async function stageWork(
  folder: WorktreeFolder,
  git = folder.git,
  leftOut: readonly string[] = [],
): Promise<void> {
  const { made, altered, included } = folder.notes;
  const onPaths = async (args: string[], paths: string[]): Promise<void> => {
    const fromStdin = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    if (paths.length > 0) await git.text(["--literal-pathspecs", ...args, ...fromStdin], { input: paths.join("\0") });
  };
  await git.text(["add", "--all", "--", ".", ...leftOut.map((path) => `:(exclude,literal)${path}`)]);
  await onPaths(["add", "--force"], editedOutput(folder, made));
  await onPaths(
    ["reset", "--quiet"],
    Object.keys(altered).filter((path) => folder.stamp(path) === altered[path]),
  );
  await onPaths(["rm", "--quiet", "--cached", "--force", "--ignore-unmatch"], Object.keys(included));
}

/** The files that hold uncommitted work. What `setup` made is excluded from the status, and is work once it is edited. */
export async function workIn(
  folder: WorktreeFolder,
  { changed, unmerged, untracked, links }: Status,
): Promise<string[]> {
  const { made, altered, included, submodules } = folder.notes;
  const isSetups = (path: string): boolean =>
    folder.stamp(path) === altered[path] ||
    Object.hasOwn(included, path) ||
    (links.includes(path) && Object.hasOwn(submodules, path));
  const edited = editedOutput(folder, made);
  const tracked = new Set(edited.length > 0 ? await folder.git.records(["ls-files", "-z"]) : []);
  return [
    ...[...changed, ...unmerged, ...untracked].filter((path) => !isSetups(path)),
    ...edited.filter((path) => !tracked.has(path)),
  ];
}
