import type { MergeMethod } from "../../../src/core/forge.ts";
import type { HostedRepo } from "../github/hosted-repo.ts";
import { addReview, found, setState } from "../github/model.ts";
import { GitHubStandIn } from "../github/stand-in.ts";
import type { Sandbox } from "../sandbox.ts";
import { linesOf } from "./mirror.ts";
import { type Author, ForgeRig, type NewPull, type Outcome, type Pull, type State } from "./rig.ts";
import { Traffic, type WriteKind } from "./traffic.ts";

const KINDS: Record<string, WriteKind> = {
  "git-push": "push",
  "pulls/create": "create-pull",
  "pulls/update": "update-pull",
  "issues/create-comment": "create-note",
  "issues/update-comment": "update-note",
  markPullRequestReadyForReview: "mark-ready",
  "pulls/merge": "merge",
  enqueuePullRequest: "enqueue",
  "actions/re-run-job-for-workflow-run": "rerun",
  addPullRequestReviewThreadReply: "reply",
  addProjectV2ItemById: "board",
  updateProjectV2ItemFieldValue: "board",
};

const CONCLUSIONS = { passed: "SUCCESS", failed: "FAILURE", cancelled: "CANCELLED", pending: "PENDING" };

export class StandInRig extends ForgeRig {
  static async open(sandbox: Sandbox) {
    const hub = await GitHubStandIn.start();
    return new StandInRig(sandbox, hub, hub.addRepo("maintainer/project"));
  }

  private constructor(
    sandbox: Sandbox,
    readonly hub: GitHubStandIn,
    readonly hosted: HostedRepo,
  ) {
    const traffic = new Traffic();
    const address = { kind: "github", url: hub.apiUrl, repo: hosted.name } as const;
    super(sandbox, { address, token: hub.token, htmlUrl: hosted.url, directUrl: hosted.dir, traffic });
    hub.intercept = (name, work) => traffic.pass(KINDS[name], work);
    hosted.onRerun = ({ commit, name }) => this.runner?.rerun(commit, name);
  }

  async addIssue({ title, body = "" }: { title: string; body?: string }) {
    return this.hosted.addIssue({ title, body }).number;
  }

  async editIssue(number: number, { state, ...text }: { title?: string; body?: string; state?: State }) {
    const issue = Object.assign(this.hostedIssue(number), text);
    if (state) setState(issue, state);
  }

  async issue(number: number) {
    const { state, comments } = this.hostedIssue(number);
    return { state, comments: comments.map(({ body }) => body) };
  }

  async block(number: number, by: number) {
    this.hostedIssue(number).blockedBy.push(this.hostedIssue(by));
  }

  async pulls(): Promise<Pull[]> {
    return this.hosted.pulls.map(({ number, title, body, isDraft, headBranch, head, base, state, mergedCommit }) => {
      return { number, title, body, state: mergedCommit ? "merged" : state, isDraft, headBranch, head, base };
    });
  }

  async pullFiles(number: number) {
    const { base, mergedInto = base, head } = this.hosted.pull(number);
    return linesOf(found(this.hosted.git("diff", "--name-only", `${mergedInto}...${head}`)));
  }

  async openPull(pull: NewPull) {
    const { number } = this.hosted.addPull({ ...pull, headRepo: this.hosted, isDraft: false });
    this.runner?.look();
    return number;
  }

  async editPull(number: number, { state, base }: { state?: State; base?: string }) {
    const pull = this.hosted.pull(number);
    if (state === "open") this.hosted.reopen(pull);
    if (base) this.hosted.retarget(pull, base);
    if (state === "closed") Object.assign(pull, { state, isQueued: false });
    this.runner?.look();
  }

  async require(names: string[]) {
    this.hosted.required.protection = [...names];
  }

  /** As a job of Actions. One that is running ends, and otherwise there is a new run. */
  async setCheck(commit: string, name: string, outcome: Outcome, log = "") {
    const result = { outcome: CONCLUSIONS[outcome], log };
    const last = this.hosted.newestCheck(commit, name);
    if (last?.outcome === "PENDING") Object.assign(last, result);
    else this.hosted.addCheck({ commit, name, ...result });
  }

  async review(number: number, author: Author, path: string, body: string) {
    addReview(this.hosted.pull(number), author, path, body);
  }

  async fork() {
    const fork = this.hub.addRepo("forks/project", this.hosted);
    return { repo: fork.name, cloneUrl: `${fork.url}.git` };
  }

  override close() {
    return super.close().finally(() => this.hub.close());
  }

  protected async readyAndMerge(number: number, method: MergeMethod) {
    this.hosted.merge(Object.assign(this.hosted.pull(number), { isDraft: false }), method);
  }

  protected async pushed() {
    this.hosted.refresh();
  }

  private hostedIssue(number: number) {
    return found(this.hosted.issues[number - 1]);
  }
}
