import type { HostedRepo } from "./hosted-repo.ts";
import { found, type HostedIssue, type HostedPull, isPull, nextId, nodeIdOf, Refusal, urlOf } from "./model.ts";
import type { GitHubStandIn } from "./stand-in.ts";

export interface RestCall {
  hub: GitHubStandIn;
  repo: HostedRepo;
  params: Record<string, string>;
  query: URLSearchParams;
  /** Already checked against the operation's schema. */
  body: Partial<Record<"title" | "body" | "head" | "base" | "state" | "sha" | "merge_method", string>> & {
    draft?: boolean;
  };
}

export type RestReply = [status: number, body: unknown, location?: string];

const repoView = (repo: HostedRepo): object => ({
  full_name: repo.name,
  html_url: repo.url,
  clone_url: `${repo.url}.git`,
  default_branch: repo.defaultBranch,
  parent: repo.parent && repoView(repo.parent),
});

const commonView = (issue: HostedIssue) => ({
  node_id: nodeIdOf(issue),
  number: issue.number,
  html_url: urlOf(issue),
  title: issue.title,
  body: issue.body || null,
  state: issue.state,
});

const issueView = (issue: HostedIssue) => ({
  ...commonView(issue),
  state_reason: issue.stateReason,
  labels: issue.labels.map((name) => ({ name })),
  pull_request: isPull(issue) ? { merged_at: issue.mergedAt ?? null } : undefined,
  sub_issues_summary: { total: issue.subIssues.length + (issue.hiddenSubIssues ?? 0) },
  issue_dependencies_summary: { total_blocked_by: issue.blockedBy.length },
});

const pullView = (pull: HostedPull) => ({
  ...commonView(pull),
  draft: pull.isDraft,
  merged_at: pull.mergedAt ?? null,
  // Before the merge, GitHub shows a trial merge here.
  merge_commit_sha: pull.mergedCommit ?? "f".repeat(40),
  head: { ref: pull.headBranch, sha: pull.head, repo: repoView(pull.headRepo) },
  base: { ref: pull.base, repo: repoView(pull.repo) },
});

function commentView(issue: HostedIssue, { id, author, body }: HostedIssue["comments"][number]) {
  return { id, user: { login: author }, body, html_url: `${urlOf(issue)}#issuecomment-${id}` };
}

function issueOf({ repo, params }: RestCall) {
  const issue = found(repo.issues[Number(params.issue_number) - 1]);
  if (issue.isDeleted) throw new Refusal(410, "This issue was deleted");
  return issue;
}

function textOf({ body: { body = "" } }: RestCall) {
  if (body.length > 65_536) throw new Refusal(422, "Body is too long (maximum is 65536 characters)");
  return body;
}

const pullOf = ({ repo, params }: RestCall) => repo.pull(Number(params.pull_number));
const jobOf = ({ repo, params }: RestCall) => found(repo.checks.find(({ id }) => id === Number(params.job_id)));
const linksOf = (call: RestCall, list: "subIssues" | "blockedBy"): RestReply => [
  200,
  found(call.hub.hasIssueLinks ? issueOf(call)[list] : undefined).map(issueView),
];

