import { readdirSync } from "node:fs";
import { expect, kindsOf, LANDINGS, Repo, statuses, test, until } from "../../support/scenario.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
/** A shell command that puts `text` on a line of the task's own file, which is named after its case. */
const set = (line: number, text: string) => `sed -i.old '${line}s/.*/${text}/' $CASE; rm $CASE.old`;
const PARENT = `${set(2, "draft")}; git commit -qam Draft; ${set(2, "parent")}; echo parent > $CASE-new`;

/** What the child does, and what its file and its parent's new file must then hold. */
const CASES = {
  elsewhere: { run: set(8, "child"), file: "1 parent 3 4 5 6 7 child 9", added: "parent" },
  "same-line": { run: set(2, "child"), file: "1 child 3 4 5 6 7 8 9", added: "parent" },
  "next-line": { run: set(3, "child"), file: "1 parent child 4 5 6 7 8 9", added: "parent" },
  "new-file": { run: "echo child > $CASE-new", file: "1 parent 3 4 5 6 7 8 9", added: "child" },
  amended: { run: set(8, "child"), file: "1 amended 3 4 5 6 7 child 9", added: "parent" },
  "main-edits": { run: set(8, "child"), file: "1 main 3 4 5 6 7 child 9", added: "parent" },
  undoes: { run: set(2, "2"), file: "1 2 3 4 5 6 7 8 9", added: "parent" },
  deletes: { run: "rm $CASE-new", file: "1 parent 3 4 5 6 7 8 9", added: null },
};
const NAMES = Object.keys(CASES);

test.for([...LANDINGS.map((how) => [how, "merge"]), ["squash", "rebase"]])(
  "after a parent lands by %s, every kind of child gets the right tree by %s",
  async ([how, restack], { repo, towline }) => {
    repo.commit(Object.fromEntries(NAMES.map((name) => [name, LINES])));
    const tasks = NAMES.flatMap((name) => [
      { id: `${name}-parent`, run: `CASE=${name}; ${PARENT}` },
      { id: name, needs: [`${name}-parent`], run: `CASE=${name}; ${CASES[name].run}` },
    ]);
    const file = repo.plan({ restack, tasks });
    const before = await towline.run(file);

    repo.on("towline/p/amended-parent", () => {
      repo.write({ amended: LINES.replace("2", "amended") });
      repo.git("commit", "--all", "--amend", "--no-edit");
    });
    for (const name of NAMES) repo.landByHand(how, `towline/p/${name}-parent`);
    repo.commit({ "main-edits": LINES.replace("2", "main") });
    const after = await towline.run(file);

    expect(statuses(after)).toEqual(
      Object.fromEntries(
        NAMES.flatMap((name) => [
          [`${name}-parent`, "landed"],
          [name, "delivered"],
        ]),
      ),
    );
    for (const name of NAMES) {
      const branch = `towline/p/${name}`;
      const added = repo.files(branch).includes(`${name}-new`) ? repo.show(branch, `${name}-new`) : null;
      expect({ name, file: repo.show(branch, name).replaceAll("\n", " "), added }).toEqual({
        name,
        file: CASES[name].file,
        added: CASES[name].added,
      });
      const old = before.tasks.find(({ id }) => id === `p/${name}`).head;
      expect(repo.git("log", "-1", "--format=%P", branch)).toBe(
        restack === "merge" ? `${old} ${repo.head()}` : repo.head(),
      );
    }
    expect(await towline.task("undoes")).toMatchObject({
      attempts: [{ kind: "work" }],
      evidence: { parent: repo.head() },
    });

    await towline.ok("land", "p");
    expect(NAMES.map((name) => repo.show("main", name).replaceAll("\n", " "))).toEqual(
      NAMES.map((name) => CASES[name].file),
    );
  },
);

test.for(LANDINGS)("a join stays right while its parents land one at a time by %s", async (how, { repo, towline }) => {
  repo.commit({ file: LINES });
  const edits = (line: number) => `CASE=file; ${set(line, "'$TOWLINE_TASK'")}`;
  const tasks = [
    { id: "b", run: edits(1) },
    { id: "c", run: edits(9) },
    { id: "d", needs: ["b", "c"], run: `${edits(2)}; ${set(9, "9")}` },
  ];
  const file = repo.plan({ tasks });
  await towline.run(file);

  for (const parent of ["b", "c"]) {
    repo.landByHand(how, `towline/p/${parent}`);
    expect(statuses(await towline.run(file))).toMatchObject({ [parent]: "landed", d: "delivered" });
    expect(repo.show("towline/p/d", "file").replaceAll("\n", " ")).toBe("b d 3 4 5 6 7 8 9");
    expect(repo.git("merge-base", "main", "towline/p/d")).toBe(repo.head());
  }
  expect(await towline.task("d")).toMatchObject({ parent: repo.head(), attempts: [{ kind: "work" }] });
});

