import { existsSync } from "node:fs";
import { describe } from "vitest";
import { expect, test } from "../support/forge/scenario.ts";
import { kindsOf, statuses, WRITES_OWN_FILE } from "../support/scenario.ts";
import { addTracker, becomes, pullOf, useAgent, wake } from "./support.ts";

const PLAN = "issues-1-2";

describe.concurrent("a plan's identity", () => {
  test("every way of naming the issues resumes one plan, and none of them joins another", async ({
    forge,
    towline,
    sandbox,
  }) => {
    const tracker = await addTracker(forge, ["", "Blocked by #1"]);
    await forge.addIssue({ title: "Another" });
    useAgent(forge, `${sandbox.log("ran")}; ${WRITES_OWN_FILE}`);

    const { stdout, code } = await towline.exec("run", "--issue", tracker);

    expect(code).toBe(0);
    expect(stdout.indexOf("needs issue-1 (declared: Blocked by #1)")).toBeGreaterThan(0);
    expect(stdout.indexOf("needs issue-1")).toBeLessThan(stdout.indexOf("attempt 1"));
    for (const naming of [["--issues", "2,#1"], [`${forge.htmlUrl}/issues/${tracker}`]])
      expect((await towline.run(...naming)).id).toBe(PLAN);
    expect(sandbox.lines("ran")).toEqual(["issue-1", "issue-2"]);
    expect(await forge.pulls()).toHaveLength(2);
    for (const naming of [
      ["--issues", "2,4"],
      ["--issue", tracker, "--id", "again"],
    ])
      expect(await towline.json("run", ...naming)).toMatchObject({ code: 2, error: { code: "issue_taken" } });

    await towline.ok("plan", "cancel", PLAN);
    expect((await towline.ok("run", "--issues", "2,4", "--draft")).status).toBe("draft");
  });

  test("with --no-pr the work stays local", async ({ forge, towline, repo }) => {
    await forge.addIssue({ title: "One" });
    useAgent(forge);
    await towline.run("--issue", "1", "--no-pr");
    await towline.ok("land");
    expect(repo.files("main")).toContain("issue-1.txt");
    expect(forge.writes).toEqual([]);
  });

  test("a command in an issue is a check only once it is approved", async ({ forge, towline, sandbox }) => {
    const mark = sandbox.path("mark");
    await forge.addIssue({ title: "One", body: `Do it.\n\n## Verification\n\n\`\`\`sh\ntouch ${mark}\n\`\`\`` });
    useAgent(forge);
    const [offer] = (await towline.run("--issue", "1", "--dry-run")).offeredChecks;

    await towline.run("--issue", "1", "--yes", "--no-pr");
    expect(existsSync(mark)).toBe(false);
    expect(await towline.json("run", "--issue", "1", "--approve", "0123456789ab")).toMatchObject({ code: 2 });

    const { stdout } = await towline.exec("run", "--issue", "1", "--approve", offer.id);
    await towline.paste(/To take that in: (.*)/.exec(stdout)[1]);
    await towline.settled("issue-1");
    expect(existsSync(mark)).toBe(true);
    expect(await towline.task("issue-1")).toMatchObject({ verdict: "verified", attempts: { length: 1 } });
  });
});

