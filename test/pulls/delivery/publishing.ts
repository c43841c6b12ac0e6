import { readdirSync, readFileSync, statSync } from "node:fs";
import { expect } from "vitest";
import type { ForgeTest } from "../../support/forge/scenario.ts";
import { DIAMOND, kill, kindsOf, WRITES_OWN_FILE } from "../../support/scenario.ts";
import { addTracker, becomes, CHAIN, closingReferences, pullOf, useAgent, wake } from "../support.ts";

/** From verified work to its pull request and note. */
export function publishingScenarios(test: ForgeTest) {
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
}
