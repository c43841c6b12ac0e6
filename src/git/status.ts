import type { Git } from "./git.ts";

export interface Status {
  /** Undefined on a branch with no commit. */
  head: string | undefined;
  branch: string | undefined;
  changed: string[];
  /** Those of `changed` that are submodules, or nested repositories that were staged. */
  links: string[];
  unmerged: string[];
  /** Unless `folders` was asked for, one that ends in a slash is a nested repository. */
  untracked: string[];
}

/** A git folder has one of these while a rebase is under way. */
export const REBASE_FOLDERS = ["rebase-merge", "rebase-apply"];

/** How many fields come before the path, by kind of entry. */
const FIELDS = { changed: 8, unmerged: 10, untracked: 1 };

export async function readStatus(git: Git, { settings = [] as string[], folders = false } = {}): Promise<Status> {
  const flags = [
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    folders ? "-unormal" : "-uall",
  ];
  const records = await git.records([...settings, "status", ...flags]);
  const after = (record: string, fields: number): string => record.split(" ").slice(fields).join(" ");
  const values = (prefix: string, fields: number): string[] =>
    records.filter((record) => record.startsWith(prefix)).map((record) => after(record, fields));
  const header = (name: string): string | undefined =>
    values(`# branch.${name} `, 2).find((value) => value !== "(initial)" && value !== "(detached)");
  return {
    head: header("oid"),
    branch: header("head"),
    changed: values("1 ", FIELDS.changed),
    links: records.filter((record) => /^1 .. S/.test(record)).map((record) => after(record, FIELDS.changed)),
    unmerged: values("u ", FIELDS.unmerged),
    untracked: values("? ", FIELDS.untracked),
  };
}

/** Runs none of the user's filters, which may write, as LFS does. A filtered file that was only touched looks changed. */
export async function passiveStatus(git: Git, { folders = false } = {}): Promise<Status> {
  const filters = (await git.ask(["config", "--name-only", "--get-regexp", "^filter\\..*\\.(clean|process)$"])) ?? "";
  const off = filters.split("\n").filter(Boolean);
  const settings = off.flatMap((key) => ["-c", `${key}=`, "-c", `${key.replace(/\w+$/, "required")}=false`]);
  return readStatus(git, { settings, folders });
}

export function nestedRepositories({ untracked }: Status): string[] {
  return untracked.filter((path) => path.endsWith("/"));
}
