import { describe } from "vitest";
import { expect, test } from "../support/forge/scenario.ts";
import { statuses, WRITES_OWN_FILE } from "../support/scenario.ts";
import { addTracker, becomes, pullOf, useAgent, wake } from "./support.ts";

const PLAN = "issues-1-2";

describe.concurrent("issues that change under a plan", () => {
  test("a new prerequisite that is merged already comes under the task", async ({ forge, towline, sandbox }) => {
    const tracker = await addTracker(forge, ["", "Blocked by #1"]);
    await forge.addIssue({ title: "Elsewhere" });
    useAgent(forge, `${sandbox.log("ran")}; ${sandbox.gate("go")}; ls > "$TOWLINE_TASK.txt"`);
    await towline.run("--issue", tracker, "--detach");
    await sandbox.logged("ran");
    await forge.commitTo("outside", { "outside.txt": "" });
    await forge.mergeByHand(
      await forge.openPull({ headBranch: "outside", base: "main", title: "Outside", body: "Closes #4" }),
      "squash",
    );
    await forge.editIssue(2, { body: "Blocked by #1, #4" });
    sandbox.open("go");

    await towline.with({ cwd: sandbox.root }).paste((await towline.settled(PLAN)).fix);
    expect(await forge.show((await pullOf(forge, "issue-2")).head, "issue-2.txt")).toContain("outside.txt");
  });

  test("a task that starts over waits at its new gate", async ({ forge, towline }) => {
    await addTracker(forge, ["Do it.", ""]);
    useAgent(forge);
    await towline.run("--issue", "1", "--no-pr");
    await forge.editIssue(1, { body: "Do it.\n\nBlocked by #2" });

    await towline.paste((await wake(towline, "issue-1")).fix);
    const gated = await towline.settled("issue-1");
    expect(gated.tasks).toMatchObject([{ status: "waiting", reason: expect.stringContaining("#2, which is open") }]);
    await towline.paste(gated.fix);
    expect(await towline.settled("issue-1")).toMatchObject({ done: true });
  });

  test("what a newly named tracker adds holds its task until it is agreed", async ({ forge, towline }) => {
    await addTracker(forge, ["", ""]);
    await forge.editIssue(3, { body: "- [ ] #1\n- [ ] #2 blocked by #1" });
    useAgent(forge);
    await towline.run("--issue", "1", "--issue", "2", "--draft", "--no-pr");

    const stuck = await towline.runStuck("--issue", "3");
    expect(statuses(stuck)).toEqual({ "issue-1": "delivered", "issue-2": "waiting" });
    await towline.paste(stuck.fix);
    expect((await towline.task("issue-2")).parents).toEqual([`${PLAN}/issue-1`]);
  });

  test("a task that is retried after its issue was reopened is a need again", async ({ forge, towline }) => {
    const tracker = await addTracker(forge, ["", "Blocked by #1"]);
    useAgent(forge);
    await towline.run("--issue", tracker, "--draft");
    await forge.editIssue(1, { state: "closed" });
    await towline.runStuck("--issue", tracker);
    await forge.editIssue(1, { state: "open" });

    await towline.paste((await wake(towline, PLAN)).tasks[0].fix);
    expect(await towline.settled(PLAN)).toMatchObject({ done: true });
    expect((await pullOf(forge, "issue-2")).base).toBe(`towline/${PLAN}/issue-1`);
  });

  test("a deleted member stops only its own task", async ({ forge, towline }) => {
    await addTracker(forge, ["", ""]);
    useAgent(forge);
    await towline.run("--issues", "1,2", "--draft", "--no-pr");
    forge.hosted.issues[1].isDeleted = true;

    expect(statuses(await wake(towline, PLAN))).toEqual({ "issue-1": "delivered", "issue-2": "blocked" });
    await towline.ok("task", "cancel", "issue-2");
    await towline.run("--issues", "1,2");
  });

  test("a changed command is offered, and does not vanish from the checks", async ({ forge, towline }) => {
    const body = (command: string) => `Do it.\n\n## Verification\n\n\`\`\`sh\n${command}\n\`\`\``;
    await forge.addIssue({ title: "One", body: body("grep -q wrong issue-1.txt") });
    useAgent(forge, WRITES_OWN_FILE, { repairs: 0 });
    const [{ id }] = (await towline.run("--issue", "1", "--dry-run")).offeredChecks;
    await towline.runStuck("--issue", "1", "--approve", id, "--no-pr");
    await forge.editIssue(1, { body: body("test -f issue-1.txt") });
    expect((await wake(towline, "issue-1")).fix).toBe("towline task retry issue-1/issue-1 --edit");

    const { error } = await towline.json("task", "retry", "issue-1", "--edit");
    await towline.ok("task", "retry", "issue-1", "--edit", "--approve", /(\w{12}) {2}test -f/.exec(error.message)[1]);
    expect((await towline.reaches("issue-1", "delivered")).verdict).toBe("verified");
  });

  test("a closed issue's pull request is not merged", async ({ forge, towline }) => {
    await forge.addIssue({ title: "One" });
    useAgent(forge);
    await towline.run("--issue", "1");
    await forge.editIssue(1, { state: "closed" });

    expect(await towline.json("land")).toMatchObject({
      code: 1,
      error: { fix: "towline task cancel issue-1/issue-1" },
    });
    await becomes(towline, "issue-1", ({ drift }) => drift);
    expect(forge.writes).not.toContain("merge");
  });
});

describe.concurrent("no issue is done twice, or in the wrong place", () => {
  test("one that has landed and is still open", async ({ forge, towline }) => {
    const tracker = await addTracker(forge, ["", ""]);
    useAgent(forge);
    await towline.run("--issue", "1", "--no-pr");
    await towline.ok("land");

    expect(await towline.json("run", "--issue", tracker)).toMatchObject({ code: 2, error: { code: "issue_taken" } });
    await forge.editIssue(1, { body: "Still broken." });
    expect((await towline.exec("run", "--issue", "1")).stderr).toContain("since its work landed");
  });

  test("one that has moved to another repository", async ({ forge, towline }) => {
    const tracker = await addTracker(forge, ["", ""]);
    useAgent(forge);
    await towline.run("--issue", tracker, "--no-pr");
    forge.hosted.issues[1].transferredTo = forge.hub.addRepo("someone/else").addIssue({ title: "Part 2", body: "" });

    const { error } = await towline.json("run", "--issue", tracker, "--yes");
    expect(error.message).toContain("#2 has moved to someone/else#1");
  });

  test("one of another repository needs consent, and a token in the remote reaches no agent", async ({
    forge,
    towline,
    repo,
    sandbox,
  }) => {
    const other = forge.hub.addRepo("someone/else");
    other.addIssue({ title: "Foreign", body: "" });
    useAgent(forge, `git config -l > ${sandbox.path("config")}; ${WRITES_OWN_FILE}`);
    repo.git("remote", "set-url", "origin", forge.cloneUrl.replace("://", `://x:${forge.token}@`));

    const { error } = await towline.json("run", `${other.url}/issues/1`);
    expect(error.code).toBe("consent_needed");
    await towline.paste(error.fix);
    expect(sandbox.read("config")).toContain(forge.cloneUrl);
    expect(sandbox.read("config")).not.toContain(forge.token);
  });
});
