import { afterAll, test as base, beforeAll, describe, expect } from "vitest";
import { openForge } from "../../src/forges/open.ts";
import { cloneOf } from "../forges/clone.ts";
import { eventually, forgeContract, openDraft, type Rig } from "../forges/contract.ts";
import { rigContract } from "../forges/rig-contract.ts";
import { canRunGitea, giteaTest, startGitea } from "./support/gitea.ts";

const isRun = canRunGitea();

let gitea: Awaited<ReturnType<typeof startGitea>>;
let repositories = 0;

async function api(path: string, body: object, method = "POST", token = gitea.tokens.maintainer) {
  const headers = { authorization: `token ${token}`, "content-type": "application/json" };
  const response = await fetch(`${gitea.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return (await response.json()) as { number: number; full_name: string; clone_url: string };
}

async function newRig(): Promise<Rig> {
  const name = `notes-${++repositories}`;
  const { full_name: repo, clone_url } = await api("/user/repos", { name, default_branch: "main" });
  const address = { kind: "gitea", url: `${gitea.url}/api/v1`, repo } as const;
  const path = `/repos/${repo}`;
  const { maintainer: token, visitor } = gitea.tokens;
  return {
    address,
    token,
    forge: openForge(address, token),
    clone: await cloneOf(clone_url, token),
    addIssue: async (title, body) => ({ repo, number: (await api(`${path}/issues`, { title, body })).number }),
    block: ({ number }, by) =>
      api(`${path}/issues/${number}/dependencies`, { owner: "maintainer", repo: name, index: by.number }),
    visitorComments: ({ number }, body) => api(`${path}/issues/${number}/comments`, { body }, "POST", visitor),
    close: (number) => api(`${path}/issues/${number}`, { state: "closed" }, "PATCH"),
    setStatus: (commit, context, state) => api(`${path}/statuses/${commit}`, { context, state }),
    require: (names) =>
      api(`${path}/branch_protections`, { rule_name: "main", enable_status_check: true, status_check_contexts: names }),
    review(number, author, file, body) {
      const review = { event: "COMMENT", ...(file ? { comments: [{ path: file, new_position: 1, body }] } : { body }) };
      return api(`${path}/pulls/${number}/reviews`, review, "POST", gitea.tokens[author]);
    },
    async fork() {
      await api("/orgs", { username: `forks-${name}` });
      const fork = await api(`${path}/forks`, { organization: `forks-${name}` });
      return { repo: fork.full_name, cloneUrl: fork.clone_url };
    },
  };
}

// biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
const test = base.extend<{ rig: Rig }>({ rig: async ({}, use) => use(await newRig()) });

describe.runIf(isRun)("Gitea", () => {
  beforeAll(async () => {
    // So that every list has several pages.
    gitea = await startGitea({ pageSize: 1 });
  });
  afterAll(() => gitea?.stop());

  forgeContract(test);

  test("every page of blockers is read, and a private one makes the list unread", async ({ rig }) => {
    const issue = await rig.addIssue("Task");
    for (const title of ["First", "Second", "Third"]) await rig.block(issue, await rig.addIssue(title));
    expect(await rig.forge.blockedBy(issue)).toMatchObject({ state: "read", issues: { length: 3 } });

    await api("/user/repos", { name: "private", private: true });
    const { number: index } = await api("/repos/maintainer/private/issues", { title: "Secret" });
    const blocker = { owner: "maintainer", repo: "private", index };
    await api(`/repos/${issue.repo}/issues/${issue.number}/dependencies`, blocker);
    expect(await openForge(rig.address, gitea.tokens.visitor).blockedBy(issue)).toMatchObject({ state: "unread" });
  });

  test("an error is a cancelled check, and a conflict is an outage only for a while", async ({ rig }) => {
    let now = 0;
    const forge = openForge(rig.address, rig.token, { now: () => now, sleep: async () => {} });
    const { number, head } = await openDraft(rig, "a");
    for (const state of ["error", "warning"])
      await api(`/repos/${rig.address.repo}/statuses/${head.commit}`, { context: state, state });
    expect(await forge.branchChecks("a")).toMatchObject({ checks: [{ state: "cancelled" }, { state: "passed" }] });
    await rig.clone.push("main", { file: "a" });
    await forge.markReady(number);
    await eventually(() =>
      expect(forge.merge(number, head.commit, "squash")).rejects.toMatchObject({ kind: "outage" }),
    );
    now += 120_000;
    await expect(forge.merge(number, head.commit, "squash")).rejects.toMatchObject({ kind: "refused" });
  });

  test("a commit's message closes an issue", async ({ rig }) => {
    const { clone, forge } = rig;
    const issue = await rig.addIssue("Task");
    await clone.git("commit", "--allow-empty", "--message", `Mend it\n\nFixes #${issue.number}`);
    await clone.git("push", clone.url, "main");
    const commit = await clone.git("rev-parse", "main");
    await eventually(async () => expect(await forge.closingCommit(issue)).toEqual({ commit }));
  });

  test("what it lacks is unavailable, not empty", async ({ rig }) => {
    const { forge } = rig;
    const issue = await rig.addIssue("Task");
    await rig.close(issue.number);
    expect(await forge.subIssues(issue)).toMatchObject({ state: "unread" });
    for (const answer of [forge.jobLog(1), forge.rerunJob(1), forge.enqueue(1, "")])
      expect(await answer).toHaveProperty("unavailable");
  });
});

describe.runIf(isRun)("the scenario rig on Gitea", () => rigContract(giteaTest()));