test("a new head restacks all descendants, but none under its writer, and none starts on the old one", async ({
  sandbox,
  repo,
  towline,
}) => {
  const slow = `${sandbox.log("started")}; ${sandbox.gate("$TOWLINE_TASK")}; ls > $TOWLINE_TASK.saw`;
  const tasks = [
    { id: "a", run: "touch a$TOWLINE_ATTEMPT" },
    { id: "b", needs: ["a"] },
    { id: "running", needs: ["b"], run: slow },
    { id: "late", needs: ["running"], run: "ls > late.saw" },
  ];
  await towline.ok("run", repo.plan({ checks: ["true"], tasks }), "--detach");
  await sandbox.logged("started");
  await towline.ok("task", "retry", "a", "--fresh");
  await until(async () => repo.files("towline/p/b").includes("a2"));
  const { worktree } = await towline.task("running");
  expect(readdirSync(worktree)).toContain("a1");

  sandbox.open("running");
  expect((await towline.settled()).done).toBe(true);
  expect(repo.files("towline/p/late")).toEqual(["README.md", "a2", "b.txt", "late.saw", "running.saw"]);
  expect(repo.show("towline/p/late", "running.saw")).toContain("a1");
  expect(repo.show("towline/p/late", "late.saw")).not.toContain("a1");
  expect(readdirSync(worktree).sort()).toEqual([".git", "README.md", "a2", "b.txt", "running.saw"]);
});

test("a worktree is saved before it follows its branch, and the next attempt keeps the parent's work", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.run(
    repo.plan({
      run: `cat > ${sandbox.path("packet")}; touch $TOWLINE_TASK$TOWLINE_ATTEMPT`,
      tasks: ["a", { id: "b", needs: ["a"] }],
    }),
  );
  sandbox.write(`${(await towline.task("b")).worktree}/notes`, "mine");
  await towline.ok("send", "a", "More");
  await towline.settled();
  await towline.ok("send", "b", "More");
  await towline.settled();

  expect(repo.files("towline/p/b")).toEqual(["README.md", "a1", "a2", "b1", "b2"]);
  expect(repo.show((await towline.task("b")).saves[0].ref, "notes")).toBe("mine");
  expect(sandbox.read("packet")).toContain("Your branch has moved");
});

test("under `restack: manual` a task waits for the user, who may merge by hand or retry", async ({ repo, towline }) => {
  const file = repo.plan({ restack: "manual", tasks: ["a", { id: "b", needs: ["a"] }, { id: "c", needs: ["a"] }] });
  const before = await towline.run(file);
  repo.landByHand("squash", "towline/p/a");
  const plan = await towline.runStuck(file);
  expect(plan.tasks.slice(1)).toMatchObject(before.tasks.slice(1).map(({ head }) => ({ status: "blocked", head })));

  repo.git("rebase", "--onto", "main", "towline/p/a", "towline/p/c");
  const rebased = repo.head();
  repo.git("switch", "main");
  await towline.paste(plan.tasks[1].fix);
  expect((await towline.settled()).done).toBe(true);
  expect(await towline.task("b")).toMatchObject({ parent: repo.head() });
  expect(await towline.task("c")).toMatchObject({ parent: repo.head(), head: rebased });
});

test("a person's commits are kept and verified, on the branch and in the worktree, and the base's are not theirs", async ({
  sandbox,
  repo,
  towline,
}) => {
  const tasks = [
    { id: "a", scope: ["a*"] },
    { id: "b", needs: ["a"] },
  ];
  const file = repo.plan({ checks: ["test ! -f a-bad"], repairs: 0, tasks });
  await towline.run(file);
  repo.commit({ "on-main": "" });
  repo.on("towline/p/a", () => {
    repo.git("merge", "--no-edit", "main");
    repo.commit({ "a-bad": "" });
  });
  new Repo(sandbox, (await towline.task("b")).worktree).commit({ "b-mine": "" });
  expect(statuses(await towline.runStuck(file))).toEqual({ a: "blocked", b: "waiting" });

  repo.on("towline/p/a", () => {
    repo.git("mv", "a-bad", "a-good");
    repo.git("commit", "--message", "Mend");
  });
  const mended = repo.head("towline/p/a");
  await towline.run(file);
  expect(await towline.task("a")).toMatchObject({ head: mended, parent: repo.head(), verdict: "verified" });
  expect(repo.files("towline/p/b")).toEqual(["README.md", "a-good", "a.txt", "b-mine", "b.txt", "on-main"]);
  expect(kindsOf(await towline.task("b"))).toEqual(["work"]);
});

test("a merge by hand is noticed while the plan is running", async ({ sandbox, repo, towline }) => {
  const tasks = ["a", { id: "b", needs: ["a"] }, { id: "slow", run: sandbox.gate("never") }];
  await towline.ok("run", repo.plan({ tasks }), "--detach");
  await towline.reaches("b", "delivered");
  repo.landByHand("squash", "towline/p/a");

  await towline.reaches("a", "landed");
  await until(() => repo.git("merge-base", "main", "towline/p/b") === repo.head());
});