describe.concurrent("gates and questions", () => {
  test("a gate holds its own task until the merged commit is in the base", async ({ forge, towline }) => {
    const tracker = await addTracker(forge, ["", "Blocked by #1, #4"]);
    await forge.addIssue({ title: "Elsewhere" });
    useAgent(forge, `cat outside.txt > "$TOWLINE_TASK.txt" || ${WRITES_OWN_FILE}`);

    const stuck = await towline.runStuck("--issue", tracker);
    expect(statuses(stuck)).toEqual({ "issue-1": "delivered", "issue-2": "waiting" });
    expect(stuck.tasks[1].reason).toContain("#4, which is open");

    await forge.editIssue(4, { state: "closed" });
    await becomes(towline, "issue-2", ({ reason }) => reason.includes("closed with no merged commit"));

    await forge.editIssue(4, { state: "open" });
    await forge.commitTo("outside", { "outside.txt": "from outside" });
    await forge.mergeByHand(
      await forge.openPull({ headBranch: "outside", base: "main", title: "Outside", body: "Closes #4" }),
      "squash",
    );
    await towline.reaches("issue-2", "delivered");
    const pull = await pullOf(forge, "issue-2");
    expect(await forge.show(pull.head, "issue-2.txt")).toBe("from outside");
    expect(await forge.pullFiles(pull.number)).toEqual(["issue-2.txt"]);
  });

  test("a closed member that is in the base is no gate, and the user can clear one that is not", async ({
    forge,
    towline,
  }) => {
    const tracker = await addTracker(forge, ["", "", "Depends on #1", "Depends on #2"]);
    await forge.commitTo("one", { "one.txt": "1" });
    await forge.mergeByHand(
      await forge.openPull({ headBranch: "one", base: "main", title: "One", body: "Fixes #1" }),
      "squash",
    );
    await forge.editIssue(2, { state: "closed" });
    useAgent(forge);

    const preview = await towline.run("--issue", tracker, "--dry-run");
    expect(preview.tasks).toMatchObject([
      { issue: 3, gates: [], satisfied: [{ issue: 1 }] },
      { issue: 4, gates: [{ issue: 2, kind: "closed-member" }] },
    ]);
    const stuck = await towline.runStuck("--issue", tracker);
    expect(statuses(stuck)).toEqual({ "issue-3": "delivered", "issue-4": "waiting" });

    await towline.paste(stuck.fix);
    expect((await towline.settled(stuck.id)).done).toBe(true);
  });

  test("a cycle is one question, which holds only its tasks and stays answered", async ({ forge, towline }) => {
    const tracker = await addTracker(forge, ["Blocked by #2", "Blocked by #1", ""]);
    useAgent(forge);

    const stuck = await towline.runStuck("--issue", tracker);
    expect(statuses(stuck)).toEqual({ "issue-1": "waiting", "issue-2": "waiting", "issue-3": "delivered" });
    const { questions } = await towline.ok("question", "list");
    expect(questions).toHaveLength(1);
    expect(await towline.json("answer", "issue-2", "whatever")).toMatchObject({ code: 2 });

    await towline.ok("answer", "issue-2", "issue-1 does not need issue-2");
    await towline.settled(stuck.id);
    expect((await pullOf(forge, "issue-2")).base).toBe((await pullOf(forge, "issue-1")).headBranch);
    await towline.ok("land", `${stuck.id}/issue-1`);
    expect((await towline.run("--issue", tracker)).tasks.map(({ drift }) => drift)).toEqual([null, null, null]);
    expect((await towline.ok("question", "list")).total).toBe(0);
  });
});

