/** A rename is a deletion and an addition. The guards follow what moved by its content. */
export interface ChangedFile {
  path: string;
  status: "added" | "modified" | "deleted";
}

/** One path on both sides. Null where there is no file. A binary file is empty, and a link is its target's name. */
export interface FileVersions {
  path: string;
  parent: string | null;
  head: string | null;
  /** A side was too big, and only its start is here. */
  cut: boolean;
}

/** A version of a file that one of the change's commits holds, and its head does not. */
export interface Draft {
  path: string;
  commit: string;
  text: string;
}

/** Files are handed over one at a time, so that a large change is never in memory at once. */
export interface ChangeSource {
  files: readonly ChangedFile[];
  /** Any paths, changed or not. */
  read(paths: readonly string[], visit: (file: FileVersions) => void): Promise<void>;
  drafts(visit: (draft: Draft) => void): Promise<void>;
}
