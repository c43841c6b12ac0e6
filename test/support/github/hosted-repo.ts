import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { found, type HostedCheck, type HostedIssue, type HostedPull, isPull, nextId, Refusal } from "./model.ts";

export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_TERMINAL_PROMPT: "0",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@localhost",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@localhost",
};

const invalid = (error: object) => new Refusal(422, "Validation Failed", [{ resource: "PullRequest", ...error }]);
const custom = (message: string) => invalid({ code: "custom", message });

/** A bare repository, and GitHub's rules for its issues and pull requests. */
export class HostedRepo {
  readonly issues: HostedIssue[] = [];
  readonly checks: HostedCheck[] = [];
  /** Of the default branch, by branch protection and by ruleset. */
  readonly required = { protection: [] as string[], ruleset: [] as string[] };
  readonly defaultBranch = "main";
  hasMergeQueue = false;
  deletesMergedBranches = false;
  private branches = new Map<string, string>();

  constructor(
    readonly name: string,
    readonly url: string,
    readonly dir: string,
    readonly parent?: HostedRepo,
  ) {
    mkdirSync(dir, { recursive: true });
    this.git("init", "--bare", "--template=", `--initial-branch=${this.defaultBranch}`);
    if (parent) this.git("fetch", parent.dir, "refs/heads/*:refs/heads/*");
    this.refresh();
  }

  get owner() {
    return this.name.toLowerCase().split("/")[0];
  }

  get pulls() {
    return this.issues.filter(isPull);
  }

  git(...args: string[]) {
    const { status, stdout } = spawnSync("git", args, { cwd: this.dir, env: GIT_ENV, encoding: "utf8" });
    return status === 0 ? stdout.trim() : undefined;
  }

  tip(branch: string) {
    return this.branches.get(branch);
  }

  pull(number: number) {
    return found(this.pulls.find((pull) => pull.number === number));
  }

  addIssue(fields: Partial<HostedIssue> = {}) {
    const lists = { labels: [], comments: [], subIssues: [], blockedBy: [] };
    const blank = { title: "", body: "", state: "open", stateReason: null } as const;
    const issue: HostedIssue = { repo: this, number: this.issues.length + 1, ...blank, ...lists, ...fields };
    this.issues.push(issue);
    return issue;
  }

  addCheck(check: Omit<HostedCheck, "id">) {
    const id = nextId();
    this.checks.push({ ...check, id });
    return id;
  }

  addPull(fields: Pick<HostedPull, "title" | "body" | "headRepo" | "headBranch" | "base" | "isDraft">): HostedPull {
    const { headRepo, headBranch, base } = fields;
    const head = headRepo.tip(headBranch);
    if (!head || !this.tip(base)) throw invalid({ field: head ? "base" : "head", code: "invalid" });
    const open = this.pulls.filter((pull) => pull.state === "open" && pull.base === base);
    if (open.some((pull) => pull.headRepo === headRepo && pull.headBranch === headBranch))
      throw custom(`A pull request already exists for ${headRepo.owner}:${headBranch}.`);
    if (headRepo !== this) this.git("fetch", headRepo.dir, head);
    if (this.git("rev-list", "-1", `${base}..${head}`) === "")
      throw custom(`No commits between ${base} and ${headBranch}`);
    return Object.assign(this.addIssue(), fields, { head, threads: [] });
  }

  retarget(pull: HostedPull, base: string) {
    if (pull.state === "closed") throw custom("Cannot change the base branch of a closed pull request.");
    if (!this.tip(base)) throw invalid({ field: "base", code: "invalid" });
    pull.base = base;
  }

  reopen(pull: HostedPull) {
    if (pull.mergedCommit || !this.tip(pull.base) || pull.headRepo.tip(pull.headBranch) !== pull.head)
      throw custom("state cannot be changed. The branch has been deleted, force-pushed or recreated.");
    pull.state = "open";
  }

  /** After a push. Deleting a branch this way closes the pull requests that are based on it. */
  refresh() {
    const lines = this.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads") ?? "";
    this.branches = new Map(lines.split("\n").map((line) => line.split(" ") as [string, string]));
    for (const pull of this.pulls.filter(({ state }) => state === "open")) {
      const head = pull.headRepo.tip(pull.headBranch);
      if (!head || !this.tip(pull.base)) pull.state = "closed";
      else if (head !== pull.head) {
        if (pull.headRepo !== this) this.git("fetch", pull.headRepo.dir, head);
        pull.head = head;
      }
    }
    this.parent?.refresh();
  }

  mergedTree(pull: HostedPull) {
    return this.git("merge-tree", "--write-tree", pull.base, pull.head);
  }

  /** A rebase is done as a squash. */
  merge(pull: HostedPull, method = "squash") {
    const tree = pull.state === "open" && !pull.isDraft && this.mergedTree(pull);
    if (!tree) throw new Refusal(405, "Pull Request is not mergeable");
    const parents = ["-p", pull.base, ...(method === "merge" ? ["-p", pull.head] : [])];
    const commit = found(this.git("commit-tree", tree, ...parents, "-m", `${pull.title} (#${pull.number})`));
    this.git("update-ref", `refs/heads/${pull.base}`, commit);
    Object.assign(pull, { state: "closed", mergedCommit: commit, isQueued: false });
    if (pull.base === this.defaultBranch)
      for (const [, number] of pull.body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?) #(\d+)/gi))
        Object.assign(this.issues[Number(number) - 1] ?? {}, {
          state: "closed",
          stateReason: "completed",
          closedBy: pull,
        });
    if (this.deletesMergedBranches && pull.headRepo === this) {
      for (const child of this.pulls)
        if (child.state === "open" && child.base === pull.headBranch) child.base = pull.base;
      this.git("update-ref", "-d", `refs/heads/${pull.headBranch}`);
    }
    this.refresh();
    return commit;
  }
}
