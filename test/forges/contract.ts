import { expect, type TestAPI, vi } from "vitest";
import type { ForgeAddress, PullRequestState } from "../../src/core/forge.ts";
import type { IssueRef } from "../../src/core/issue.ts";
import type { Forge } from "../../src/forges/forge.ts";
import { openForge } from "../../src/forges/open.ts";
import type { Clone } from "./clone.ts";

/** A new public repository of `maintainer`, and what other people and CI can do to it. `visitor` may only read. */
export interface Rig {
  address: ForgeAddress;
  token: string;
  forge: Forge;
  clone: Clone;
  addIssue(title: string, body?: string): Promise<IssueRef>;
  block(issue: IssueRef, by: IssueRef): Promise<unknown>;
  visitorComments(issue: IssueRef, body: string): Promise<unknown>;
  close(number: number): Promise<unknown>;
  setStatus(commit: string, name: string, state: "pending" | "success" | "failure"): Promise<unknown>;
  require(names: string[]): Promise<unknown>;
  review(number: number, author: "maintainer" | "visitor", path: string, body: string): Promise<unknown>;
  fork(): Promise<{ repo: string; cloneUrl: string }>;
}

/** Gitea takes in a push, and works out what can be merged, in the background. */
export const eventually = <Value>(probe: () => Promise<Value>) => vi.waitFor(probe, { timeout: 30_000, interval: 100 });

export const stateOf = async (forge: Forge, number: number) =>
  (await forge.pullRequestStates([number])).get(number) as PullRequestState;

export async function openDraft({ forge, clone }: Rig, branch: string, base = "main", body = "Body") {
  await clone.push(branch, { parent: base });
  return eventually(() => forge.createPullRequest({ title: "Title", body, base, head: { branch } }));
}

