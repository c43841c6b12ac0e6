import { stringify } from "yaml";
import type { ForgeAddress, MergeMethod } from "../../../src/core/forge.ts";
import type { Repo } from "../repo.ts";
import type { Sandbox } from "../sandbox.ts";
import { Ci, type Judge } from "./ci.ts";
import { linesOf, Mirror } from "./mirror.ts";
import type { Traffic, WriteKind } from "./traffic.ts";

export type Outcome = "passed" | "failed" | "cancelled" | "pending";
export type Author = "maintainer" | "visitor";
export type State = "open" | "closed";

export interface Pull {
  number: number;
  title: string;
  body: string;
  state: State | "merged";
  isDraft: boolean;
  headBranch: string;
  head: string;
  base: string;
}

export interface NewPull {
  headBranch: string;
  base: string;
  title: string;
  body: string;
}

interface Place {
  address: ForgeAddress;
  token: string;
  /** What the repository's links begin with. */
  htmlUrl: string;
  /** A way to the git repository that goes round `traffic`. */
  directUrl: string;
  traffic: Traffic;
}

/**
 * A repository on a forge, and what people and CI do to it. None of that counts as Towline's traffic.
 * Towline's way to the forge leads through this process, so a synchronous `repo.git("fetch")` would hang.
 */
export abstract class ForgeRig {
  readonly address: ForgeAddress;
  readonly token: string;
  readonly htmlUrl: string;
  readonly cloneUrl: string;
  /** Towline's writes that took effect, in order, whether or not it got the reply. */
  readonly writes: WriteKind[];
  /** Towline's writes that the forge turned down. */
  readonly refused: WriteKind[];
  protected readonly mirror: Mirror;
  protected runner?: Ci;
  private readonly traffic: Traffic;
  private written: Record<string, unknown> = {};

  constructor(
    private readonly sandbox: Sandbox,
    { address, token, htmlUrl, directUrl, traffic }: Place,
  ) {
    this.address = address;
    this.token = token;
    this.htmlUrl = htmlUrl;
    this.cloneUrl = `${htmlUrl}.git`;
    this.traffic = traffic;
    this.writes = traffic.writes;
    this.refused = traffic.refused;
    this.mirror = new Mirror(sandbox.path("forge-mirror"), directUrl, token);
    traffic.onWrite = () => this.runner?.look();
  }

  abstract addIssue(issue: { title: string; body?: string }): Promise<number>;
  abstract editIssue(number: number, change: { title?: string; body?: string; state?: State }): Promise<void>;
  abstract issue(number: number): Promise<{ state: State; comments: string[] }>;
  abstract block(number: number, by: number): Promise<void>;
  /** Oldest first. */
  abstract pulls(): Promise<Pull[]>;
  abstract pullFiles(number: number): Promise<string[]>;
  abstract openPull(pull: NewPull): Promise<number>;
  abstract editPull(number: number, change: { state?: State; base?: string }): Promise<void>;
  /** The checks that main requires, in place of any earlier ones. */
  abstract require(names: string[]): Promise<void>;
  abstract setCheck(commit: string, name: string, outcome: Outcome, log?: string): Promise<void>;
  /** A comment on the first line of a file, or with no path, a review's summary. */
  abstract review(number: number, author: Author, path: string, body: string): Promise<void>;
  abstract fork(): Promise<{ repo: string; cloneUrl: string }>;
  protected abstract readyAndMerge(number: number, method: MergeMethod): Promise<void>;
  /** Makes the forge take in a push of the rig's own. */
  protected abstract pushed(): Promise<void>;

  /** Makes `repo` a clone of this repository, and tells Towline about the forge. */
  async attach(repo: Repo) {
    await this.mirror.seed(repo.root);
    await this.pushed();
    repo.git("remote", "add", "origin", this.cloneUrl);
    repo.git("update-ref", "refs/remotes/origin/main", "main");
    repo.git("remote", "set-head", "origin", "main");
    repo.git("branch", "--set-upstream-to=origin/main", "main");
    this.sandbox.env[this.address.kind === "github" ? "GH_ENTERPRISE_TOKEN" : "GITEA_TOKEN"] = this.token;
    this.settings({ forge: this.address });
  }

  /** Adds to the home's towline.yaml. Maps are merged, and anything else is replaced. */
  settings(more: Record<string, unknown>) {
    this.written = merged(this.written, more);
    this.sandbox.write(`${this.sandbox.env.TOWLINE_HOME}/towline.yaml`, stringify(this.written));
  }

  branches() {
    return this.mirror.use((git) => git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")).then(linesOf);
  }

  tip(branch: string) {
    return this.mirror.use((git) => git("rev-parse", "--verify", `refs/heads/${branch}`));
  }

  /** Without its last newline, as `Repo.show` gives it. */
  show(revision: string, file: string) {
    return this.mirror.use((git) => git("show", `${revision}:${file}`));
  }

  /** Subjects, newest first. */
  log(branch: string) {
    return this.mirror.use((git) => git("log", "--topo-order", "--format=%s", branch, "--")).then(linesOf);
  }

  /** On top of the branch, or of main for a new one. With `from` it starts there, by force if need be. */
  async commitTo(branch: string, files: Record<string, string>, { from }: { from?: string } = {}) {
    const commit = await this.mirror.commit(branch, files, from);
    await this.pushed();
    this.runner?.look();
    return commit;
  }

  /** Deleting the branch is a push, which on GitHub closes the pull requests that are based on it. */
  async mergeByHand(number: number, method: MergeMethod, { deleteBranch = false } = {}) {
    await this.readyAndMerge(number, method);
    const merged = deleteBranch && (await this.pulls()).find((pull) => pull.number === number);
    if (merged) {
      await this.mirror.delete(merged.headBranch);
      await this.pushed();
    }
    this.runner?.look();
  }

  /** Starts CI, or gives it another judge for the heads and re-runs that follow. */
  ci(judge: Judge) {
    this.runner ??= new Ci(this, judge);
    this.runner.judge = judge;
    this.runner.look();
  }

  /** The work is done, and then the connection is cut. */
  dropReply(kind: WriteKind, times = 1) {
    this.traffic.drops.push({ kind, times });
  }

  /** Answers 503 and does nothing. `*` takes in reads and fetches too. Gives a function that ends it. */
  fail(kind: WriteKind | "*", times = Number.POSITIVE_INFINITY) {
    const trap = { kind, times };
    this.traffic.failures.push(trap);
    return () => {
      trap.times = 0;
    };
  }

  async close() {
    await this.runner?.stop();
    await this.mirror.idle();
  }
}

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function merged(old: Record<string, unknown>, more: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(more).map(([key, value]) => {
    const before = old[key];
    return [key, isMap(before) && isMap(value) ? merged(before, value) : value];
  });
  return { ...old, ...Object.fromEntries(entries) };
}
