import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DIAMOND, expect, kill, statuses, test, until } from "../support/scenario.ts";

const ALL = ["README.md", "a.txt", "b.txt", "c.txt", "d.txt"];

test("a plan lands in dependency order, past the user's unrelated edits, and its worktrees go", async ({
  repo,
  towline,
}) => {
  repo.commit({ ".gitignore": "build\n" });
  await towline.run(
    repo.plan({
      run: "mkdir build; touch build/out $TOWLINE_TASK.txt",
      checks: ["true"],
      tasks: [...DIAMOND].reverse(),
    }),
  );
  const { worktree } = await towline.task("a");
  repo.commit({ later: "" });
  repo.write({ "README.md": "edited\n", staged: "", untracked: "" });
  repo.git("add", "staged");
  const before = [repo.fingerprint(), repo.git("for-each-ref"), repo.git("count-objects")];

  expect((await towline.ok("land", "p", "--dry-run")).bases[0].tasks.map(({ id }) => id)).toEqual([
    "p/a",
    "p/b",
    "p/c",
    "p/d",
  ]);
  expect([repo.fingerprint(), repo.git("for-each-ref"), repo.git("count-objects")]).toEqual(before);

  expect(await towline.ok("land", "p")).toMatchObject({ status: "completed", bases: [{ to: repo.head() }] });
  expect(repo.files("main")).toEqual([".gitignore", ...ALL, "later"]);
  expect(repo.git("status", "--short")).toBe(" M README.md\nA  staged\n?? untracked");
  expect(await towline.task("a")).toMatchObject({ status: "landed", worktree: null });
  expect(existsSync(worktree)).toBe(false);
  expect((await towline.ok("land", "p")).bases).toEqual([]);
  for (const command of [
    ["send", "a", "More"],
    ["task", "retry", "a", "--fresh"],
    ["task", "cancel", "a"],
  ])
    expect((await towline.json(...command)).error.message).toContain("has landed");
});

test("a task lands with what it needs, one commit each, in a base that is not checked out", async ({
  repo,
  towline,
}) => {
  await towline.run(
    repo.plan({
      run: "touch $TOWLINE_TASK.txt; git add .; git commit -qm One; echo 2 > $TOWLINE_TASK.txt",
      tasks: DIAMOND,
    }),
  );
  repo.git("switch", "--create", "elsewhere");
  expect(await towline.ok("land", "b", "--squash")).toMatchObject({
    status: "active",
    left: [{ id: "p/c" }, { id: "p/d" }],
  });
  expect((await towline.settled()).tasks.map(({ reason }) => reason).join()).not.toContain("unknown");
  await towline.ok("land", "d", "--squash");

  expect(repo.git("log", "--format=%s", "elsewhere..main").split("\n")).toEqual(["Do d", "Do c", "Do b", "Do a"]);
  expect([repo.files("main"), readdirSync(repo.root).sort()]).toEqual([ALL, [".git", "README.md"]]);
});

test("edits that overlap get a refusal that names the files, ignored ones too", async ({ repo, towline }) => {
  await towline.run(
    repo.plan({ run: "echo more >> README.md; mkdir new; touch new/file ignored was-folder", tasks: ["a"] }),
  );
  repo.write({
    "README.md": "mine\n",
    new: "a file\n",
    ignored: "mine\n",
    "was-folder/file": "",
    ".git/info/exclude": "ignored\n",
    unrelated: "",
  });
  const base = repo.head();
  const { code, error } = await towline.json("land", "p");

  expect([code, error.message]).toEqual([1, expect.stringContaining("README.md, ignored, new and was-folder in")]);
  expect((await towline.json("land", "p", "--dry-run")).error).toEqual(error);
  expect([repo.head(), readFileSync(join(repo.root, "ignored"), "utf8")]).toEqual([base, "mine\n"]);
  await towline.paste(error.fix);
  await towline.ok("land", "p");
});

