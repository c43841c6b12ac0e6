import { expect, kill, kindsOf, statuses, test, until } from "../../support/scenario.ts";

const WRITES_SAME = "echo $TOWLINE_TASK > same";
const RESOLVES = "if [ $TOWLINE_ATTEMPT_KIND = resolve ]; then echo both > same; else touch $TOWLINE_TASK; fi";
const PARENTS = [
  { id: "a", goal: "Say a in the file", acceptance: ["It says a"] },
  { id: "b", goal: "Say b in the file" },
];

test("a conflict in a join is resolved once, with both contracts, and the resolution lasts through the landing", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = `[ $TOWLINE_ATTEMPT_KIND = work ] || { cat; git diff --name-only --diff-filter=U; } >> ${sandbox.path("packet")}; ${RESOLVES}`;
  const file = repo.plan({
    run: WRITES_SAME,
    tasks: [...PARENTS, ...["c", "d"].map((id) => ({ id, needs: ["a", "b"], run }))],
  });
  await towline.run(file);
  const joined = [await towline.task("c"), await towline.task("d")];

  expect(joined.flatMap(kindsOf).sort()).toEqual(["resolve", "work", "work"]);
  expect(joined[0].parent).toBe(joined[1].parent);
  expect(repo.git("log", "--patch", "towline/p/c")).not.toContain("<<<<<<<");
  expect(sandbox.read("packet")).toMatch(/Say a in the file.*It says a.*Say b in the file.*\nsame\n$/s);

  await towline.ok("land", "a", "--squash");
  await towline.settled();
  expect(await towline.ok("land", "p", "--squash")).toMatchObject({ status: "completed" });
  expect([repo.show("main", "same"), repo.files("main")]).toEqual(["both", ["README.md", "c", "d", "same"]]);
  expect([await towline.task("c"), await towline.task("d")].flatMap(kindsOf)).toHaveLength(3);
});

test("markers that are left go back to the worker, and what it does besides stays out of the join", async ({
  repo,
  towline,
}) => {
  const run = "touch c; case $TOWLINE_ATTEMPT in 1) ;; 2) git merge --abort ;; *) echo both > same ;; esac";
  await towline.run(repo.plan({ run: WRITES_SAME, tasks: [...PARENTS, { id: "c", needs: ["a", "b"], run }] }));
  const task = await towline.task("c");

  expect(kindsOf(task)).toEqual(["resolve", "resolve", "resolve", "work"]);
  expect([repo.files(task.parent), repo.show(task.parent, "same")]).toEqual([["README.md", "same"], "both"]);
  expect(task.changes.files).toEqual(["A c"]);
});

