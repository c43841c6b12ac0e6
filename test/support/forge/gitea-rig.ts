import type { MergeMethod } from "../../../src/core/forge.ts";
import { type Sandbox, until } from "../sandbox.ts";
import { DRAFT, type GiteaApi } from "./gitea-api.ts";
import type { GiteaProxy } from "./gitea-proxy.ts";
import { linesOf } from "./mirror.ts";
import { type Author, ForgeRig, type NewPull, type Outcome, type Pull, type State } from "./rig.ts";
import { Traffic } from "./traffic.ts";

interface RawPull {
  number: number;
  title: string;
  body: string;
  state: State;
  merged: boolean;
  head: { label: string; sha: string; repo: { full_name: string } | null };
  base: { ref: string };
}

const STATUSES = { passed: "success", failed: "failure", cancelled: "error", pending: "pending" };

let repositories = 0;

export class GiteaRig extends ForgeRig {
  private readonly path: string;
  private isProtected = false;

  static async open(sandbox: Sandbox, api: GiteaApi, proxy: GiteaProxy) {
    const name = `project-${++repositories}`;
    await api.send("POST", "/user/repos", { name, default_branch: "main" });
    return new GiteaRig(sandbox, api, proxy, name);
  }

  private constructor(
    sandbox: Sandbox,
    readonly api: GiteaApi,
    proxy: GiteaProxy,
    private readonly name: string,
  ) {
    const repo = `maintainer/${name}`;
    const traffic = new Traffic();
    super(sandbox, {
      address: { kind: "gitea", url: `${proxy.url}/api/v1`, repo },
      token: api.server.tokens.maintainer,
      htmlUrl: `${proxy.url}/${repo}`,
      directUrl: `${api.server.url}/${repo}.git`,
      traffic,
    });
    this.path = `/repos/${repo}`;
    proxy.leadTo(api, traffic);
  }

  async addIssue(issue: { title: string; body?: string }) {
    return (await this.send<{ number: number }>("POST", "/issues", issue)).number;
  }

  async editIssue(number: number, change: { title?: string; body?: string; state?: State }) {
    await this.send("PATCH", `/issues/${number}`, change);
  }

  async issue(number: number) {
    const { state } = await this.send<{ state: State }>("GET", `/issues/${number}`);
    const comments = await this.send<{ body: string }[]>("GET", `/issues/${number}/comments`);
    return { state, comments: comments.map(({ body }) => body) };
  }

  async block(number: number, by: number) {
    await this.send("POST", `/issues/${number}/dependencies`, { owner: "maintainer", repo: this.name, index: by });
  }

  async pulls(): Promise<Pull[]> {
    const all = await this.api.list<RawPull>(`${this.path}/pulls?state=all&sort=oldest`);
    // Gitea moves a pull request's head some time after the push, so the branch is asked instead.
    const refs = await this.mirror.use((git) => git("for-each-ref", "--format=%(refname) %(objectname)"));
    const tips = new Map(linesOf(refs).map((line) => line.split(" ") as [string, string]));
    const pulls = all.map(({ number, title, body, state, merged, head, base }): Pull => {
      const ref = `refs/${head.repo?.full_name === this.address.repo ? "heads" : "fork"}/${head.label}`;
      return {
        number,
        title: title.replace(DRAFT, ""),
        body,
        state: merged ? "merged" : state,
        isDraft: DRAFT.test(title),
        headBranch: head.label,
        head: (state === "open" && tips.get(ref)) || head.sha,
        base: base.ref,
      };
    });
    return pulls.sort((a, b) => a.number - b.number);
  }

  async pullFiles(number: number) {
    await this.caughtUp(number);
    const files = await this.api.list<{ filename: string }>(`${this.path}/pulls/${number}/files`);
    return files.map(({ filename }) => filename).sort();
  }

  async openPull({ headBranch: head, ...rest }: NewPull) {
    const { number } = await this.send<RawPull>("POST", "/pulls", { head, ...rest });
    this.runner?.look();
    return number;
  }

  async editPull(number: number, { state, base }: { state?: State; base?: string }) {
    // Only an open one can be retargeted.
    if (state === "open") await this.send("PATCH", `/pulls/${number}`, { state });
    if (base) await this.send("PATCH", `/pulls/${number}`, { base });
    if (state === "closed") await this.send("PATCH", `/pulls/${number}`, { state });
    this.runner?.look();
  }

  async require(names: string[]) {
    const rule = { enable_push: true, enable_status_check: names.length > 0, status_check_contexts: names };
    if (this.isProtected) await this.send("PATCH", "/branch_protections/main", rule);
    else await this.send("POST", "/branch_protections", { rule_name: "main", ...rule });
    this.isProtected = true;
  }

  async setCheck(commit: string, context: string, outcome: Outcome, description = "") {
    await this.send("POST", `/statuses/${commit}`, { context, state: STATUSES[outcome], description });
  }

  async review(number: number, author: Author, path: string, body: string) {
    await this.caughtUp(number);
    const text = path ? { comments: [{ path, new_position: 1, body }] } : { body };
    await this.send("POST", `/pulls/${number}/reviews`, { event: "COMMENT", ...text }, author);
  }

  async fork() {
    const organization = `forks-${this.name}`;
    await this.api.send("POST", "/orgs", { username: organization });
    const fork = await this.send<{ full_name: string; clone_url: string }>("POST", "/forks", { organization });
    this.mirror.forkUrl = `${this.api.server.url}/${fork.full_name}.git`;
    return { repo: fork.full_name, cloneUrl: fork.clone_url };
  }

  protected async readyAndMerge(number: number, method: MergeMethod) {
    const { title, isDraft } = await this.caughtUp(number);
    if (isDraft) await this.send("PATCH", `/pulls/${number}`, { title });
    // Gitea says this while it looks at a pull request again, and for good if it finds a conflict.
    const isEarly = (error: unknown) => /try again later/i.test(String(error));
    const merge = () => this.send("POST", `/pulls/${number}/merge`, { Do: method }).then(() => true);
    await until(() => merge().catch((error) => (isEarly(error) ? false : Promise.reject(error))), 200);
  }

  protected async pushed() {
    await until(async () => !(await this.send<{ empty: boolean }>("GET", "")).empty, 100);
  }

  /** Waits until Gitea has taken in the last push to the pull request. */
  private caughtUp(number: number) {
    return until(async () => {
      const pull = (await this.pulls()).find((each) => each.number === number);
      if (!pull) throw new Error(`There is no pull request ${number}.`);
      if (pull.state !== "open") return pull;
      return pull.head === (await this.mirror.use((git) => git("rev-parse", `refs/pull/${number}/head`))) && pull;
    }, 100);
  }

  private send<Value>(method: string, path: string, body?: object, author?: Author) {
    return this.api.send<Value>(method, this.path + path, body, author);
  }
}
