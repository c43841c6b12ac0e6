import type { PullRequest } from "../../../../src/core/forge.ts";
import { ForgeError } from "../../../../src/core/forge-error.ts";
import { REMOTE_URL, remote } from "../git/commands.ts";
import { changingCall } from "../machine/processes.ts";
import { pause } from "../machine/scheduler.ts";
import { between, count, perSeed, strikes, threatens, violate } from "../world.ts";

const REPO = "acme/notes";

export const forge = perSeed(() => ({
  pulls: [] as Pick<PullRequest, "number" | "title" | "body" | "base" | "head">[],
  lastReplies: new Map(),
  /** The branches whose pull request a repeated reply has hidden. */
  hidden: new Set<string>(),
}));

function pullRequest(number: number): PullRequest {
  const pull = forge.pulls[number - 1];
  const head = { ...pull.head, commit: remote.ref(`refs/heads/${pull.head.branch}`) };
  const url = `https://forge.invalid/${REPO}/pull/${number}`;
  return { ...pull, head, url, state: "open", isDraft: true, mergedCommit: null };
}

function passed(commit: string) {
  const checks = [{ name: "ci", state: "passed", url: null, summary: "", job: null }];
  return { state: "passed", commit, checks, required: [], absent: [] };
}

const pullsOn = (branch: string) => forge.pulls.filter(({ head }) => head.branch === branch);

const READS = {
  repository: () => ({ repo: REPO, htmlUrl: "", cloneUrl: REMOTE_URL, defaultBranch: "main", forkOf: null }),
  pullRequest,
  findPullRequests: ({ branch }) => pullsOn(branch).map(({ number }) => pullRequest(number)),
  branchChecks: (branch: string) => passed(remote.ref(`refs/heads/${branch}`)),
  reviewThreads: () => [],
  pullRequestStates(numbers: number[]) {
    const rest = { mergeable: "yes", queue: null, autoMerge: false, reviewCount: 0 };
    const stateOf = (pull: PullRequest) => ({ ...pull, ...rest, checks: passed(pull.head.commit) });
    return new Map(numbers.map((number) => [number, stateOf(pullRequest(number))]));
  },
};

const WRITES = {
  createPullRequest({ head: { branch }, ...text }) {
    // A real forge refuses a second one, which excuses only a caller that could not have known of the first.
    if (pullsOn(branch).length > 0) {
      if (!forge.hidden.has(branch)) violate("one pull request", `a second is asked for on ${branch}`);
      throw new ForgeError("refused", "A pull request already exists.");
    }
    if (pullsOn(branch.replace(/-\d+$/, "")).length > 0) violate("one pull request", `another is opened on ${branch}`);
    count("pull request", branch);
    const number = forge.pulls.length + 1;
    forge.pulls.push({ ...text, number, head: { repo: REPO, branch, commit: "" } });
    return pullRequest(number);
  },
  updatePullRequest(number: number, change: object) {
    Object.assign(forge.pulls[number - 1], change);
    return pullRequest(number);
  },
};

/** A cache on the way may give the reply to an earlier request again. */
function read(name: string, args) {
  const key = JSON.stringify([name, args]);
  // A list is most often behind just after a pull request has been made.
  const isBehind = name === "findPullRequests" && forge.lastReplies.get(key)?.length < pullsOn(args[0].branch).length;
  const odds = isBehind ? 0.85 : 0.2;
  const isRepeated = forge.lastReplies.has(key) && threatens("repeated forge reply", odds);
  if (isRepeated) count("repeated forge reply", name);
  else forge.lastReplies.set(key, READS[name](...args));
  if (name === "findPullRequests") forge.hidden[isRepeated ? "add" : "delete"](args[0].branch);
  return structuredClone(forge.lastReplies.get(key));
}

async function request(name: string, args: unknown[]) {
  changingCall();
  await pause(between(20, 200));
  if (strikes("forge outage", 0.05, name)) throw new ForgeError("outage", "The forge is down.");
  const reply = name in READS ? read(name, args) : WRITES[name](...args);
  await pause(between(20, 200));
  if (strikes("lost forge reply", name in READS ? 0.05 : 0.25, name))
    throw new ForgeError(name in READS ? "outage" : "outcome-unknown", "The reply was lost.");
  return reply;
}

export function openForge() {
  const methods = Object.keys({ ...READS, ...WRITES }).map((name) => [name, (...args) => request(name, args)]);
  return { kind: "github", ...Object.fromEntries(methods) };
}
