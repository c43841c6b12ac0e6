import { readObjects } from "./blobs.ts";
import type { Git } from "./git.ts";

type Status = "added" | "modified" | "deleted";

/** What the guards take as their source. */
export interface CommittedChange {
  files: readonly { path: string; status: Status }[];
  read(
    paths: readonly string[],
    visit: (file: { path: string; parent: string | null; head: string | null; cut: boolean }) => void,
  ): Promise<void>;
  drafts(visit: (draft: { path: string; commit: string; text: string }) => void): Promise<void>;
}

interface Entry {
  path: string;
  status: Status;
  /** The ids of the blobs. A submodule has none. */
  before: string | undefined;
  after: string | undefined;
  /** The commit that made it, in the output of `log`. */
  commit: string;
}

const RAW = ["-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];
const NO_BLOB = ["000000", "160000"];
const NOTHING = "0".repeat(40);
/** What `<commit>:<path>` cannot name on one line, or takes as relative to a working folder. */
const UNNAMEABLE = /[\n\r\0]|^\.{0,2}(\/|$)/;

/** The change from `parent` to `head`, both full ids. It takes one process, and one more for each `read`. */
export async function changeSource(git: Git, parent: string, head: string): Promise<CommittedChange> {
  const entries = parseRaw(await git.records(["diff-tree", ...RAW, parent, head]));
  const changed = new Map(entries.map((entry) => [entry.path, entry]));
  let isOneCommit = parent === head;

  const namesOf = (path: string): (string | undefined)[] => {
    const entry = changed.get(path);
    if (entry) return [entry.before, entry.after];
    return [undefined, UNNAMEABLE.test(path) ? undefined : `${head}:${path}`];
  };

  const read: CommittedChange["read"] = async (paths, visit) => {
    if (paths.length === 0) return;
    // Asking for the head's own parent here saves `drafts` a process in the usual case.
    const names = [`${head}^`, ...paths.flatMap(namesOf)];
    let before: { text: string | null; cut: boolean } | undefined;
    await readObjects(
      git,
      names.map((name) => name ?? NOTHING),
      (object, index) => {
        const path = paths[Math.floor((index - 1) / 2)];
        if (path === undefined) {
          isOneCommit ||= object?.id === parent;
          return;
        }
        if (!object && names[index] && changed.has(path)) throw new Error(`git lacks the object ${names[index]}`);
        if (index % 2 === 1) {
          before = object;
          return;
        }
        const old = changed.has(path) ? before : object;
        visit({ path, parent: old?.text ?? null, head: object?.text ?? null, cut: !!(old?.cut || object?.cut) });
      },
    );
  };

  const drafts: CommittedChange["drafts"] = async (visit) => {
    if (isOneCommit) return;
    const log = ["log", ...RAW, "--format=%H", "--no-show-signature", "--no-color", `${parent}..${head}`, "--"];
    const seen = new Set(entries.flatMap(({ before, after }) => [before, after])).add(undefined);
    const earlier = parseRaw(await git.records(log)).filter(({ after }) => !seen.has(after) && seen.add(after));
    await readObjects(
      git,
      earlier.map(({ after }) => after ?? NOTHING),
      (object, index) => {
        const entry = earlier[index];
        if (entry && object?.text) visit({ path: entry.path, commit: entry.commit, text: object.text });
      },
    );
  };

  return { files: entries.map(({ path, status }) => ({ path, status })), read, drafts };
}

/** Each file is `:<mode> <mode> <id> <id> <letter>` and then its path. Any other record is a commit's id. */
function parseRaw(records: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  let commit = "";
  for (let at = 0; at < records.length; at++) {
    const record = records[at]?.trim() ?? "";
    if (!record.startsWith(":")) {
      commit = record;
      continue;
    }
    const [oldMode = "", newMode = "", before, after, letter] = record.slice(1).split(" ");
    entries.push({
      path: records[++at] ?? "",
      status: letter === "A" ? "added" : letter === "D" ? "deleted" : "modified",
      before: NO_BLOB.includes(oldMode) ? undefined : before,
      after: NO_BLOB.includes(newMode) ? undefined : after,
      commit,
    });
  }
  return entries;
}