/** By the OpenAPI description's operation ids. */
export const HANDLERS: Record<string, (call: RestCall) => RestReply> = {
  "users/get-authenticated": ({ hub }) => [200, { login: hub.login }],
  "repos/get": ({ repo }) => [200, repoView(repo)],
  "repos/get-branch": ({ repo, params: { branch = "" } }) => {
    const contexts = branch === repo.defaultBranch ? repo.required.protection : [];
    return [200, { commit: { sha: found(repo.tip(branch)) }, protection: { required_status_checks: { contexts } } }];
  },
  "repos/get-branch-rules": ({ repo, params }) => {
    const checks = params.branch === repo.defaultBranch ? repo.required.ruleset.map((context) => ({ context })) : [];
    const parameters = { required_status_checks: checks, strict_required_status_checks_policy: false };
    return [200, checks.length > 0 ? [{ type: "required_status_checks", parameters }] : []];
  },
  "repos/get-collaborator-permission-level": ({ hub, params: { username = "" } }) => [
    200,
    { permission: hub.writers.includes(username) ? "write" : "read" },
  ],

  "issues/get": (call) => {
    const moved = issueOf(call).transferredTo;
    if (!moved) return [200, issueView(issueOf(call))];
    return [
      301,
      { message: "Moved Permanently" },
      `${call.hub.apiUrl}/repos/${moved.repo.name}/issues/${moved.number}`,
    ];
  },
  "issues/list-sub-issues": (call) => linksOf(call, "subIssues"),
  "issues/list-dependencies-blocked-by": (call) => linksOf(call, "blockedBy"),
  "issues/list-events-for-timeline": (call) => {
    const { number, events } = issueOf(call);
    const mentions = call.repo.pulls.filter(({ body }) => new RegExp(`(#|/issues/)${number}\\b`).test(body));
    const references = mentions.map((pull) => ({ event: "cross-referenced", source: { issue: issueView(pull) } }));
    const changes = events.map(({ event, at, by }) => ({
      event,
      created_at: at,
      commit_id: typeof by === "string" ? by : null,
    }));
    return [200, [...references, ...changes]];
  },
  "issues/list-comments": (call) => [200, issueOf(call).comments.map((each) => commentView(issueOf(call), each))],
  "issues/create-comment": (call) => {
    const comment = { id: nextId(), author: call.hub.login, body: textOf(call) };
    issueOf(call).comments.push(comment);
    return [201, commentView(issueOf(call), comment)];
  },
  "issues/update-comment": (call) => {
    const isWanted = ({ id }: { id: number }) => id === Number(call.params.comment_id);
    const issue = found(call.repo.issues.find(({ comments }) => comments.some(isWanted)));
    return [200, commentView(issue, Object.assign(found(issue.comments.find(isWanted)), { body: textOf(call) }))];
  },

  "pulls/list": ({ repo, query }) => {
    const pulls = repo.pulls
      .filter((pull) => ["all", pull.state].includes(query.get("state") ?? "open"))
      .filter((pull) => [null, `${pull.headRepo.owner}:${pull.headBranch}`].includes(query.get("head")));
    return [200, pulls.map(pullView)];
  },
  "pulls/create": (call) => {
    const { title = "", head = "", base = "", draft: isDraft = false } = call.body;
    const [headBranch = "", owner] = head.split(":").reverse();
    const headRepo = call.hub.repos.find((fork) => fork.parent === call.repo && fork.owner === owner) ?? call.repo;
    return [201, pullView(call.repo.addPull({ title, body: textOf(call), headRepo, headBranch, base, isDraft }))];
  },
  "pulls/get": (call) => [200, pullView(pullOf(call))],
  "pulls/update": (call) => {
    const pull = pullOf(call);
    const { title = pull.title, body, base, state } = call.body;
    if (base) call.repo.retarget(pull, base);
    if (state === "open") call.repo.reopen(pull);
    Object.assign(pull, { title, state: state ?? pull.state, body: body === undefined ? pull.body : textOf(call) });
    return [200, pullView(pull)];
  },
  "pulls/merge": (call) => {
    const { repo, body } = call;
    const pull = pullOf(call);
    if (body.sha && body.sha !== pull.head) throw new Refusal(409, "Head branch was modified.");
    if (repo.hasMergeQueue && pull.base === repo.defaultBranch)
      throw new Refusal(405, "Changes must be made through the merge queue");
    return [200, { sha: repo.merge(pull, body.merge_method ?? "merge"), merged: true }];
  },

  "actions/download-job-logs-for-workflow-run": (call) => [302, null, call.hub.logs.store(found(jobOf(call).log))],
  "actions/re-run-job-for-workflow-run": (call) => {
    const { commit, name, outcome } = jobOf(call);
    if (outcome === "PENDING") throw new Refusal(403, "The workflow run containing this job is already running");
    call.repo.addCheck({ commit, name, outcome: "PENDING" });
    call.repo.onRerun(jobOf(call));
    return [201, {}];
  },
};
