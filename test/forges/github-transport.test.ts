import { inspect } from "node:util";
import { expect } from "vitest";
import { openForge } from "../../src/forges/open.ts";
import { listen } from "../support/github/http.ts";
import { nextId } from "../support/github/model.ts";
import { OUTAGE, primaryLimit, secondaryLimit } from "../support/github/stand-in.ts";
import { openDraft } from "./contract.ts";
import { test } from "./github-rig.ts";

test("a lost reply is an unknown outcome, and makes no second pull request or note", async ({ hub, repo, rig }) => {
  const { forge } = rig;
  const issue = await rig.addIssue("Task");
  await rig.clone.push("a");
  hub.trap("pulls/create", "drop-reply");
  hub.trap("issues/create-comment", "drop-reply");
  const draft = { title: "Title", body: "", base: "main", head: { branch: "a" } };

  await expect(forge.createPullRequest(draft)).rejects.toMatchObject({ kind: "outcome-unknown" });
  expect(await forge.findPullRequests(draft.head)).toHaveLength(1);
  await expect(forge.writeNote(issue, "a", "Done")).rejects.toMatchObject({ kind: "outcome-unknown" });
  await forge.writeNote(issue, "a", "Done");
  expect(repo.issues[0]?.comments).toHaveLength(1);
  expect(hub.requests.filter((name) => /create|update/.test(name))).toEqual(["pulls/create", "issues/create-comment"]);

  hub.trap("markPullRequestReadyForReview", "drop-reply");
  await expect(forge.markReady(2)).rejects.toMatchObject({ kind: "outcome-unknown" });
  expect(await forge.pullRequest(2)).toMatchObject({ isDraft: false });
});

test("an outage rejects, and is never taken for a missing issue", async ({ hub, rig: { forge, address } }) => {
  const ref = { repo: address.repo, number: 1 };
  hub.trap("*", OUTAGE, Number.POSITIVE_INFINITY);
  for (const read of [forge.issue, forge.subIssues, forge.closingCommit])
    await expect(read(ref)).rejects.toMatchObject({ kind: "outage" });
  await expect(forge.reopenPullRequest(1)).rejects.toMatchObject({ kind: "outcome-unknown" });

  const gone = await listen();
  await gone.close();
  const unreachable = openForge({ ...address, url: gone.url }, hub.token);
  await expect(unreachable.reopenPullRequest(1)).rejects.toMatchObject({ kind: "outage" });
});

test("nothing is sent while a rate limit lasts", async ({ hub, clock, rig: { forge } }) => {
  const limited = (after: number) => ({ kind: "rate-limit", retryAt: clock.now() + after });
  const cases = [
    [primaryLimit(clock.now() + 900_000), 900_000],
    [secondaryLimit(), 60_000],
    [secondaryLimit(), 120_000],
    [{ ...secondaryLimit(7), status: 429 }, 7000],
  ] as const;
  for (const [trap, wait] of cases) {
    hub.trap("*", trap);
    await expect(forge.repository()).rejects.toMatchObject(limited(wait));
    const sent = hub.requests.length;
    await expect(forge.repository()).rejects.toMatchObject(limited(wait));
    expect(hub.requests).toHaveLength(sent);
    await clock.sleep(wait);
  }

  hub.trap("query", primaryLimit(clock.now() + 5000, true));
  await expect(forge.pullRequestStates([1])).rejects.toMatchObject(limited(5000));
  await expect(forge.repository()).resolves.toBeDefined();
});

test("writes are a second apart, and follow no redirect", async ({ hub, clock, rig }) => {
  const start = clock.now();
  const { number } = await openDraft(rig, "a");
  hub.trap("pulls/update", { status: 301, headers: { location: `${hub.apiUrl}/repos/${rig.address.repo}` } });
  await expect(rig.forge.updatePullRequest(number, { title: "New" })).rejects.toMatchObject({ kind: "refused" });
  expect(hub.requests.at(-1)).toBe("pulls/update");
  expect(clock.now() - start).toBe(1000);
});

test("every page is read, for free while nothing changes", async ({ hub, repo, rig: { forge, address } }) => {
  const { number, comments } = repo.addIssue();
  const add = () => comments.push({ id: nextId(), author: "visitor", body: "" });
  const read = () => forge.comments({ repo: address.repo, number });
  while (add() < 200);
  expect(await read()).toHaveLength(200);
  add();
  expect(await read()).toHaveLength(201);
  const spent = hub.spent.rest;
  expect(await read()).toHaveLength(201);
  expect(hub.spent.rest).toBe(spent);
});

test("the token is in no error, and goes to no other host", async ({ hub, repo, rig: { forge } }) => {
  hub.trap("*", { status: 400, body: { message: `Bad header: ${hub.token}` } });
  const error = inspect(await forge.repository().catch((caught) => caught), { depth: null });
  expect(error).toContain("Bad header");
  expect(error).not.toContain(hub.token);

  expect(await forge.jobLog(repo.addCheck({ commit: "", name: "test", outcome: "FAILURE", log: "Red" }))).toBe("Red");
  expect(hub.logs.authorizations).toEqual([undefined]);
});

test("a token that cannot read its user writes no second note", async ({ hub, repo, rig }) => {
  const issue = await rig.addIssue("Task");
  const { id } = await rig.forge.writeNote(issue, "a", "First");
  hub.trap("users/get-authenticated", { status: 403, body: { message: "Missing scope" } });
  await expect(rig.forge.writeNote(issue, "a", "Second")).rejects.toMatchObject({ kind: "credentials" });

  Object.assign(repo.issues[0]?.comments[0] ?? {}, { author: "github-actions[bot]" });
  hub.trap("users/get-authenticated", { status: 403, body: { message: "Resource not accessible by integration" } });
  expect(await rig.forge.writeNote(issue, "a", "Second")).toMatchObject({ id });
});
