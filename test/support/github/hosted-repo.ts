import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import {
  found,
  type HostedCheck,
  type HostedIssue,
  type HostedPull,
  isPull,
  nextId,
  nextTime,
  Refusal,
  setState,
} from "./model.ts";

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

const PASSING = ["SUCCESS", "NEUTRAL", "SKIPPED"];
const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? ([\w.-]+\/[\w.-]+)?#(\d+)/gi;

const dequeue = (pull: HostedPull, queueRemoval: string) => Object.assign(pull, { isQueued: false, queueRemoval });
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
  onRerun = (_job: HostedCheck) => {};
  private queue: HostedPull[] = [];
  private readonly trees = new Map<string, string | undefined>();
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
    const lists = { labels: [], comments: [], subIssues: [], blockedBy: [], events: [] };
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

  newestCheck(commit: string, name: string) {
    return this.checks.findLast((check) => check.commit === commit && check.name === name);
  }

  addPull(fields: Pick<HostedPull, "title" | "body" | "headRepo" | "headBranch" | "base" | "isDraft">): HostedPull {
    const { headRepo, headBranch, base } = fields;
    const head = headRepo.tip(headBranch);
    if (!head || !this.tip(base)) throw invalid({ field: head ? "base" : "head", code: "invalid" });
    const open = this.pulls.filter((pull) => pull.state === "open" && pull.base === base);
    if (open.some((pull) => pull.headRepo === headRepo && pull.headBranch === headBranch))
      throw custom(`A pull request already exists for ${headRepo.owner}:${headBranch}.`);
    if (headRepo !== this) this.git("fetch", headRepo.dir, head);
    if (this.contains(base, head)) throw custom(`No commits between ${base} and ${headBranch}`);
    const pull = Object.assign(this.addIssue(), fields, { head, threads: [], reviews: [] });
    this.git("update-ref", `refs/pull/${pull.number}/head`, head);
    return pull;
  }

  retarget(pull: HostedPull, base: string) {
    if (pull.state === "closed") throw custom("Cannot change the base branch of a closed pull request.");
    if (!this.tip(base)) throw invalid({ field: "base", code: "invalid" });
    if (this.contains(base, pull.head))
      throw custom(`There are no new commits between base branch '${base}' and head branch '${pull.headBranch}'`);
    pull.base = base;
  }

  reopen(pull: HostedPull) {
    if (pull.mergedCommit || !this.tip(pull.base) || pull.headRepo.tip(pull.headBranch) !== pull.head)
      throw custom("state cannot be changed. The branch has been deleted, force-pushed or recreated.");
    pull.state = "open";
  }

  /** After a push. Deleting a branch this way closes the pull requests that are based on it. */
  refresh() {
    const before = this.branches;
    const lines = this.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads") ?? "";
    this.branches = new Map(lines.split("\n").map((line) => line.split(" ") as [string, string]));
    for (const pull of this.pulls.filter(({ state }) => state === "open")) {
      const head = pull.headRepo.tip(pull.headBranch);
      if (!head || !this.tip(pull.base)) {
        Object.assign(pull, { state: "closed", isQueued: false });
        continue;
      }
      const hasMoved = head !== pull.head || before.get(pull.base) !== this.tip(pull.base);
      if (head !== pull.head) this.moveHead(pull, head);
      if (hasMoved && this.contains(pull.base, head)) {
        const merges = this.git("rev-list", "--reverse", "--merges", "--ancestry-path", `${head}..${pull.base}`);
        this.markMerged(pull, merges?.split("\n")[0] || head, before.get(pull.base));
      }
    }
    this.parent?.refresh();
  }

  mergedTree({ base, head }: HostedPull) {
    const key = `${this.tip(base)} ${head}`;
    if (!this.trees.has(key)) this.trees.set(key, this.git("merge-tree", "--write-tree", base, head));
    return this.trees.get(key);
  }

  merge(pull: HostedPull, method = "squash") {
    const tree = pull.state === "open" && !pull.isDraft && this.mergedTree(pull);
    if (!tree) throw new Refusal(405, "Pull Request is not mergeable");
    this.refuseUnchecked(pull, 405);
    const parents = ["-p", pull.base, ...(method === "merge" ? ["-p", pull.head] : [])];
    const message = `${pull.title} (#${pull.number})`;
    const commit = method === "rebase" ? this.rebased(pull) : this.git("commit-tree", tree, ...parents, "-m", message);
    if (!commit) throw new Refusal(405, "This branch can't be rebased");
    this.git("update-ref", `refs/heads/${pull.base}`, commit);
    this.markMerged(pull, commit, this.tip(pull.base));
    if (this.deletesMergedBranches && pull.headRepo === this) {
      for (const child of this.pulls)
        if (child.state === "open" && child.base === pull.headBranch) child.base = pull.base;
      this.git("update-ref", "-d", `refs/heads/${pull.headBranch}`);
    }
    this.refresh();
    return commit;
  }

  enqueue(pull: HostedPull) {
    if (!this.hasMergeQueue || pull.base !== this.defaultBranch || pull.state !== "open" || pull.isDraft)
      throw new Refusal(422, "Pull request cannot be added to the merge queue");
    if (pull.isQueued) throw new Refusal(422, "Pull request is already in the queue");
    this.refuseUnchecked(pull, 422);
    Object.assign(pull, { isQueued: true, autoMerge: false });
    this.queue = [...this.queue.filter((each) => each !== pull), pull];
  }

  /** Merges the queued in their order. Those that conflict, lack a check or are named in `eject` are ejected. */
  advanceQueue({ eject = [] as number[], method = "squash" } = {}) {
    for (const pull of this.queue.splice(0)) {
      if (!pull.isQueued) continue;
      if (!this.mergedTree(pull)) dequeue(pull, "merge_conflict");
      else if (eject.includes(pull.number) || this.unmet(pull).length > 0) dequeue(pull, "failed_checks");
      else this.merge(pull, method);
    }
  }

  private contains(branch: string, commit: string) {
    return this.git("merge-base", "--is-ancestor", commit, `refs/heads/${branch}`) !== undefined;
  }

  private moveHead(pull: HostedPull, head: string) {
    if (pull.headRepo !== this) this.git("fetch", pull.headRepo.dir, head);
    this.git("update-ref", `refs/pull/${pull.number}/head`, head);
    pull.head = head;
    if (pull.isQueued) dequeue(pull, "head_changed");
  }

  private unmet({ base, head }: HostedPull) {
    const names = base === this.defaultBranch ? [...this.required.protection, ...this.required.ruleset] : [];
    return names.filter((name) => !PASSING.includes(this.newestCheck(head, name)?.outcome ?? ""));
  }

  private refuseUnchecked(pull: HostedPull, status: number) {
    const [name] = this.unmet(pull);
    if (name) throw new Refusal(status, `Required status check "${name}" is expected.`);
  }

  /** Like GitHub, it makes new commits even where it could fast-forward. */
  private rebased({ base, head }: HostedPull) {
    const folder = `${this.dir}.rebase`;
    this.git("worktree", "add", "--detach", folder, head);
    const isDone = this.git("-C", folder, "rebase", "--force-rebase", "--signoff", base) !== undefined;
    const commit = isDone ? this.git("-C", folder, "rev-parse", "HEAD") : undefined;
    this.git("worktree", "remove", "--force", folder);
    return commit;
  }

  private markMerged(pull: HostedPull, mergedCommit: string, mergedInto: string | undefined) {
    Object.assign(pull, { state: "closed", mergedCommit, mergedInto, mergedAt: nextTime(), isQueued: false });
    if (pull.base !== this.defaultBranch) return;
    for (const [, repo = this.name, number] of pull.body.matchAll(CLOSES)) {
      const issue = repo.toLowerCase() === this.name.toLowerCase() && this.issues[Number(number) - 1];
      if (issue) setState(issue, "closed", pull);
    }
  }
}
