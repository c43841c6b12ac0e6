import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../core/plan.ts";
import { effect } from "../system/effect.ts";
import { readIfPresent, replaceFile, stampOf } from "../system/files.ts";
import { renderConfig } from "./carried-config.ts";
import { Git } from "./git.ts";
import { removeLocks } from "./locks.ts";
import { baseRef, CARRIED_CONFIG, CARRIED_TAGS, initRepository, type Source, writeShallow } from "./mirror.ts";
import type { Revision } from "./repository.ts";
import { updateSubmodules } from "./submodules.ts";

export interface WorktreeSpec {
  path: string;
  /** Written into the folder, as proof that this home made it. */
  token: string;
  mirror: string;
  source: Source;
  base: Revision;
}

/** What Towline remembers inside a worktree. Files are listed with their stamps. */
export interface WorktreeNotes {
  token: string;
  populated: boolean;
  /** The commit that it was made ahead at. Null while that is unfinished. */
  ahead?: string | null;
  /** `setup` was begun ahead, so `teardown` is due even if no worker comes. */
  setUpAhead?: boolean;
  /** Copied from the user's checkout. */
  included: Record<string, string>;
  /** Copied from the user's repository, with the stamps of the originals. */
  hooks: Record<string, string>;
  /** What `setup` last succeeded on. */
  setupKey: string | null;
  /** Files that `setup` made, and tracked files that it changed. */
  made: Record<string, string>;
  altered: Record<string, string>;
  /** The submodules that `setup` left something in, with their states. */
  submodules: Record<string, string>;
  /** What was uncommitted before a `setup` whose output has not been set aside yet. */
  beforeSetup: string[] | null;
  /** A merge is being started, and the files hold nobody's work. */
  merging?: boolean;
  /** The files that the last merge left unmerged. */
  conflicted?: Record<string, string>;
}

const NOTES = ".git/towline.json";
/** They decide what becomes of files that a checkout does not touch: their form, and whether they count as work. */
const RULE_FILES = [".gitmodules", ":(glob)**/.gitattributes", ":(glob)**/.gitignore"];

/** A gitignore pattern for exactly this path. */
function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`;
}

/** A light clone that borrows the mirror's objects. */
export class WorktreeFolder {
  readonly git: Git;

  constructor(
    readonly spec: WorktreeSpec,
    env: Environment,
  ) {
    this.git = Git.atWorktree(spec.path, env);
  }

  file(path: string): string {
    return join(this.spec.path, path);
  }

  /** Changes whenever the file does. Empty for one that is missing. */
  stamp(path: string): string {
    return stampOf(this.file(path));
  }

  get state(): "missing" | "ours" | "foreign" {
    if (!lstatSync(this.spec.path, { throwIfNoEntry: false })) return "missing";
    return readIfPresent(this.file(NOTES))?.includes(JSON.stringify(this.spec.token)) ? "ours" : "foreign";
  }

  get notes(): WorktreeNotes {
    return JSON.parse(readIfPresent(this.file(NOTES)) ?? "");
  }

  note(change: Partial<WorktreeNotes>): void {
    replaceFile(this.file(NOTES), JSON.stringify({ ...this.notes, ...change }));
  }

  exclude(paths: readonly string[]): void {
    appendFileSync(this.file(".git/info/exclude"), paths.map((path) => `${patternFor(path)}\n`).join(""));
  }

  /** The folder appears whole, with its token, or not at all. */
  create(): Promise<void> {
    return effect("worktree.create", () => this.build());
  }

  private async build(): Promise<void> {
    const { path, token, mirror, source, base } = this.spec;
    const draft = this.spare;
    const write = (name: string, text: string): void => writeFileSync(join(draft, name), text);
    rmSync(draft, { recursive: true, force: true });
    await initRepository(draft, base.commit, this.git.env, ["--initial-branch=towline-unborn"]);
    // It goes first, so that whatever `setup` later sets with `git config` wins.
    const include = renderConfig([["include.path", join(mirror, CARRIED_CONFIG)]]);
    write(".git/config", include + readFileSync(join(draft, ".git/config"), "utf8"));
    write(".git/objects/info/alternates", `${join(mirror, "objects")}\n`);

    const named = /^(?!HEAD$|towline(\/|$)|[0-9a-f]{7,}$)[\p{L}\p{N}_-]+([./][\p{L}\p{N}_-]+)*$/u.test(base.name);
    const baseRefs =
      named && existsSync(join(mirror, baseRef(base.commit)))
        ? ["heads", "remotes/origin"].map((kind) => `${base.commit} refs/${kind}/${base.name}\n`)
        : [];
    write(".git/packed-refs", baseRefs.join("") + (readIfPresent(join(mirror, CARRIED_TAGS)) ?? ""));

    for (const name of ["info", "hooks"]) mkdirSync(join(draft, ".git", name), { recursive: true });
    for (const name of ["info/exclude", "info/attributes"]) {
      write(`.git/${name}`, `${readIfPresent(join(source.gitDir, name)) ?? ""}\n`);
    }
    const notes: WorktreeNotes = {
      token,
      populated: false,
      included: {},
      hooks: {},
      setupKey: null,
      made: {},
      altered: {},
      submodules: {},
      beforeSetup: null,
    };
    write(NOTES, JSON.stringify(notes));
    renameSync(draft, path);
  }

  /** Discards changes to tracked files. With `keep` it carries them along, or fails and changes nothing. */
  async checkOut(commit: string, branch?: string, { keep = false } = {}): Promise<void> {
    writeShallow(this.file(".git"), readIfPresent(join(this.spec.mirror, "shallow")));
    await effect("worktree.checkout", async () => {
      const onto = branch ? ["-B", branch] : ["--detach"];
      await this.git.text([
        "checkout",
        "--quiet",
        ...(keep ? [] : ["--force"]),
        "--no-recurse-submodules",
        ...onto,
        commit,
      ]);
      await updateSubmodules(this.git, this.spec.source.gitDir);
    });
    // What `setup` had changed in tracked files is undone by that.
    if (Object.keys(this.notes.altered).length > 0) this.note({ setupKey: null, altered: {} });
  }

  /** Whether going from one commit to the other leaves what a new checkout of the other would. */
  async movesCleanly(from: string, to: string): Promise<boolean> {
    return (
      from === to || (await this.git.ask(["diff-tree", "-r", "--quiet", from, to, "--", ...RULE_FILES])) !== undefined
    );
  }

  /** A git that was killed leaves its locks. Only call this once every earlier writer is proved gone. */
  clearLocks(): void {
    removeLocks(this.file(".git"));
  }

  /** Renames it first, so that a removal that is cut short leaves no half of a worktree under its name. */
  async remove(): Promise<void> {
    if (this.state === "ours") {
      await rm(this.spare, { recursive: true, force: true });
      renameSync(this.spec.path, this.spare);
    }
    await rm(this.spare, { recursive: true, force: true });
  }

  private get spare(): string {
    return `${this.spec.path}~${this.spec.token.slice(0, 8)}`;
  }
}
