import { existsSync, statSync, utimesSync } from "node:fs";
import { expect, Repo, statuses, test } from "../support/scenario.ts";

const kindsIn = ({ data }) => data.obstacles.map(({ task, kind }) => `${task} ${kind}`);

test("--landed needs proof from git, and archiving is final", async ({ repo, towline }) => {
  const file = repo.plan({ tasks: ["a", { id: "b", needs: ["a"] }, "dropped"] });
  await towline.run(file);
  await towline.ok("task", "cancel", "dropped");
  expect(kindsIn(await towline.json("archive", "p", "--landed"))).toEqual(["p/a not-landed", "p/b not-landed"]);
  expect((await towline.json("archive", "p")).code).toBe(2);

  repo.landByHand("squash", "towline/p/a");
  await towline.ok("archive", "a", "--landed");
  await towline.ok("land", "b");
  const { worktree } = await towline.task("dropped");
  const { tasks } = await towline.ok("archive", "p", "--landed");
  expect(tasks).toMatchObject(
    ["landed", "landed", "abandoned"].map((how) => ({ status: "archived", how, worktrees: [] })),
  );
  expect([existsSync(worktree), repo.branches()]).toEqual([false, ["towline/p/a", "towline/p/b", "towline/p/dropped"]]);

  expect((await towline.ok("archive", "p", "--abandon")).message).toBe("p is archived already.");
  for (const command of [
    ["send", "a", "More"],
    ["task", "retry", "a"],
    ["task", "open", "a"],
    ["run", file],
    ["plan", "start", "p"],
  ])
    expect(await towline.json(...command)).toMatchObject({
      code: 1,
      error: { message: expect.stringContaining("archived") },
    });
});

test("every obstacle is listed, and each fix clears its own", async ({ sandbox, repo, towline }) => {
  const tasks = ["dirty", "asked", "aside", { id: "live", run: `${sandbox.log("started")}; ${sandbox.gate("never")}` }];
  await towline.ok("run", repo.plan({ maxParallel: 4, tasks }), "--detach");
  const [dirty, , aside] = await Promise.all(["dirty", "asked", "aside"].map((id) => towline.reaches(id, "delivered")));
  await sandbox.logged("started");
  await towline.ok("question", "ask", "asked", "Which?");
  sandbox.write(`${dirty.worktree}/idea`, "mine");
  new Repo(sandbox, aside.worktree).git("switch", "--create", "experiment");
  new Repo(sandbox, aside.worktree).commit({ experiment: "mine too" });
  const refused = await towline.json("archive", "p", "--abandon");

  expect(kindsIn(refused)).toEqual(["p/dirty dirt", "p/asked question", "p/aside branch", "p/live live"]);
  for (const { fix } of refused.data.obstacles) await towline.paste(fix);
  await towline.ok("archive", "p", "--abandon");
  const savedBy = async (id: string) => repo.git("log", "--patch", (await towline.task(id)).saves.at(-1).ref);
  expect([await savedBy("dirty"), await savedBy("aside")]).toEqual([
    expect.stringContaining("+mine"),
    expect.stringContaining("+mine too"),
  ]);
  expect(await towline.ok("plan", "show")).toMatchObject({ status: "archived", counts: { archived: 4 } });
});

test("a dry run writes nothing, not even the index, and runs no filter", async ({ sandbox, repo, towline }) => {
  repo.commit({ ".gitattributes": "*.txt filter=spy\n" });
  repo.git("config", "filter.spy.clean", `${sandbox.log("filtered", "ran")}; cat`);
  await towline.run(repo.plan({ tasks: ["a"] }));
  repo.landByHand("squash", "towline/p/a");
  const { worktree } = await towline.task("a");
  utimesSync(`${worktree}/a.txt`, 1, 1);
  const state = () => [
    statSync(`${worktree}/.git/index`).mtimeMs,
    sandbox.lines("filtered"),
    repo.fingerprint(),
    new Repo(sandbox, sandbox.path("home/mirrors")).fingerprint(),
  ];
  const before = state();

  expect(await towline.ok("archive", "a", "--landed", "--dry-run")).toMatchObject({
    obstacles: [],
    tasks: [{ worktrees: [worktree] }],
  });
  expect(state()).toEqual(before);
  expect((await towline.task("a")).status).toBe("delivered");
});

test("clean-up looks again, and keeps a worktree that has changed since", async ({ sandbox, repo, towline }) => {
  // One worktree is removed at a time, so the first's teardown comes between the second's two looks.
  const teardown = `[ "$TOWLINE_TASK" != a ] || { ${sandbox.log("tearing")}; ${sandbox.gate("go")}; }`;
  await towline.run(repo.plan({ teardown, maxParallel: 1, tasks: ["a", "b", "c"] }));
  const [b, c] = [await towline.task("b"), await towline.task("c")];
  const archiving = towline.json("archive", "p", "--abandon");
  await sandbox.logged("tearing");
  sandbox.write(`${b.worktree}/new`, "");
  new Repo(sandbox, c.worktree).commit({ late: "" });
  sandbox.open("go");

  expect((await archiving).error.message).toMatch(/p\/b .*uncommitted work in new.*p\/c .*has moved to/s);
  expect(statuses(await towline.settled())).toEqual({ a: "delivered", b: "delivered", c: "delivered" });
  expect([existsSync(`${b.worktree}/new`), existsSync(`${c.worktree}/late`)]).toEqual([true, true]);
});

test("--force archives first, keeps for good what it cannot remove, and proves no delivery", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = repo.plan({ repairs: 0, tasks: ["a", { id: "b", needs: ["a"], run: "exit 1" }] });
  await towline.runStuck(file);
  expect(kindsIn(await towline.json("archive", "b", "--force"))).toEqual(["p/b not-finished"]);
  const { worktree } = await towline.task("a");
  sandbox.write(`${worktree}/idea`, "");
  const warnings = [expect.stringContaining("has uncommitted work in idea")];
  expect((await towline.ok("archive", "a", "--force")).tasks).toMatchObject([
    { status: "archived", how: "forced", warnings },
  ]);

  new Repo(sandbox, worktree).git("clean", "--force");
  await towline.ok("archive", "a", "--force");
  await towline.ok("task", "retry", "b");
  const plan = await towline.runStuck(file);
  expect(await towline.task("a")).toMatchObject({ landed: null, worktree, warnings });
  expect(plan.tasks[1]).toMatchObject({ status: "waiting", reason: "waits for a, which is archived" });
  await towline.paste(plan.tasks[1].fix);
});

test("a change made on the branch before a squash has landed, and what is built on abandoned work waits", async ({
  repo,
  towline,
}) => {
  const file = repo.plan({ tasks: ["tweaked", "a", { id: "b", needs: ["a"] }] });
  await towline.run(file);
  repo.on("towline/p/tweaked", () => repo.commit({ "tweaked.txt": "better\n" }));
  repo.landByHand("squash", "towline/p/tweaked");
  await towline.ok("archive", "tweaked", "--landed");
  await towline.ok("archive", "a", "--abandon");

  expect((await towline.runStuck(file)).tasks[2]).toMatchObject({ status: "waiting", fix: "towline task cancel p/b" });
});
