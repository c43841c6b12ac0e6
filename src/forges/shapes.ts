// Gitea's REST API copies GitHub's for these, so one reading serves both.
import * as z from "zod/mini";
import type { ForgeRepository, PullRequest } from "../core/forge.ts";
import type { Issue, IssueComment } from "../core/issue.ts";
import { maybe, type Shape } from "./rest.ts";

export function mapped<From, To>(shape: Shape<From>, change: (from: From) => To): Shape<To> {
  return z.pipe(shape, z.transform(change));
}

export const text = mapped(maybe(z.string()), (value) => value ?? "");
export const user = z.object({ login: z.string() });
const named = z.object({ full_name: z.string() });

export const repository: Shape<ForgeRepository> = mapped(
  z.extend(named, { html_url: z.string(), clone_url: text, default_branch: text, parent: maybe(named) }),
  (raw) => ({
    repo: raw.full_name.toLowerCase(),
    htmlUrl: raw.html_url,
    cloneUrl: raw.clone_url,
    defaultBranch: raw.default_branch,
    forkOf: raw.parent?.full_name.toLowerCase() ?? null,
  }),
);

/** The repository in the link to an issue or a pull request. */
export const repoOfLink = (url: string): string => url.split("/").slice(-4, -2).join("/").toLowerCase();

const CLOSED_AS: Record<string, Issue["closedAs"]> = {
  completed: "completed",
  not_planned: "not-planned",
  duplicate: "duplicate",
};

export const issue: Shape<Issue> = mapped(
  z.object({
    number: z.number(),
    html_url: z.string(),
    title: text,
    body: text,
    state: z.enum(["open", "closed"]),
    state_reason: text,
    pull_request: maybe(z.object({})),
    labels: maybe(z.array(z.union([z.string(), z.object({ name: text })]))),
  }),
  (raw) => ({
    // The link has the present name of an issue that was transferred.
    repo: repoOfLink(raw.html_url),
    number: raw.number,
    url: raw.html_url,
    title: raw.title,
    body: raw.body,
    isPullRequest: raw.pull_request !== undefined,
    state: raw.state,
    closedAs: raw.state === "closed" ? (CLOSED_AS[raw.state_reason] ?? null) : null,
    labels: (raw.labels ?? []).map((label) => (typeof label === "string" ? label : label.name)),
  }),
);

export const comment: Shape<IssueComment> = mapped(
  z.object({ id: z.number(), user: maybe(user), body: text, html_url: text }),
  (raw) => ({ id: raw.id, author: raw.user?.login ?? "", body: raw.body, url: raw.html_url }),
);

export const pullRequest: Shape<PullRequest> = mapped(
  z.object({
    number: z.number(),
    html_url: z.string(),
    title: text,
    body: text,
    state: z.enum(["open", "closed"]),
    draft: maybe(z.boolean()),
    merged_at: text,
    merge_commit_sha: text,
    head: z.object({ ref: z.string(), label: text, sha: text, repo: maybe(named) }),
    base: z.object({ ref: z.string() }),
  }),
  ({ head, ...raw }) => ({
    number: raw.number,
    url: raw.html_url,
    title: raw.title,
    body: raw.body,
    state: raw.merged_at ? "merged" : raw.state,
    isDraft: raw.draft ?? false,
    head: {
      repo: head.repo?.full_name.toLowerCase() ?? null,
      // Once the branch is deleted, Gitea keeps its name only in the label.
      branch: head.ref.startsWith("refs/pull/") ? head.label : head.ref,
      commit: head.sha,
    },
    base: raw.base.ref,
    // Until the merge, this field holds a trial.
    mergedCommit: (raw.merged_at && raw.merge_commit_sha) || null,
  }),
);
