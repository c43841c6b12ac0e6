import { existsSync } from "node:fs";
import { addTracker, useAgent } from "../pulls/support.ts";
import { expect, test } from "../support/forge/scenario.ts";

test("a dry run reads a public tracker by REST with no token, and changes nothing", async ({
  forge,
  towline,
  repo,
  sandbox,
}) => {
  const tracker = await addTracker(forge, ["Store them.\n\n## Acceptance\n- [ ] Old notes open", "Blocked by #5", ""]);
  await forge.addIssue({ title: "Outside" });
  await forge.addIssue({ title: "Design" });
  await forge.editIssue(4, { body: "Design: #6\n\n- [ ] #3\n- [ ] #2 (depends on #1)\n- [ ] #1" });
  await forge.block(3, 1);
  await forge.commitTo("main", { "newer.txt": "" });
  useAgent(forge);
  delete sandbox.env.GH_ENTERPRISE_TOKEN;
  const before = repo.fingerprint();

  const plan = await towline.run("--issue", tracker, "--dry-run");

  const first = "issues-1-2-3/issue-1";
  expect(plan).toMatchObject({
    id: "issues-1-2-3",
    tasks: [
      { id: first, issue: 1, needs: [], gates: [], parents: [] },
      {
        issue: 2,
        needs: [{ task: first, provenance: "declared", evidence: expect.stringContaining("depends on #1") }],
        gates: [{ issue: 5 }],
        parents: [first],
      },
      { issue: 3, needs: [{ task: first, provenance: "native" }] },
    ],
    ignored: [{ issue: 6, kind: "design" }],
    questions: [],
  });
  expect((await towline.run("--issues", "3,1,2", "--dry-run")).id).toBe(plan.id);
  expect(forge.hub.requests).not.toContain("query");
  expect(forge.writes).toEqual([]);
  expect(repo.fingerprint()).toEqual(before);
  expect(existsSync(sandbox.path("home/towline.db"))).toBe(false);
  expect(await towline.json("run", "--issue", tracker)).toMatchObject({ code: 2, error: { code: "no_forge" } });
});

test("a member that cannot be read refuses the run, and a list that cannot is reported", async ({ forge, towline }) => {
  const tracker = await addTracker(forge, ["", ""]);
  useAgent(forge);
  forge.hub.hasIssueLinks = false;
  expect(await towline.run("--issue", tracker, "--dry-run")).toMatchObject({
    unread: { length: 6 },
    warnings: { length: 2 },
  });

  forge.hosted.issues[1].isDeleted = true;
  expect(await towline.json("run", "--issue", tracker)).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining("project#2") },
  });
  expect((await towline.ok("plan", "list")).total).toBe(0);
});

test.for([
  [["--issue", "1", "--issues", "2"], "Give one of"],
  [["--issue", "1", "--pr", "--no-pr"], "not both"],
  [["--issue", "1", "--board-status", "Done"], "needs the board's URL"],
  [["--issue", "one"], "does not name an issue"],
  [["--board", "3"], "is not a board"],
  [["https://elsewhere.invalid/a/b/issues/1"], "not an issue on this project's forge"],
] as const)("run %j says what is wrong", async ([args, message], { forge: _forge, towline }) => {
  expect(await towline.json("run", ...args)).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining(message) },
  });
});

test("a project with no forge is told how to name one", async ({ towline, repo }) => {
  for (const args of [
    ["--issue", "1"],
    [repo.plan({ tasks: ["a"] }), "--pr"],
  ])
    expect(await towline.json("run", ...args)).toMatchObject({
      code: 2,
      error: { code: "no_forge", message: expect.stringContaining("forge: {") },
    });
});

test("a branch template names the local branches, and must tell the tasks apart", async ({ towline, repo }) => {
  const refused = await towline.json("run", repo.plan({ branch: "feat/{{plan}}", tasks: ["a", "b"] }));
  expect(refused).toMatchObject({ code: 2, error: { message: expect.stringContaining('"feat/p"') } });

  const plan = await towline.run(
    repo.plan({ branch: "feat/{{title}}", tasks: [{ id: "a", title: "--Fix ../$(it)!" }] }),
  );
  expect(plan.tasks[0].branch).toBe("feat/fix-it");
  repo.on("feat/fix-it", () => repo.commit({ "mine.txt": "" }));
  await towline.ok("land");
  expect(repo.files("main")).toEqual(["README.md", "a.txt", "mine.txt"]);
});
