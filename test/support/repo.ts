import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Sandbox } from "./sandbox.ts";

/** Writes a file named after its task. */
export const WRITES_OWN_FILE = 'echo "$TOWLINE_TASK" > "$TOWLINE_TASK.txt"';

/** A task in a test's plan. `run` is the command of an agent of its own. */
type TestTask = string | { id: string; run?: string; [key: string]: unknown };

export const LANDINGS = ["merge", "squash", "rebase"] as const;
export type Landing = (typeof LANDINGS)[number];

/** A user's repository. */
export class Repo {
  constructor(
    private readonly sandbox: Sandbox,
    readonly root: string,
  ) {}

  static create(sandbox: Sandbox, name = "project", branch = "main") {
    const repo = new Repo(sandbox, sandbox.path(name));
    mkdirSync(repo.root, { recursive: true });
    repo.git("init", `--initial-branch=${branch}`);
    repo.commit({ "README.md": "A project\n" });
    return repo;
  }

  git(...args: string[]) {
    return execFileSync("git", args, {
      cwd: this.root,
      env: this.sandbox.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  }

  write(files: Record<string, string | Buffer>, mode?: number) {
    for (const [name, content] of Object.entries(files)) this.sandbox.write(join(this.root, name), content, mode);
  }

  commit(files: Record<string, string | Buffer>, mode?: number) {
    this.write(files, mode);
    this.git("add", "--", ...Object.keys(files));
    this.git("commit", "--message", `Write ${Object.keys(files)}`);
    return this.git("rev-parse", "HEAD");
  }

  files(revision: string) {
    return this.git("ls-tree", "-rz", "--name-only", revision).split("\0").filter(Boolean);
  }

  show(revision: string, file: string) {
    return this.git("show", `${revision}:${file}`);
  }

  head(revision = "HEAD") {
    return this.git("rev-parse", revision);
  }

  /** Does `work` with the branch checked out, as a person would, and goes back to main. */
  on(branch: string, work: () => unknown) {
    this.git("switch", branch);
    work();
    this.git("switch", "main");
  }

  /** Lands a branch's commits since `parent` in main by hand, as each of a forge's three buttons would. */
  landByHand(how: Landing, branch: string, parent = "main") {
    if (how === "merge") return this.git("merge", "--no-ff", "--no-edit", branch);
    const own = this.git("rev-list", "--reverse", "--no-merges", "--first-parent", `${parent}..${branch}`).split("\n");
    // Like a forge, it makes new commits even where it could fast-forward.
    if (how === "rebase") return this.git("cherry-pick", "-x", ...own);
    this.git("merge", "--squash", branch);
    return this.git("commit", "--message", `Squash ${branch}`);
  }

  branches() {
    return this.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/towline").split("\n").filter(Boolean);
  }

  /**
   * Writes a plan beside the repository, as `<name>.yaml`, and gives its path. Its agent runs `run`, which by default
   * writes `<task>.txt`.
   */
  plan(
    {
      tasks,
      run = WRITES_OWN_FILE,
      agents: others,
      ...rest
    }: { tasks: TestTask[]; run?: string; agents?: object; [key: string]: unknown },
    name = "p",
  ) {
    const agents: Record<string, unknown> = { script: { kind: "command", command: run }, ...others };
    const entries = tasks.map((task) => {
      const { run: own, ...entry } = typeof task === "string" ? { id: task, run: undefined } : task;
      if (own) agents[`for-${entry.id}`] = { kind: "command", command: own };
      return { title: `Do ${entry.id}`, ...(own && { agent: `for-${entry.id}` }), ...entry };
    });
    return this.sandbox.write(`${name}.yaml`, stringify({ agent: "script", agents, ...rest, tasks: entries }));
  }

  /** A hash of every file in the checkout and its `.git`, but for the objects and refs that Towline may add. */
  fingerprint() {
    const towlines = /^\.git\/(objects|lfs|(logs\/)?refs\/(heads\/)?towline)(\/|$)/;
    const names = readdirSync(this.root, { recursive: true, encoding: "utf8" }).filter((name) => !towlines.test(name));
    return Object.fromEntries(
      names.sort().map((name) => {
        const path = join(this.root, name);
        const stat = lstatSync(path);
        const content = stat.isSymbolicLink() ? readlinkSync(path) : stat.isFile() ? readFileSync(path) : "";
        return [name, `${stat.mode} ${createHash("sha1").update(content).digest("hex")}`];
      }),
    );
  }
}

export const DIAMOND: TestTask[] = [
  "a",
  { id: "b", needs: ["a"] },
  { id: "c", needs: ["a"] },
  { id: "d", needs: ["b", "c"] },
];
