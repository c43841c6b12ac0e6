import { existsSync } from "node:fs";
import { DIAMOND, expect, statuses, test, until } from "../support/scenario.ts";

test("a diamond is delivered as one verified branch for each task", async ({ repo, towline }) => {
  const plan = await towline.run(repo.plan({ checks: ['test -f "$TOWLINE_TASK.txt"'], tasks: DIAMOND }));

  expect(plan).toMatchObject({ id: "p", status: "active" });
  expect(plan.tasks).toMatchObject(
    ["a", "b", "c", "d"].map((id) => ({
      id: `p/${id}`,
      status: "delivered",
      verdict: "verified",
      branch: `towline/p/${id}`,
      head: repo.git("rev-parse", `towline/p/${id}`),
      reason: null,
      fix: null,
    })),
  );
  expect(repo.files("towline/p/b")).toEqual(["README.md", "a.txt", "b.txt"]);
  expect(repo.files("towline/p/d")).toEqual(["README.md", "a.txt", "b.txt", "c.txt", "d.txt"]);
  expect(repo.git("rev-parse", "towline/p/d^^@")).toBe(repo.git("rev-parse", "towline/p/b", "towline/p/c"));
});

test("a pipe gets plain lines, and a summary with the next command", async ({ repo, towline }) => {
  const { code, stdout } = await towline.exec("run", repo.plan({ checks: ["true"], tasks: ["a"] }));

  expect(code).toBe(0);
  expect(stdout).toContain(`Base: main at ${repo.git("rev-parse", "HEAD").slice(0, 8)}`);
  expect(stdout).toMatch(/working +a: attempt 1 \(work\).*verifying +a: .*delivered +a: verified, on towline\/p\/a/s);
  expect(stdout).not.toContain("\x1b");
  expect((await towline.paste(/^Next: (.*)$/m.exec(stdout)[1])).stdout).toContain("+++ b/a.txt");
});

test("with no checks, the output says unchecked and never verified", async ({ repo, towline }) => {
  const run = await towline.exec("run", repo.plan({ tasks: ["a"] }));

  for (const { output } of [run, await towline.exec("plan", "show"), await towline.exec("task", "show", "a")]) {
    expect(output).toContain("unchecked");
    expect(output).not.toMatch(/verified/i);
  }
});

test("a Markdown plan runs, and its ticked item is skipped", async ({ sandbox, towline }) => {
  const agent = "agent: s\nagents: {s: {kind: command, command: touch $TOWLINE_TASK}}";
  const file = sandbox.write(
    "Todo.MD",
    `---\n${agent}\n---\n- [x] Old\n- [ ] One\n  Needs: Old\n- Two\n  Needs: One\n`,
  );

  expect((await towline.run(file, "--dry-run")).ignored).toMatchObject([{ id: "Todo/old" }]);
  expect(statuses(await towline.run(file))).toEqual({ one: "delivered", two: "delivered" });
});

test("a bad plan exits 2 with every fault, and starts nothing", async ({ sandbox, towline }) => {
  const tasks = "- {id: schema, title: S, needs: [search]}\n- {id: search, title: T, needs: [shema, schema]}\n";
  const { code, stderr } = await towline.exec("run", sandbox.write("bad.yaml", `maxParalel: 2\ntasks:\n${tasks}`));

  expect(code).toBe(2);
  expect(stderr).toMatch(/bad\.yaml:1:1: .*maxParalel.*maxParallel/s);
  expect(stderr).toMatch(/bad\.yaml:4:\d+: .*"shema".*Did you mean "schema"/s);
  expect(stderr).toMatch(/schema.*search.*schema/);
  expect(existsSync(sandbox.path("home"))).toBe(false);
});

test("--dry-run shows the graph and changes nothing", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({ checks: ["make test"], tasks: DIAMOND });
  const before = repo.fingerprint();
  const { tasks, ...rest } = await towline.run(file, "--dry-run");
  const { stdout } = await towline.exec("run", file, "--dry-run");

  expect(rest).toMatchObject({ id: "p", ignored: [], questions: [] });
  expect(tasks.at(-1)).toMatchObject({
    id: "p/d",
    title: "Do d",
    issue: null,
    needs: [{ task: "p/b", provenance: "declared" }, { task: "p/c" }],
    gates: [],
    parents: ["p/b", "p/c"],
  });
  expect(stdout).toMatch(/d: Do d\n +needs +b, c\n +parent +a join of b and c\n +agent +script\n +check +make test/);
  expect(existsSync(sandbox.path("home"))).toBe(false);
  expect(repo.fingerprint()).toEqual(before);
});

test("a draft has no worktree until it is started", async ({ sandbox, repo, towline }) => {
  const draft = await towline.run(repo.plan({ tasks: ["a"] }), "--draft");

  expect(draft).toMatchObject({ status: "draft", fix: "towline plan start p" });
  expect(existsSync(sandbox.path("home/worktrees"))).toBe(false);
  expect(await towline.controllerPid()).toBeNull();
  await towline.paste(draft.fix);
  expect(statuses(await towline.settled())).toEqual({ a: "delivered" });
});

test("run warns of uncommitted work, and of a base that is behind its remote", async ({ repo, towline }) => {
  repo.git("update-ref", "refs/remotes/origin/main", repo.commit({ later: "x" }));
  repo.git("reset", "--hard", "HEAD^");
  repo.write({ "README.md": "edited\n", "new.txt": "x" });
  const { code, stderr } = await towline.exec("run", repo.plan({ tasks: ["a"] }));

  expect(code).toBe(0);
  expect(stderr).toContain("will not see the uncommitted work in your checkout: README.md and new.txt");
  expect(stderr).toContain("main is 1 commit behind origin/main");
  expect(repo.git("show", "towline/p/a:README.md")).toBe("A project");
});

test("when a run is over, no process is left and the machine may sleep", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ checks: ["true"], tasks: ["a"] }));

  await until(() => sandbox.processes().length === 0);
  expect(sandbox.lines("awake")).toEqual(["held", "freed"]);
});