test("the exact result is checked, and the base moves only if it has not moved meanwhile", async ({
  sandbox,
  repo,
  towline,
}) => {
  const checks = [
    `[ ! -f moved ] || { ${sandbox.log("checking")}; ${sandbox.gate("go")}; }; [ ! -f poison ] || [ ! -f a.txt ]`,
  ];
  await towline.run(repo.plan({ run: "touch a.txt; rm -f poison", checks, tasks: ["a"] }));
  repo.commit({ moved: "" });
  const landing = towline.json("land", "p");
  await sandbox.logged("checking");
  const moved = repo.commit({ poison: "" });
  sandbox.open("go");
  const { error } = await landing;
  expect([error.message, repo.head()]).toEqual([expect.stringContaining("main moved while"), moved]);

  const second = await towline.json("land", "p");
  expect([second.error.message, repo.head()]).toEqual([expect.stringContaining("main and a fail together"), moved]);
  await towline.paste(second.error.fix);
  await towline.settled();
  await towline.paste(error.fix);
  expect(repo.files("main")).toEqual(["README.md", "a.txt", "moved"]);
});

test("a landing outlives its command and the controller, and waits for git's lock", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.run(
    repo.plan({ checks: [`[ ! -f moved ] || { ${sandbox.log("checking")}; ${sandbox.gate("go")}; }`], tasks: ["a"] }),
  );
  const base = repo.commit({ moved: "" });
  const first = towline.start("land", "p", "--squash");
  await sandbox.logged("checking");
  await kill(first.child.pid, await towline.controllerPid());
  repo.write({ ".git/index.lock": "" });
  sandbox.open("go");
  // The commit's arrival shows that the controller is trying to move the base.
  await until(() => repo.git("fsck", "--no-reflogs").includes("dangling commit"), 100);
  await towline.ok("controller", "stop");
  expect(repo.head()).toBe(base);

  const again = towline.ok("land", "p", "--squash");
  await until(() => towline.controllerPid(), 100);
  rmSync(join(repo.root, ".git/index.lock"));
  await again;
  expect([repo.git("log", "--format=%s", `${base}..main`), sandbox.lines("checking")]).toEqual(["Do a", ["a"]]);
});

test("only delivered work lands, and a plan is completed once the rest is cancelled", async ({ repo, towline }) => {
  await towline.runStuck(
    repo.plan({ repairs: 0, tasks: ["a", { id: "bad", run: "exit 1" }, { id: "after", needs: ["bad"] }] }),
  );
  expect(await towline.json("land", "after")).toMatchObject({ code: 1, error: { fix: "towline task retry p/bad" } });
  expect(await towline.json("land", "nothing")).toMatchObject({ code: 2 });
  expect(await towline.ok("land")).toMatchObject({ status: "active" });

  for (const id of ["bad", "after"]) await towline.ok("task", "cancel", id);
  const plan = await towline.ok("plan", "show");
  expect([plan.status, statuses(plan)]).toEqual(["completed", { a: "landed", bad: "cancelled", after: "cancelled" }]);
  await towline.ok("task", "retry", "bad");
  expect((await towline.settled()).status).toBe("active");
});

test("what the user has dropped from a branch or from the base does not come back", async ({ repo, towline }) => {
  repo.commit({ dropped: "" });
  const run = "touch $TOWLINE_TASK; git add .; git commit -qm One; touch $TOWLINE_TASK-extra";
  await towline.run(repo.plan({ run, tasks: ["a", "b"] }));
  repo.git("branch", "--force", "towline/p/a", "towline/p/a^");
  repo.git("branch", "--force", "towline/p/b", "main");
  repo.git("reset", "--hard", "HEAD^");

  for (const refusal of ["towline/p/b no longer holds", "main has been rewritten"]) {
    const { error } = await towline.json("land", "p");
    expect(error.message).toContain(refusal);
    await towline.paste(error.fix);
  }
  expect(repo.git("log", "--format=", "--name-only", "main").split("\n")).toEqual(["a", "README.md"]);
});

test("a landing refuses a base in mid-merge, ends when the plan is stopped, and holds up no archiving", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.run(
    repo.plan({
      checks: [`[ ! -f moved ] || { ${sandbox.log("checking")}; ${sandbox.gate("never")}; }`],
      tasks: ["a", "b"],
    }),
  );
  repo.git("merge", "--no-ff", "--no-commit", "towline/p/b");
  expect((await towline.json("land", "a", "--dry-run")).error.message).toContain("a merge is under way in main");
  repo.git("merge", "--abort");

  const base = repo.commit({ moved: "" });
  const landing = towline.json("land", "a");
  await sandbox.logged("checking");
  await towline.ok("archive", "b", "--abandon");
  await towline.ok("plan", "stop", "--now");
  expect([(await landing).error.message, repo.head()]).toEqual(["Nothing was landed: the plan was stopped.", base]);
});
