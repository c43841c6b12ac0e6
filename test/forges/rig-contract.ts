import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { parse } from "yaml";
import { openForge } from "../../src/forges/open.ts";
import { expect, type ForgeRig, type ForgeTest } from "../support/forge/scenario.ts";
import type { Repo } from "../support/repo.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { eventually, stateOf } from "./contract.ts";

/** Reaches the forge as Towline does, but does not wait between writes. */
export const clientOf = ({ address, token }: ForgeRig) =>
  openForge(address, token, { now: Date.now, sleep: async () => {} });

function push(sandbox: Sandbox, repo: Repo, { token }: ForgeRig, ...args: string[]) {
  const header = `http.extraHeader=Authorization: Basic ${btoa(`maintainer:${token}`)}`;
  return promisify(execFile)("git", ["-c", header, "push", ...args], { cwd: repo.root, env: sandbox.env });
}

/** What the scenarios' rig must do on every forge. */
export function rigContract(test: ForgeTest) {
  test("a client's writes are listed, dropped and failed, and CI judges each head", async ({
    sandbox,
    repo,
    forge,
  }) => {
    forge.settings({ checks: ["true"], forge: { kind: forge.address.kind } });
    expect(parse(sandbox.read("home/towline.yaml"))).toEqual({ forge: forge.address, checks: ["true"] });
    const client = clientOf(forge);
    expect(await client.repository()).toMatchObject({
      htmlUrl: forge.htmlUrl,
      cloneUrl: repo.git("remote", "get-url", "origin"),
    });
    await forge.require(["test"]);
    forge.ci(async ({ read }) => ({ test: { outcome: (await read("fix")) ? "passed" : "failed", log: "No fix" } }));
    const issue = { repo: forge.address.repo, number: await forge.addIssue({ title: "Task", body: "" }) };
    const lost = { kind: "outcome-unknown" };
    for (const kind of ["push", "create-pull", "create-note", "mark-ready", "merge"] as const) forge.dropReply(kind);

    repo.commit({ a: "a\n" });
    await expect(push(sandbox, repo, forge, "origin", "HEAD:refs/heads/a")).rejects.toThrow();
    expect(await forge.branches()).toEqual(["a", "main"]);
    const text = { title: "A", body: `Closes #${issue.number}`, base: "main" };
    await expect(client.createPullRequest({ ...text, head: { branch: "a" } })).rejects.toMatchObject(lost);
    const draft = { ...text, number: 2, state: "open", isDraft: true, headBranch: "a", head: repo.head() };
    expect(await forge.pulls()).toEqual([draft]);
    await expect(client.writeNote(issue, "a", "First")).rejects.toMatchObject(lost);
    forge.fail("update-note", 1);
    await expect(client.writeNote(issue, "a", "Second")).rejects.toThrow("503");
    await client.writeNote(issue, "a", "Second");
    await client.updatePullRequest(2, { title: "B" });
    await expect(client.markReady(2)).rejects.toMatchObject(lost);

    const reaches = (state: string) =>
      eventually(async () => expect(await stateOf(client, 2)).toMatchObject({ mergeable: "yes", checks: { state } }));
    await reaches("failed");
    await expect(client.merge(2, repo.head(), "squash")).rejects.toMatchObject({ kind: "refused" });
    const end = forge.fail("*");
    await expect(client.repository()).rejects.toMatchObject({ kind: "outage" });
    const head = await forge.commitTo("a", { fix: "yes\n" });
    expect(await forge.pullFiles(2)).toEqual(["a", "fix"]);
    end();
    await reaches("passed");
    await eventually(() => expect(client.merge(2, head, "squash")).rejects.toMatchObject(lost));

    expect(forge.writes.join(" ")).toBe("push create-pull create-note update-note update-pull mark-ready merge");
    expect(forge.refused).toContain("merge");
    expect(await forge.show("main", "fix")).toBe("yes");
    expect(await forge.log("main")).toEqual(["B (#2)", "Write README.md"]);
    expect(await forge.issue(issue.number)).toEqual({ state: "closed", comments: [expect.stringContaining("Second")] });
  });

  test("what people do shows on the forge, and is not among the writes", async ({ sandbox, repo, forge }) => {
    const client = clientOf(forge);
    const at = (number: number) => ({ repo: forge.address.repo, number });
    const [first, second] = [await forge.addIssue({ title: "First" }), await forge.addIssue({ title: "Second" })];
    await forge.block(second, first);
    await forge.editIssue(first, { body: "New", state: "closed" });
    expect(await client.blockedBy(at(second))).toMatchObject({ issues: [{ body: "New", state: "closed" }] });

    await forge.commitTo("a", { "src/a": "a\n" });
    const head = await forge.commitTo("b", { b: "b\n" }, { from: "a" });
    const a = await forge.openPull({ headBranch: "a", base: "main", title: "A", body: "" });
    const b = await forge.openPull({ headBranch: "b", base: "a", title: "B", body: "" });
    expect(await forge.pullFiles(b)).toEqual(["b"]);
    await forge.review(b, "visitor", "b", "Why?");
    expect(await client.reviewThreads(b)).toMatchObject([{ path: "b", comments: [{ author: "visitor" }] }]);
    await forge.setCheck(head, "test", "pending");
    expect(await client.branchChecks("b")).toMatchObject({ state: "pending" });
    await forge.editPull(b, { base: "main", state: "closed" });
    await forge.mergeByHand(a, "rebase", { deleteBranch: true });
    expect(await forge.pulls()).toMatchObject([
      { state: "merged", headBranch: "a" },
      { state: "closed", base: "main", head },
    ]);
    expect(await forge.pullFiles(a)).toEqual(["src/a"]);
    expect(await forge.branches()).toEqual(["b", "main"]);
    expect(await forge.log("main")).toEqual(["Write src/a", "Write README.md"]);
    expect(forge.writes).toEqual([]);

    const fork = await forge.fork();
    forge.ci(async ({ read }) => ({ test: { outcome: (await read("c")) ? "passed" : "failed" } }));
    repo.commit({ c: "c\n" });
    await push(sandbox, repo, forge, fork.cloneUrl, "HEAD:refs/heads/c");
    const draft = { title: "C", body: "", base: "main", head: { repo: fork.repo, branch: "c" } };
    const { number } = await client.createPullRequest(draft);
    await eventually(async () => expect(await stateOf(client, number)).toMatchObject({ checks: { state: "passed" } }));
    expect((await forge.pulls()).at(-1)).toMatchObject({ headBranch: "c", head: repo.head() });
  });
}