describe.concurrent("drift", () => {
  test("an unstarted task takes it once the user agrees, and a started one keeps its packet", async ({
    forge,
    towline,
    sandbox,
  }) => {
    const tracker = await addTracker(forge, ["Old one.", "Old two.\n\nBlocked by #1"]);
    useAgent(
      forge,
      `${sandbox.log("ran")}; ${sandbox.gate("go")}; grep -o '[A-Za-z]* \\(one\\|two\\)\\.' > "$TOWLINE_TASK.txt"`,
    );
    await towline.run("--issue", tracker, "--detach");
    await sandbox.logged("ran");
    await forge.editIssue(1, { body: "New one." });
    await forge.editIssue(2, { body: "New two.\n\nBlocked by #1" });
    sandbox.open("go");

    const held = await towline.settled(PLAN);
    expect(held.tasks).toMatchObject([
      { status: "delivered", drift: ["goal"], fix: `towline task retry ${PLAN}/issue-1 --edit` },
      { status: "waiting", drift: ["goal"] },
    ]);
    expect(statuses(await towline.runStuck("--issue", tracker))["issue-2"]).toBe("waiting");

    await towline.paste(held.tasks[1].fix);
    const shown = async (id: string) => forge.show((await pullOf(forge, id)).head, `${id}.txt`);
    expect(await shown("issue-2")).toContain("New two.");
    expect(await shown("issue-1")).toBe("Old one.");

    await towline.paste(held.tasks[0].fix);
    expect((await towline.settled(PLAN)).tasks).toMatchObject([{ drift: null }, { status: "delivered", drift: null }]);
    expect(await shown("issue-1")).toBe("New one.");
  });

  test("a tick, a reordering and a repeated link are none, and a new member is", async ({ forge, towline }) => {
    const tracker = await addTracker(forge, ["", "Blocked by #1"]);
    useAgent(forge);
    await towline.run("--issue", tracker, "--draft");
    await forge.editIssue(3, { body: "- [x] #2\n- [ ] #1" });
    await forge.block(2, 1);
    expect(await wake(towline, PLAN)).toMatchObject({ done: true, tasks: [{ drift: null }, { drift: null }] });

    const added = await forge.addIssue({ title: "More" });
    await forge.editIssue(3, { body: `- #1\n- #2\n- #${added}` });
    const stuck = await wake(towline, PLAN);
    expect(stuck).toMatchObject({ done: false, reason: expect.stringContaining(`gained #${added}`) });

    await towline.paste(stuck.fix);
    expect(await towline.settled(PLAN)).toMatchObject({ done: true, counts: { delivered: 3 } });
  });

  test("a closed issue stops its task, and is a gate to what needed it", async ({ forge, towline, sandbox }) => {
    const tracker = await addTracker(forge, ["", "Blocked by #1", "Blocked by #2"]);
    useAgent(forge, `${sandbox.log("ran")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`);
    const { id } = await towline.run("--issue", tracker, "--detach");
    await sandbox.logged("ran");
    await forge.editIssue(2, { state: "closed" });
    sandbox.open("go");

    const stuck = await towline.settled(id);
    expect(stuck.tasks).toMatchObject([
      { status: "delivered" },
      { status: "cancelled", reason: "its issue was closed" },
      { status: "waiting", drift: null, reason: expect.stringContaining("gate: #2") },
    ]);
    expect(statuses(await towline.runStuck("--issue", tracker, "--yes"))).toEqual(statuses(stuck));

    await towline.paste(stuck.tasks[2].fix);
    await towline.settled(id);
    expect(sandbox.lines("ran")).toEqual(["issue-1", "issue-3"]);
    expect(kindsOf(await towline.task("issue-2"))).toEqual([]);
  });

  test("work whose issue is closed while it runs is kept, and not published", async ({ forge, towline, sandbox }) => {
    await forge.addIssue({ title: "One" });
    useAgent(forge, `${sandbox.log("ran")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`);
    await towline.run("--issue", "1", "--detach");
    await sandbox.logged("ran");
    await forge.editIssue(1, { state: "closed" });
    sandbox.open("go");

    expect(statuses(await towline.settled("issue-1"))).toEqual({ "issue-1": "cancelled" });
    expect(forge.writes).toEqual([]);

    await towline.ok("task", "retry", "issue-1");
    expect(statuses(await towline.settled("issue-1"))).toEqual({ "issue-1": "delivered" });
    expect(sandbox.lines("ran")).toHaveLength(1);
  });
});

describe.concurrent("boards", () => {
  for (const status of [null, "In review"])
    test(`a board is read, and gets ${status ?? "nothing"} written to it`, async ({ forge, towline, sandbox }) => {
      await addTracker(forge, ["", "Blocked by #1"]);
      const [one, two] = forge.hosted.issues;
      const items = [one, two, "draft"].map((content) => ({ content, status: "Todo" }));
      forge.hub.boards.push({ owner: "maintainer", number: 3, statuses: ["Todo", "In review"], items });
      const board = ["--board", new URL("/users/maintainer/projects/3/views/1", forge.htmlUrl).href];
      useAgent(forge, `${sandbox.log("ran")}; ${WRITES_OWN_FILE}`);
      expect(await towline.json("run", ...board, "--board-status", "Review")).toMatchObject({
        code: 2,
        error: { message: expect.stringContaining('"In review"') },
      });
      const mend = forge.fail("board");

      await towline.run(...board, ...(status ? ["--board-status", status] : []), "--detach");
      if (status) await becomes(towline, "issue-1", ({ reason }) => reason?.includes("publishing is paused"));
      if (status) expect(sandbox.lines("ran")).toEqual(["issue-1"]);
      mend();

      expect((await towline.settled(PLAN)).done).toBe(true);
      expect(items.map((item) => item.status)).toEqual([status ?? "Todo", status ?? "Todo", "Todo"]);
      expect(forge.writes.filter((kind) => kind !== "board")).toEqual(
        Array(2).fill(["push", "create-pull", "create-note"]).flat(),
      );
    });
});