test.for(["merge", "rebase"])(
  "a conflict in a restack by %s is resolved from the fork point, and verified",
  async (restack, { sandbox, repo, towline }) => {
    const tasks = [
      { id: "a", goal: "Count the attempts", run: "echo $TOWLINE_ATTEMPT > same; touch a$TOWLINE_ATTEMPT" },
      { id: "b", needs: ["a"], run: `cat > ${sandbox.path("packet")}; echo $TOWLINE_ATTEMPT_KIND > same` },
    ];
    await towline.run(repo.plan({ restack, checks: ["true"], tasks }));
    await towline.ok("task", "retry", "a", "--fresh");
    expect((await towline.settled()).done).toBe(true);
    const task = await towline.task("b");

    expect(task).toMatchObject({
      verdict: "verified",
      parent: repo.head("towline/p/a"),
      head: repo.head("towline/p/b"),
    });
    expect(kindsOf(task)).toEqual(["work", "resolve"]);
    expect([repo.files(task.head), repo.show(task.head, "same")]).toEqual([["README.md", "a2", "same"], "resolve"]);
    expect(repo.git("log", "-1", "--format=%P", task.head).split(" ")).toHaveLength(restack === "merge" ? 2 : 1);
    expect(sandbox.read("packet")).toMatch(/The contract of p\/a.*Count the attempts.*## Goal\n\nDo b/s);
  },
);

test("an interrupted resolution goes on from what git shows, and repeats no finished step", async ({
  sandbox,
  repo,
  towline,
}) => {
  const hangs = `${sandbox.log("hung")}; ${sandbox.gate("never")}`;
  const run = `${sandbox.log("turns", "$TOWLINE_ATTEMPT_KIND $(cat one)")}; case $TOWLINE_ATTEMPT in
    1) echo both > one; ${hangs} ;;
    2) echo both > two; git commit -qam Resolved; ${hangs} ;;
    *) touch c ;;
  esac`;
  const file = repo.plan({
    run: "echo $TOWLINE_TASK | tee one > two",
    tasks: ["a", "b", { id: "c", needs: ["a", "b"], run }],
  });
  const running = towline.run(file);
  for (const count of [1, 2]) {
    await sandbox.logged("hung", count);
    await kill(...towline.hostPids());
  }
  await running;

  expect(sandbox.lines("turns").slice(-2)).toEqual(["resolve both", "work both"]);
  expect(sandbox.lines("turns").filter((line) => line.startsWith("resolve"))).toHaveLength(2);
  expect(repo.show("towline/p/c", "two")).toBe("both");
});

test("siblings that will conflict are told once while they run, and the notice starts nothing", async ({
  sandbox,
  repo,
  towline,
}) => {
  const commits = (text: string) => `echo $TOWLINE_TASK ${text} > same; git add same; git commit -qm Step`;
  const run = `${commits("1")}; ${sandbox.gate("again")}; ${commits("2")}`;
  const running = towline.start("run", repo.plan({ run, tasks: ["a", "b"] }));
  await until(() => running.seen.output.includes("will conflict in same"));
  sandbox.open("again");
  const { output } = await running.done;
  const { messages } = await towline.ok("message", "list");

  expect(output.match(/will conflict/g)).toHaveLength(1);
  expect(messages.map(({ task, mode, state }) => [task, mode, state]).sort()).toEqual([
    ["p/a", "notice", "expired"],
    ["p/b", "notice", "expired"],
  ]);
  expect(await towline.task("a")).toMatchObject({
    attempts: [{ kind: "work" }],
    collisions: [{ task: "p/b", files: ["same"] }],
  });
});

test("tasks with overlapping scopes give way to others, and still take a free slot", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = `${sandbox.log("started")}; ${sandbox.gate("$TOWLINE_TASK")}; mkdir -p src/db docs; touch $WHERE/$TOWLINE_TASK`;
  const task = (id: string, where: string) => ({ id, scope: [`${where}/**`], env: { WHERE: where } });
  await towline.ok(
    "run",
    repo.plan({ run, maxParallel: 2, tasks: [task("a", "src"), task("b", "src/db"), task("c", "docs")] }),
    "--detach",
  );
  expect((await sandbox.logged("started", 2)).sort()).toEqual(["a", "c"]);

  sandbox.open("c");
  expect((await sandbox.logged("started", 3))[2]).toBe("b");
  expect(statuses(await towline.ok("plan", "show"))).toMatchObject({ a: "working" });
});

test("a conflict with no markers is not resolved until the worker has decided about it", async ({ repo, towline }) => {
  repo.commit({ old: "1\n" });
  const tasks = [
    { id: "a", run: "printf 'a\\0' > image; rm old" },
    { id: "b", run: "printf 'b\\0' > image; echo 2 > old" },
    {
      id: "c",
      needs: ["a", "b"],
      run: "case $TOWLINE_ATTEMPT in 1) rm old ;; 2) git checkout --theirs image ;; *) touch c ;; esac",
    },
  ];
  await towline.run(repo.plan({ tasks }));

  expect(kindsOf(await towline.task("c"))).toEqual(["resolve", "resolve", "work"]);
  expect([repo.files("towline/p/c"), repo.show("towline/p/c", "image")]).toEqual([["README.md", "c", "image"], "b\0"]);
});

test("a person's commit that conflicts with a running follow-up is resolved, and kept", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = `[ $TOWLINE_ATTEMPT != 2 ] || { ${sandbox.log("started")}; ${sandbox.gate("go")}; }; echo $TOWLINE_ATTEMPT > same`;
  await towline.run(repo.plan({ run, checks: ["true"], tasks: ["a"] }));
  await towline.ok("send", "a", "More");
  await sandbox.logged("started");
  repo.on("towline/p/a", () => repo.commit({ same: "mine\n", mine: "" }));
  const own = repo.head("towline/p/a");
  sandbox.open("go");
  await towline.settled();
  const task = await towline.task("a");

  expect(task).toMatchObject({ status: "delivered", verdict: "verified", head: repo.head("towline/p/a") });
  expect(kindsOf(task)).toEqual(["work", "work", "resolve"]);
  expect([repo.git("merge-base", own, task.head), repo.files(task.head)]).toEqual([own, ["README.md", "mine", "same"]]);
});