/** What every forge must do. */
export function forgeContract(test: TestAPI<{ rig: Rig }>) {
  test("issues and their links are read with no token", async ({ rig }) => {
    const [first, second] = [await rig.addIssue("First", "Text"), await rig.addIssue("Second")];
    await rig.block(second, first);
    await rig.visitorComments(first, "Hello");
    const forge = openForge(rig.address, null);

    const repository = await forge.repository();
    expect(repository).toMatchObject({
      repo: first.repo,
      defaultBranch: "main",
      forkOf: null,
      cloneUrl: rig.clone.url,
    });
    const url = `${repository.htmlUrl}/issues/${first.number}`;
    expect(await forge.issue(first)).toMatchObject({
      ...first,
      url,
      body: "Text",
      isPullRequest: false,
      state: "open",
    });
    expect(await forge.blockedBy(second)).toMatchObject({ state: "read", issues: [first] });
    expect(await forge.blockedBy(first)).toEqual({ state: "read", issues: [] });
    expect(await forge.comments(first)).toMatchObject([{ author: "visitor", body: "Hello" }]);
    expect(await forge.issue({ ...first, number: 99 })).toHaveProperty("unreadable");
    expect(await forge.blockedBy({ ...first, number: 99 })).toMatchObject({ state: "unread" });
  });

  test("a wrong token and a missing pull request are told apart", async ({ rig }) => {
    await expect(openForge(rig.address, "expired").repository()).rejects.toMatchObject({ kind: "credentials" });
    await expect(rig.forge.pullRequest(99)).rejects.toMatchObject({ kind: "not-found" });
    expect(await stateOf(rig.forge, 99)).toHaveProperty("unavailable");
  });

  test("there is one note, and another person's copy of its marker is not it", async ({ rig }) => {
    const issue = await rig.addIssue("Task");
    await rig.visitorComments(issue, "<!-- towline:a -->\nA copy");
    expect(await rig.forge.findNote(issue, "a")).toBeNull();
    const { id } = await rig.forge.writeNote(issue, "a", "First");
    await rig.forge.writeNote(issue, "a", "é".repeat(70_000));

    expect(await rig.forge.findNote(issue, "a")).toMatchObject({ id, body: expect.stringContaining("é\n\n*Cut here") });
    expect(await rig.forge.comments(issue)).toHaveLength(2);
  });

  test("a stacked draft is found, changed, retargeted and reopened", async ({ rig }) => {
    const { forge } = rig;
    await openDraft(rig, "plan/a");
    const draft = await openDraft(rig, "plan/b", "plan/a");
    const head = { repo: rig.address.repo, branch: "plan/b", commit: await rig.clone.git("rev-parse", "HEAD") };
    expect(draft).toMatchObject({ title: "Title", isDraft: true, head, base: "plan/a", mergedCommit: null });
    await expect(forge.createPullRequest({ ...draft, head })).rejects.toMatchObject({ kind: "refused" });

    await forge.updatePullRequest(draft.number, { title: "New", base: "main" });
    expect(await forge.pullRequest(draft.number)).toMatchObject({
      title: "New",
      body: "Body",
      base: "main",
      isDraft: true,
    });
    await rig.close(draft.number);
    expect(await forge.findPullRequests(head)).toMatchObject([{ number: draft.number, state: "closed" }]);
    expect(await forge.reopenPullRequest(draft.number)).toMatchObject({ state: "open" });
    expect(await forge.findPullRequests({ branch: "other" })).toEqual([]);
  });

  test("a pull request comes from a fork", async ({ rig }) => {
    const fork = await rig.fork();
    expect(await openForge({ ...rig.address, repo: fork.repo }, null).repository()).toMatchObject({
      forkOf: rig.address.repo,
    });
    await rig.clone.push("a", { remote: fork.cloneUrl });
    const head = { repo: fork.repo, branch: "a" };
    await eventually(() => rig.forge.createPullRequest({ title: "Title", body: "", base: "main", head }));
    expect(await rig.forge.findPullRequests(head)).toMatchObject([{ head }]);
    expect(await rig.forge.findPullRequests({ branch: "a" })).toEqual([]);
  });

  test("checks count for the current head, and a required one that never starts is missing", async ({ rig }) => {
    const { number, head } = await openDraft(rig, "a");
    const checks = async () => (await stateOf(rig.forge, number)).checks;
    expect(await checks()).toMatchObject({ state: "missing" });
    await rig.require(["test"]);
    await rig.setStatus(head.commit, "lint", "success");
    expect(await checks()).toMatchObject({ state: "missing", required: ["test"], absent: ["test"] });
    for (const [set, state] of [
      ["pending", "pending"],
      ["failure", "failed"],
      ["success", "passed"],
    ] as const) {
      await rig.setStatus(head.commit, "test", set);
      expect(await checks()).toMatchObject({ state, commit: head.commit, checks: { length: 2 } });
    }
    expect(await rig.forge.branchChecks("a")).toMatchObject({ state: "passed" });

    const commit = await rig.clone.push("a", { parent: "a" });
    await eventually(async () => expect(await checks()).toMatchObject({ state: "missing", commit }));
  });

  test("review comments say whether their author may write", async ({ rig }) => {
    const { number } = await openDraft(rig, "a");
    await rig.review(number, "maintainer", "a", "Rename this");
    await rig.review(number, "visitor", "a", "Delete this");
    expect(await stateOf(rig.forge, number)).toMatchObject({ reviewCount: 2 });
    const comments = [
      { body: "Rename this", authorCanWrite: true },
      { author: "visitor", authorCanWrite: false },
    ];
    expect(await rig.forge.reviewThreads(number)).toMatchObject([{ path: "a", line: 1, isResolved: false, comments }]);
  });

  test("a review's summary is a thread that takes no reply", async ({ rig }) => {
    const { number } = await openDraft(rig, "a");
    await rig.review(number, "visitor", "", "Add tests");
    const threads = await rig.forge.reviewThreads(number);
    expect(threads).toMatchObject([
      { path: "", line: null, isResolved: false, comments: [{ id: expect.any(String), body: "Add tests" }] },
    ]);
    for (const thread of threads) expect(await rig.forge.reply(thread, "Done")).toHaveProperty("unavailable");
  });

  test("what closed an issue is read with no token", async ({ rig }) => {
    const [fixed, mentioned] = [await rig.addIssue("Fixed"), await rig.addIssue("Mentioned")];
    const { number, head } = await openDraft(rig, "a", "main", `Closes #${fixed.number}. See #${mentioned.number}.`);
    const reader = openForge(rig.address, null);
    expect(await reader.closingCommit(fixed)).toEqual({ commit: null });
    await rig.forge.markReady(number);
    await eventually(() => rig.forge.merge(number, head.commit, "squash"));
    await rig.close(mentioned.number);
    const { mergedCommit: commit } = await reader.pullRequest(number);
    await eventually(async () => expect(await reader.closingCommit(fixed)).toEqual({ commit }));
    expect(await reader.closingCommit(mentioned)).toEqual({ commit: null });
  });

  test("a merge happens only at the expected head", async ({ rig }) => {
    const { forge, clone } = rig;
    const { number, head } = await openDraft(rig, "a");
    await expect(forge.merge(number, head.commit, "squash")).rejects.toMatchObject({ kind: "refused" });
    await forge.markReady(number);
    await eventually(async () =>
      expect(await stateOf(forge, number)).toMatchObject({ isDraft: false, mergeable: "yes" }),
    );
    await expect(forge.merge(number, await clone.git("rev-parse", "main"), "squash")).rejects.toMatchObject({
      kind: "refused",
    });
    await eventually(() => forge.merge(number, head.commit, "squash"));

    const [commit] = (await clone.git("ls-remote", clone.url, "refs/heads/main")).split("\t");
    expect(await stateOf(forge, number)).toMatchObject({ state: "merged", mergedCommit: commit });
    expect(await forge.closingCommit({ repo: rig.address.repo, number })).toEqual({ commit });
    await clone.git("push", clone.url, ":a");
    expect(await forge.findPullRequests({ branch: "a" })).toMatchObject([{ state: "merged", mergedCommit: commit }]);
  });
}
