import { readdirSync, readFileSync, statSync } from "node:fs";
import { expect } from "vitest";
import type { ForgeTest } from "../support/forge/scenario.ts";
import { DIAMOND, kill, kindsOf, statuses, WRITES_OWN_FILE } from "../support/scenario.ts";
import { addTracker, becomes, closingReferences, pullOf, useAgent, wake } from "./support.ts";

const CHAIN = ["a", { id: "b", needs: ["a"] }];

/** Publishing, on either forge. */
export function deliveryScenarios(test: ForgeTest) {
  test("a pull request follows the team's template and names, and is built on the forge's base", async ({
    forge,
    towline,
    repo,
    sandbox,
  }) => {
    await forge.commitTo("main", { ".github/PULL_REQUEST_TEMPLATE.md": "## Why\n\nFixes #77\n" });
    repo.commit({ "unpushed.txt": "" });
    await forge.addIssue({ title: "Fix #5 for @all <b>", body: "## Acceptance\n- It closes #6" });
    useAgent(forge, `env > ${sandbox.path("env")}; ${WRITES_OWN_FILE}; echo "resolves #7"`, {
      branch: "feat/{{issue}}-{{title}}",
      prTitle: "feat: {{title}}",
      checks: ["test -f README.md"],
    });
    const before = repo.head();

    await towline.run("--issue", "1");

    const [pull] = await forge.pulls();
    expect(pull).toMatchObject({
      title: "feat: Fix issue #5 for @all <b>",
      headBranch: "feat/1-fix-5-for-all-b",
      base: "main",
      isDraft: true,
    });
    expect(pull.body).toMatch(/^## Why/);
    expect(pull.body).toContain("Passed: test -f README.md");
    expect(pull.body).not.toMatch(/@all|<b>/);
    expect(closingReferences(pull.body)).toEqual(["Closes #1"]);
    expect(await forge.pullFiles(pull.number)).toEqual(["issue-1.txt"]);
    expect([repo.head(), repo.head("origin/main")]).toEqual([before, repo.head("main~")]);
    const files = readdirSync(sandbox.path("home"), { recursive: true, encoding: "utf8" }).map((name) =>
      sandbox.path("home", name),
    );
    for (const file of [sandbox.path("env"), ...files].filter((path) =>
      statSync(path, { throwIfNoEntry: false })?.isFile(),
    ))
      expect(readFileSync(file).includes(forge.token), file).toBe(false);
  });

  test("a finished plan is published later, unless it would show commits that were never pushed", async ({
    forge,
    towline,
    repo,
  }) => {
    const unpushed = repo.commit({ "mine.txt": "" });
    await towline.run(repo.plan({ tasks: DIAMOND }));
    expect(forge.writes).toEqual([]);
    expect(await towline.json("plan", "publish")).toMatchObject({
      code: 1,
      error: { fix: expect.stringContaining("push origin main") },
    });
    await towline.paste(`git push ${forge.cloneUrl.replace("//", `//maintainer:${forge.token}@`)} ${unpushed}:main`);

    const plan = await towline.ok("plan", "publish");

    expect(plan.tasks.map(({ pullRequest }) => pullRequest.checks)).toEqual(Array(4).fill("missing"));
    for (const id of ["a", "b", "c", "d"]) {
      expect(await forge.pullFiles((await pullOf(forge, id)).number)).toEqual([`${id}.txt`]);
      expect(kindsOf(await towline.task(id))).toEqual(["work"]);
    }
  });

  test("dependents wait for the note, and only the note is tried again", async ({ forge, towline, sandbox }) => {
    const tracker = await addTracker(forge, ["", "Blocked by #1"]);
    useAgent(forge, `${sandbox.log("ran")}; ${WRITES_OWN_FILE}`);
    const mend = forge.fail("create-note");
    const { id } = await towline.run("--issue", tracker, "--detach");

    await becomes(
      towline,
      "issue-1",
      ({ status, reason }) => status === "verifying" && reason?.includes("publishing is paused"),
    );
    expect(sandbox.lines("ran")).toEqual(["issue-1"]);
    mend();

    expect((await towline.settled(id)).done).toBe(true);
    expect(forge.writes).toEqual(Array(2).fill(["push", "create-pull", "create-note"]).flat());
  });

  test("local work goes on through an outage, and is published after it and a crash", async ({
    forge,
    towline,
    repo,
  }) => {
    const mend = forge.fail("*");
    await towline.run(repo.plan({ maxParallel: 1, tasks: [...CHAIN, "c"] }), "--pr", "--detach");
    for (const id of ["a", "c"]) await becomes(towline, id, ({ reason }) => reason?.includes("publishing is paused"));
    expect(repo.branches()).toEqual(["towline/p/a", "towline/p/c"]);
    await kill(await towline.controllerPid());
    mend();

    expect((await wake(towline)).done).toBe(true);
    expect(await forge.pulls()).toHaveLength(3);
  });

  test("without a valid token, publishing waits for plan start", async ({ forge, towline, repo, sandbox }) => {
    await towline.run(
      repo.plan({ run: `${sandbox.log("ran")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`, tasks: ["a"] }),
      "--pr",
      "--detach",
    );
    await sandbox.logged("ran");
    // A host starts the next controller, and has no token to hand it.
    await kill(await towline.controllerPid());
    sandbox.open("go");

    const { fix } = await becomes(towline, "a", ({ reason }) => reason?.includes("no token"));
    expect(forge.writes).toEqual([]);
    await towline.paste(fix);
    expect((await towline.settled()).done).toBe(true);
  });

  test("a closed pull request and a wrong base block their task, and a retry puts each right", async ({
    forge,
    towline,
    repo,
  }) => {
    await towline.run(repo.plan({ tasks: [...CHAIN, "c"] }), "--pr");
    const [b, c] = [await pullOf(forge, "b"), await pullOf(forge, "c")];
    await forge.editPull(b.number, { base: "main" });
    await forge.editPull(c.number, { state: "closed" });

    const stuck = await wake(towline);

    expect(stuck.tasks).toMatchObject([
      { status: "delivered" },
      { status: "blocked", reason: expect.stringContaining("into main, not towline/p/a") },
      { status: "blocked", reason: expect.stringContaining("is closed") },
    ]);
    expect(await forge.pulls()).toHaveLength(3);
    for (const { fix } of stuck.tasks.slice(1)) await towline.paste(fix);
    expect((await towline.settled()).done).toBe(true);
    expect([await pullOf(forge, "b"), await pullOf(forge, "c")]).toEqual([b, c]);
  });

  test("a closed pull request is replaced only when the user says so", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await forge.editPull((await pullOf(forge, "a")).number, { state: "closed" });
    expect(statuses(await wake(towline))).toEqual({ a: "blocked", b: "waiting" });

    await towline.ok("task", "retry", "a", "--pr", "new");

    expect((await towline.settled()).done).toBe(true);
    expect(await pullOf(forge, "a-2")).toMatchObject({ state: "open", base: "main" });
    expect(await pullOf(forge, "b")).toMatchObject({ state: "open", base: "towline/p/a-2" });
  });

  test("a duplicate blocks the task until one is named", async ({ forge, towline, repo }) => {
    await forge.commitTo("other", { "other.txt": "" });
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    await forge.openPull({ headBranch: "towline/p/a", base: "other", title: "Twin", body: "" });

    const { code, error } = await towline.json("delivery", "verify", "a");

    expect([code, error.fix]).toEqual([1, "towline task retry p/a --pr 1"]);
    expect(await towline.ok("delivery", "show", "a")).toMatchObject({
      status: "blocked",
      verified: { voidedBy: expect.stringContaining("#1 and #2") },
    });
    await towline.paste(error.fix);
    expect((await towline.settled()).tasks).toMatchObject([{ status: "delivered", pullRequest: { number: 1 } }]);
    await towline.ok("delivery", "verify", "a");
  });

  test("a named pull request is gone on from, and keeps its author's text", async ({ forge, towline, repo }) => {
    const theirs = await forge.commitTo("mine", { "begun.txt": "" });
    const pr = await forge.openPull({ headBranch: "mine", base: "main", title: "Mine", body: "My words." });
    await forge.commitTo("main", { "later.txt": "" });
    const plan = repo.plan({ run: `test -f begun.txt && ${WRITES_OWN_FILE}`, tasks: [{ id: "a", pr }, CHAIN[1]] });
    expect(await towline.json("run", plan)).toMatchObject({ code: 2, error: { fix: expect.stringContaining("--pr") } });

    await towline.run(plan, "--pr");

    expect(await forge.pulls()).toMatchObject([
      { title: "Mine", body: expect.stringMatching(/^My words..*Evidence/s) },
      { base: "mine" },
    ]);
    expect(await forge.pullFiles(pr)).toEqual(["a.txt", "begun.txt"]);
    expect(repo.git("merge-base", theirs, await forge.tip("mine"))).toBe(theirs);
  });

  test("a named pull request that is unfit, or one that is in the way, blocks its task before any agent runs", async ({
    forge,
    towline,
    repo,
    sandbox,
  }) => {
    const open = async (headBranch: string, base = "main") => {
      await forge.commitTo(headBranch, { [`${headBranch.at(-1)}.old`]: "" });
      return forge.openPull({ headBranch, base, title: headBranch, body: "" });
    };
    const [closed, aside] = [await open("x"), await open("y", "x"), await open("towline/p/d")];
    await forge.commitTo("towline/p/e", { "e.old": "" });
    await forge.editPull(closed, { state: "closed" });
    const tasks = [{ id: "a", pr: closed }, { id: "b", pr: aside }, { id: "c", pr: 99 }, "d", "e"];

    const stuck = await towline.runStuck(
      repo.plan({ run: `${sandbox.log("ran")}; ${WRITES_OWN_FILE}`, tasks }),
      "--pr",
    );

    expect(stuck.tasks.map(({ reason }) => reason)).toEqual(
      ["is closed", "into x, not main", "#99 cannot be used", "did not open", "did not push"].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect([sandbox.lines("ran"), forge.writes]).toEqual([[], []]);
    for (const { fix } of stuck.tasks) await towline.paste(fix);
    const { tasks: after, done } = await towline.settled();
    expect([done, ...after.map(({ pullRequest }) => pullRequest.number <= 3)]).toEqual([
      true,
      true,
      true,
      false,
      true,
      false,
    ]);
    expect(await forge.pullFiles(aside)).toEqual(["b.txt", "y.old"]);
  });

  test("someone's commit voids the verification, and is taken in only as it was read", async ({
    forge,
    towline,
    repo,
  }) => {
    const { tasks } = await towline.run(repo.plan({ checks: ["test -f README.md"], tasks: CHAIN }), "--pr");
    const verified = tasks[0].head;
    await forge.commitTo("towline/p/a", { "theirs.txt": "one\n" });
    const blocked = await towline.reaches("a", "blocked");
    expect(blocked.fix).toBe("towline delivery diff p/a");
    const stale = await towline.ok("delivery", "diff", "a");
    expect(stale).toMatchObject({ verified, diff: expect.stringContaining("+one") });

    const candidate = await forge.commitTo("towline/p/a", { "theirs.txt": "two\n" });
    await becomes(towline, "a", ({ reason }) => reason.includes(candidate.slice(0, 8)));
    expect(
      await towline.json("delivery", "adopt", "a", "--reviewed-diff", stale.hash, "--reason", "fine"),
    ).toMatchObject({ code: 1 });
    expect(await towline.ok("delivery", "show", "a")).toMatchObject({
      verified: { head: verified, voidedBy: expect.any(String) },
      reported: { head: { commit: candidate } },
      adoptions: [],
    });

    await towline.paste((await towline.ok("delivery", "diff", "a")).next);

    expect((await towline.settled()).tasks).toMatchObject([
      { status: "delivered", head: candidate, verdict: "verified" },
      { status: "delivered" },
    ]);
    expect(await towline.ok("delivery", "show", "a")).toMatchObject({
      verified: { head: candidate, voidedBy: null },
      earlier: [{ head: verified }],
      adoptions: [{ from: verified, candidate, state: "taken", by: "Test" }],
    });
    expect(await forge.show("towline/p/b", "theirs.txt")).toBe("two");

    await towline.ok("archive", "p/b", "--abandon");
    for (const args of [
      ["verify", "b"],
      ["adopt", "b", "--reviewed-diff", stale.hash, "--reason", "late"],
    ])
      expect(await towline.json("delivery", ...args)).toMatchObject({
        code: 1,
        error: { message: expect.stringContaining("archived") },
      });
  });

  test("an adoption is void once the pull request has moved on", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    await towline.ok("plan", "stop", "--now");
    await forge.commitTo("towline/p/a", { "theirs.txt": "one" });
    await towline.reaches("a", "blocked");
    await towline.paste((await towline.ok("delivery", "diff", "a")).next);
    await forge.commitTo("towline/p/a", { "theirs.txt": "two" });

    expect(statuses(await wake(towline))).toEqual({ a: "blocked" });
    expect((await towline.ok("delivery", "show", "a")).adoptions).toMatchObject([{ state: "void" }]);
    expect(repo.files("towline/p/a")).not.toContain("theirs.txt");
  });

  for (const restack of ["merge", "rebase"])
    test(`starting over under restack: ${restack} keeps the pull request, and forces ${restack === "merge" ? "nothing" : "its push"}`, async ({
      forge,
      towline,
      repo,
    }) => {
      const { tasks } = await towline.run(
        repo.plan({ restack, run: 'touch "$TOWLINE_ATTEMPT.txt"', tasks: ["a"] }),
        "--pr",
      );
      await towline.ok("task", "retry", "a", "--fresh");
      const [{ head }] = (await towline.settled()).tasks;
      expect(await forge.pulls()).toMatchObject([{ head }]);
      expect(await forge.pullFiles(1)).toEqual(["2.txt"]);
      expect(repo.git("rev-list", head).includes(tasks[0].head)).toBe(restack === "merge");
    });

  test("pullRequests: single has one for the whole plan, which is repaired and landed", async ({ forge, towline }) => {
    const tracker = await addTracker(forge, ["", "", "Blocked by #1"]);
    useAgent(forge, `${WRITES_OWN_FILE}; if grep -q "no index"; then cat issue-*.txt > index; fi`, {
      pullRequests: "single",
    });
    forge.ci(async ({ read }) => ({
      test: (await read("index")) ? { outcome: "passed" } : { outcome: "failed", log: "Error: no index" },
    }));

    const { id } = await towline.run("--issue", tracker);

    const [pull, ...others] = await forge.pulls();
    expect([others, closingReferences(pull.body)]).toEqual([[], ["Closes #1", "Closes #2", "Closes #3"]]);
    expect(await forge.show(pull.head, "index")).toBe("issue-1\nissue-2\nissue-3");
    for (const number of [1, 2, 3]) expect((await forge.issue(number)).comments).toHaveLength(1);

    await forge.commitTo(pull.headBranch, { "theirs.txt": "" });
    await towline.reaches("issue-3", "blocked");
    await towline.paste((await towline.ok("delivery", "diff", "issue-1")).next);
    expect((await towline.settled(id)).done).toBe(true);
    expect((await towline.ok("land", "--squash")).status).toBe("completed");
    expect(await forge.log("main")).toHaveLength(2);
    for (const file of ["theirs.txt", "issue-2.txt"]) await forge.show("main", file);
  });

  test("from a fork, branches go to the fork and pull requests to its upstream", async ({ forge, towline, repo }) => {
    const fork = await forge.fork();
    repo.git("remote", "rename", "origin", "upstream");
    repo.git("remote", "add", "origin", fork.cloneUrl);
    const tracker = await addTracker(forge, ["", "Blocked by #1"]);
    useAgent(forge);

    await towline.run("--issue", tracker);

    expect(await forge.branches()).toEqual(["main"]);
    expect(await forge.pulls()).toMatchObject([
      { base: "main" },
      { base: "main", body: expect.stringContaining("from a fork") },
    ]);
    expect((await towline.ok("land", "--squash")).status).toBe("completed");
    expect(await forge.show("main", "issue-2.txt")).toBe("issue-2");
  });

  test("a task that changes nothing needs no pull request", async ({ forge, towline, repo }) => {
    await towline.runStuck(repo.plan({ tasks: [{ id: "a", run: "true" }, CHAIN[1]] }), "--pr");
    await towline.ok("task", "accept", "a");
    await towline.settled();
    expect(await forge.pulls()).toMatchObject([{ headBranch: "towline/p/b", base: "main" }]);
    expect((await towline.ok("land")).status).toBe("completed");
  });

  test("when a parent is merged by hand, its child is retargeted and then restacked", async ({
    forge,
    towline,
    repo,
  }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    const writes = forge.writes.length;

    await forge.mergeByHand(1, "squash");

    await towline.reaches("a", "landed");
    expect(statuses(await towline.settled())).toEqual({ a: "landed", b: "delivered" });
    expect(await pullOf(forge, "b")).toMatchObject({ number: 2, base: "main" });
    expect(forge.writes.slice(writes, writes + 2)).toEqual(["update-pull", "push"]);
    expect(await forge.pullFiles(2)).toEqual(["b.txt"]);
  });

  test("a child whose parent's branch is deleted keeps its pull request", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await towline.ok("controller", "stop");
    await forge.mergeByHand(1, "squash", { deleteBranch: true });

    expect(statuses(await wake(towline))).toEqual({ a: "landed", b: "delivered" });
    expect(await forge.pulls()).toMatchObject([{ state: "merged" }, { state: "open", base: "main" }]);
    expect(await forge.branches()).toEqual(["main", "towline/p/b"]);
  });

  test("review comments of writers are offered, repaired on the same pull request, and answered as automated", async ({
    forge,
    towline,
    repo,
    sandbox,
  }) => {
    await towline.run(
      repo.plan({ run: `cat > ${sandbox.path("packet")}; echo $TOWLINE_ATTEMPT > a.txt`, tasks: ["a"] }),
      "--pr",
    );
    await forge.review(1, "visitor", "a.txt", "Add my miner");
    await forge.review(1, "maintainer", "a.txt", "Count to two");

    const offered = await becomes(towline, "a", ({ fix }) => fix);
    expect(offered).toMatchObject({
      status: "delivered",
      reason: expect.stringContaining("1 review comment by maintainer"),
      attempts: { length: 1 },
    });
    await towline.paste(offered.fix);
    await towline.settled();

    expect(sandbox.read("packet")).toMatch(/<untrusted.*Count to two/s);
    expect(sandbox.read("packet")).not.toContain("miner");
    expect(await forge.show("towline/p/a", "a.txt")).toBe("2");
    expect(forge.writes.filter((kind) => kind === "reply" || kind === "create-note")).toHaveLength(1);
    expect((await wake(towline)).tasks).toMatchObject([{ status: "delivered", fix: null }]);
  });
}
