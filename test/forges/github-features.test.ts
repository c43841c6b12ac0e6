import { expect } from "vitest";
import { type HostedBoard, setState } from "../support/github/model.ts";
import { openDraft, stateOf } from "./contract.ts";
import { test } from "./github-rig.ts";

test("issues move and vanish, and a list that is short or absent is unread", async ({ hub, repo, rig }) => {
  const { forge } = rig;
  const at = ({ number }: { number: number }) => ({ repo: rig.address.repo, number });
  const there = hub
    .addRepo("maintainer/other")
    .addIssue({ state: "closed", stateReason: "not_planned", labels: ["a"] });
  const moved = { repo: "maintainer/other", number: 1, closedAs: "not-planned", labels: ["a"] };
  const tracker = repo.addIssue({ subIssues: [there] });

  expect(await forge.issue(at(repo.addIssue({ transferredTo: there })))).toMatchObject(moved);
  expect(await forge.issue(at(repo.addIssue({ isDeleted: true })))).toHaveProperty("unreadable");
  expect(await forge.issue({ repo: "../user", number: 1 })).toHaveProperty("unreadable");
  expect(await forge.subIssues(at(tracker))).toMatchObject({ state: "read", issues: [moved] });
  tracker.hiddenSubIssues = 1;
  expect(await forge.subIssues(at(tracker))).toMatchObject({ state: "unread" });
  hub.hasIssueLinks = false;
  expect(await forge.blockedBy(at(tracker))).toMatchObject({ state: "unread" });
  expect(hub.requests).not.toContain("query");
});

test("only a job's newest run on the current head counts", async ({ hub, repo, rig }) => {
  const {
    number,
    head: { commit },
  } = await openDraft(rig, "a");
  const checks = async () => (await stateOf(rig.forge, number)).checks;
  repo.required.ruleset.push("test");
  for (let shard = 0; shard < 100; shard++) repo.addCheck({ commit, name: `shard ${shard}`, outcome: "SKIPPED" });
  const job = repo.addCheck({ commit, name: "test", outcome: "CANCELLED" });
  const cancelled = expect.objectContaining({ job, state: "cancelled" });
  expect(await checks()).toMatchObject({
    state: "failed",
    required: ["test"],
    checks: expect.arrayContaining([cancelled]),
  });
  await rig.forge.rerunJob(job);
  expect(await checks()).toMatchObject({ state: "pending", checks: { length: 101 } });

  repo.pull(number).staleRollup = commit;
  await rig.clone.push("a", { parent: "a" });
  expect(await checks()).toMatchObject({ state: "missing", checks: [] });
  hub.showsChecks = false;
  expect(await checks()).toMatchObject({ state: "unreadable" });
  expect(await rig.forge.branchChecks("main")).toMatchObject({ state: "unreadable" });
});

test("a merge closes its issue, and deleting its branch closes a child", async ({ repo, rig }) => {
  const { forge, clone } = rig;
  const issue = await rig.addIssue("Task");
  const parent = await openDraft(rig, "a", "main", `Closes #${issue.number}`);
  const child = await openDraft(rig, "b", "a");
  expect(await forge.closingCommit(issue)).toEqual({ commit: null });
  await forge.markReady(parent.number);
  await forge.merge(parent.number, parent.head.commit, "squash");
  expect(await forge.closingCommit(issue)).toEqual({ commit: repo.tip("main") });

  await clone.git("push", clone.url, ":a");
  expect(await forge.pullRequest(child.number)).toMatchObject({ state: "closed" });
  await expect(forge.updatePullRequest(child.number, { base: "main" })).rejects.toMatchObject({ kind: "refused" });
  await expect(forge.reopenPullRequest(child.number)).rejects.toMatchObject({ kind: "refused" });
  await clone.git("push", clone.url, "a");
  await forge.reopenPullRequest(child.number);
  expect(await forge.updatePullRequest(child.number, { base: "main" })).toMatchObject({ state: "open", base: "main" });
});

test("a pull request is replied to, queued, ejected and in conflict", async ({ repo, rig }) => {
  const { forge } = rig;
  const { number, head } = await openDraft(rig, "a");
  await rig.review(number, "visitor", "a", "Why?");
  for (const thread of await forge.reviewThreads(number)) await forge.reply(thread, "Because");
  expect(repo.pull(number).threads[0]?.comments[1]).toEqual({ author: "maintainer", body: "Because" });

  repo.hasMergeQueue = true;
  await forge.markReady(number);
  await expect(forge.enqueue(number, "0".repeat(40))).rejects.toMatchObject({ kind: "refused" });
  await forge.enqueue(number, head.commit);
  expect(await stateOf(forge, number)).toMatchObject({ queue: { isQueued: true }, autoMerge: false });

  Object.assign(repo.pull(number), { isQueued: false, queueRemoval: "merge_conflict" });
  await rig.clone.push("main", { file: "a" });
  const queue = { isQueued: false, lastRemoval: "merge_conflict" };
  expect(await stateOf(forge, number)).toMatchObject({ queue, mergeable: "conflict" });
});

test("reading 100 pull requests again costs four points and no request", async ({ hub, repo, rig }) => {
  const pull = repo.pull((await openDraft(rig, "a")).number);
  while (repo.issues.length < 100) repo.issues.push({ ...pull, number: repo.issues.length + 1 });
  const numbers = repo.issues.map(({ number }) => number);
  await rig.forge.pullRequestStates(numbers);
  hub.requests.length = 0;
  Object.assign(hub.spent, { rest: 0, graphql: 0 });
  expect([...(await rig.forge.pullRequestStates(numbers)).values()]).toMatchObject(
    numbers.map((number) => ({ number })),
  );
  expect(hub.spent).toEqual({ rest: 0, graphql: 4 });
  expect(hub.requests).toEqual(Array(4).fill("query"));
});

test("a board is read, and a status set once despite a lost reply", async ({ hub, rig }) => {
  const board = { owner: "maintainer", number: 1 };
  const items: HostedBoard["items"] = [
    { content: "draft", status: "Todo" },
    { content: "redacted", status: null },
  ];
  hub.boards.push({ ...board, statuses: ["Todo", "In review"], items });
  const ref = await rig.addIssue("Task");
  const set = (status: string) => rig.forge.setBoardStatus(board, ref, status);

  expect(await rig.forge.boardStatuses(board)).toEqual(["Todo", "In review"]);
  await expect(set("Review")).rejects.toThrow("In review");
  hub.trap("updateProjectV2ItemFieldValue", "drop-reply");
  await expect(set("In review")).rejects.toMatchObject({ kind: "outcome-unknown" });
  expect(await set("In review")).toEqual({ status: "In review" });
  expect(hub.requests.filter((name) => name.startsWith("update"))).toHaveLength(1);
  expect(await rig.forge.boardItems(board)).toMatchObject([
    { kind: "draft", status: "Todo", ref: null },
    { kind: "hidden" },
    { kind: "issue", title: "Task", status: "In review", ref },
  ]);
  expect(await rig.forge.boardItems({ ...board, number: 2 })).toHaveProperty("unavailable");
});

test("only the last closing counts, and a missing GraphQL is no failure", async ({ hub, repo, rig }) => {
  const ref = await rig.addIssue("Task");
  const [issue] = repo.issues;
  const closed = async (by?: Parameters<typeof setState>[2]) => {
    setState(issue, "open");
    setState(issue, "closed", by);
    return rig.forge.closingCommit(ref);
  };
  const pull = repo.pull((await openDraft(rig, "a", "main", `Fixes #${ref.number}`)).number);
  const commit = repo.merge(Object.assign(pull, { isDraft: false }));
  expect(await closed()).toEqual({ commit: null });
  expect(await closed(pull)).toEqual({ commit });
  hub.trap("query", { status: 404, body: {} });
  expect(await closed(pull)).toEqual({ commit: null });
  expect(await closed(pull.head)).toEqual({ commit: pull.head });
  issue.stateReason = "not_planned";
  expect(await rig.forge.closingCommit(ref)).toEqual({ commit: null });
});

test("a summary is resolved by dismissal or its author's approval, and an unsent one is hidden", async ({
  repo,
  rig,
}) => {
  const { number } = await openDraft(rig, "a");
  repo
    .pull(number)
    .reviews.push(
      { author: "maintainer", body: "Fix", state: "CHANGES_REQUESTED" },
      { author: "visitor", body: "Old", state: "DISMISSED" },
      { author: "visitor", body: "Why?", state: "COMMENTED" },
      { author: "maintainer", body: "Good", state: "APPROVED" },
      { author: "maintainer", body: "Unsent", state: "PENDING" },
    );
  expect((await rig.forge.reviewThreads(number)).map(({ isResolved }) => isResolved)).toEqual([true, true, false]);
  expect(await stateOf(rig.forge, number)).toMatchObject({ reviewCount: 4 });
});

test("a base that is gone spoils no batch, and a closed pull request's is not asked for", async ({
  hub,
  repo,
  rig,
}) => {
  const [a, b] = [await openDraft(rig, "a"), await openDraft(rig, "b")];
  repo.pull(a.number).base = "gone";
  const states = await rig.forge.pullRequestStates([a.number, b.number]);
  expect([...states.values()]).toMatchObject([{ checks: { state: "unreadable" } }, { checks: { state: "missing" } }]);
  await rig.close(a.number);
  hub.requests.length = 0;
  await rig.forge.pullRequestStates([a.number]);
  expect(hub.requests).toEqual(["query"]);
});
