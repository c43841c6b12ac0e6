import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { test } from "../support/nats.ts";
import { DIAMOND, expect, statuses, until } from "../support/scenario.ts";

const SIGNS = 'echo "$MACHINE" > "$TOWLINE_TASK.txt"; echo "hello from $MACHINE"';

test("a diamond runs on two joined machines, is checked there, and lands here", async ({ repo, towline, cluster }) => {
  await Promise.all([cluster.join("one"), cluster.join("two")]);
  const checks = ['test -n "$MACHINE" && test -f "$TOWLINE_TASK.txt"'];
  const plan = await towline.run(repo.plan({ run: SIGNS, checks, tasks: DIAMOND }));
  expect(statuses(plan)).toEqual({ a: "delivered", b: "delivered", c: "delivered", d: "delivered" });
  expect(["b", "c"].map((id) => repo.show("towline/p/d", `${id}.txt`)).sort()).toEqual(["one", "two"]);
  expect((await towline.ok("task", "logs", "b")).logs[0].text).toBe(`hello from ${repo.show("towline/p/b", "b.txt")}`);
  await towline.ok("land");
  expect(repo.files("main")).toEqual(["README.md", "a.txt", "b.txt", "c.txt", "d.txt"]);
});

test("labels choose the machine, and a task that none can take says why until one joins", async ({
  repo,
  towline,
  cluster,
}) => {
  cluster.configure({});
  await cluster.join("mini", { flags: ["--label", "macos"] });
  const tasks = [
    { id: "gpu", on: ["gpu"] },
    { id: "mac", on: "macos" },
    { id: "here", on: "local" },
    { id: "model", on: "mini", agent: "claude" },
  ];
  const plan = await towline.runStuck(repo.plan({ run: SIGNS, maxParallel: 1, tasks }), "--yes");
  expect(plan.tasks).toMatchObject([
    { status: "blocked", reason: expect.stringContaining("each of local and mini lacks the label gpu") },
    { status: "delivered" },
    { status: "delivered" },
    { status: "blocked", reason: expect.stringContaining("mini does not have claude") },
  ]);
  expect([repo.show("towline/p/mac", "mac.txt"), repo.show("towline/p/here", "here.txt")]).toEqual(["mini", ""]);

  await cluster.join("big", { flags: ["--label", "gpu"] });
  await towline.reaches("gpu", "delivered");
  expect(repo.show("towline/p/gpu", "gpu.txt")).toBe("big");
});

test("with no nats, or a server that is down, a task for another machine says so and the rest go on", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  await cluster.server.kill();
  cluster.configure({});
  const tasks = [{ id: "a", on: "gpu" }, "b"];
  expect((await towline.runStuck(repo.plan({ tasks }))).tasks).toMatchObject([
    { reason: expect.stringContaining(`${cluster.server.url} cannot be used`) },
    { status: "delivered" },
  ]);
  await towline.ok("controller", "stop");
  sandbox.write("home/towline.yaml", "");
  expect((await towline.runStuck(repo.plan({ tasks }, "q"))).tasks[0].reason).toContain("has no `nats`");
});

test("a machine takes no more than its slots, and a full one holds up no other", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  await Promise.all([cluster.join("one", { flags: ["--slots", "1"] }), cluster.join("two")]);
  const run = `${sandbox.log("events", "+$MACHINE")}; ${sandbox.gate("$MACHINE")}; ${sandbox.log("events", "-$MACHINE")}; touch $TOWLINE_TASK`;
  const tasks = [...["a", "b", "c"].map((id) => ({ id, on: "one" })), { id: "d", on: "two" }];
  const done = towline.run(repo.plan({ run, maxParallel: 2, tasks }));
  sandbox.open("two");
  await towline.reaches("d", "delivered");
  expect((await towline.ok("report")).findings.map(({ kind }) => kind)).not.toContain("never-started");
  sandbox.open("one");
  await done;
  expect(sandbox.lines("events").filter((line) => line.endsWith("one"))).toEqual([
    "+one",
    "-one",
    "+one",
    "-one",
    "+one",
    "-one",
  ]);
});

test("a repair, a question and a follow-up stay in the task's worktree", async ({ repo, towline, cluster }) => {
  await Promise.all([cluster.join("one"), cluster.join("two")]);
  const run = `cat > packet-$TOWLINE_ATTEMPT; echo "$MACHINE $PWD" >> places
    if [ $TOWLINE_ATTEMPT = 2 ]; then towline question ask a "Which?" --choice red; towline land p 2> refused; fi; true`;
  const plan = await towline.runStuck(
    repo.plan({ run, tasks: [{ id: "a", checks: ["echo not yet; test -f packet-2"] }] }),
  );
  expect(plan.tasks[0].reason).toContain("Which?");
  await towline.ok("answer", "a", "red");
  await towline.settled();
  await towline.ok("send", "a", "Once more");
  expect((await towline.settled()).done).toBe(true);
  const show = (file) => repo.show("towline/p/a", file);
  expect([show("packet-2"), show("packet-3"), show("packet-4"), show("refused")]).toEqual(
    ["not yet", "the answer is:\n\nred", "Once more", "needs the user"].map((text) => expect.stringContaining(text)),
  );
  expect(new Set(show("places").split("\n")).size).toBe(1);
});

test("no token, variable, setting of git's or included file crosses the wire, unless the files are opted in", async ({
  repo,
  towline,
  cluster,
}) => {
  const { proxy } = await cluster.join("one");
  repo.commit({ ".gitignore": ".env\n", ".worktreeinclude": ".env\n" });
  repo.write({ ".env": "KEY=included-marker\n" });
  repo.git("config", "credential.helper", "!echo password=config-marker");
  repo.git("tag", "--annotate", "v1", "--message", "One");
  const user = towline.with({
    env: { GH_TOKEN: "forge-marker", ANTHROPIC_API_KEY: "login-marker", MINE: "variable-marker" },
  });
  const run = "{ env; git config --list; cat .env; git describe; git log -1 --format=%an main; } > seen; true";
  await user.run(repo.plan({ run, env: { SHARED: "from-the-plan" }, tasks: ["a"] }));
  const seen = repo.show("towline/p/a", "seen");
  expect(seen).toMatch(/SHARED=from-the-plan.*\nv1\nTest$/s);
  expect(repo.git("log", "-1", "--format=%an", "towline/p/a")).toBe("Test");
  const wire = Buffer.concat(proxy.seen).toString();
  expect(wire).toContain("from-the-plan");
  expect(seen + wire).not.toContain("-marker");
  expect(wire).not.toContain(Buffer.from("KEY=included-marker\n").toString("base64"));

  await user.run(
    repo.plan({ run: "wc -c < .env > size", checks: ["test -f .env"], sendIncluded: true, tasks: ["a"] }, "q"),
  );
  expect(repo.show("towline/q/a", "size")).toBe("20");
  expect(repo.files("towline/q/a")).not.toContain(".env");
});

test("commits travel as increments, of a shallow repository too", async ({ sandbox, repo, towline, cluster }) => {
  const { proxy } = await cluster.join("one");
  repo.commit({ large: randomBytes(3_000_000) });
  repo.git("clone", "--depth=1", `file://${repo.root}`, sandbox.path("shallow"));
  const user = towline.with({ cwd: sandbox.path("shallow") });
  const passed = () => Buffer.concat(proxy.seen).length;
  await user.run(repo.plan({ checks: ["test -f large"], tasks: DIAMOND }));
  const first = passed();
  expect(first).toBeGreaterThan(3_000_000);
  expect(first).toBeLessThan(3_500_000);
  await user.ok("land", "p");
  await user.run(repo.plan({ tasks: ["e"] }, "q"));
  expect(passed() - first).toBeLessThan(300_000);
});

test("a project with submodules stays on this machine", async ({ repo, towline, cluster }) => {
  cluster.configure({});
  await cluster.join("one");
  repo.commit({ ".gitmodules": "" });
  const { tasks } = await towline.runStuck(repo.plan({ tasks: [{ id: "a", on: "one" }, "b"] }));
  expect(tasks).toMatchObject([
    { reason: expect.stringContaining("one cannot be sent a project that has submodules") },
    { status: "delivered" },
  ]);
});

test("a cancelled task's work is saved from its machine, and starting over removes the worktree there", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  await cluster.join("one");
  await towline.ok(
    "run",
    repo.plan({ run: `touch half; ${sandbox.log("in", "$PWD")}; ${sandbox.gate("never")}`, tasks: ["a"] }),
    "--detach",
  );
  const [folder] = await sandbox.logged("in");
  await towline.ok("task", "cancel", "a");
  expect(repo.files((await towline.task("a")).saves[0].ref)).toContain("half");
  await towline.ok("task", "retry", "a", "--fresh");
  await until(() => !existsSync(folder));
});

test("a conflict is resolved, and a restack followed, on a joined machine", async ({ repo, towline, cluster }) => {
  await Promise.all([cluster.join("one"), cluster.join("two")]);
  const writes = 'echo "$TOWLINE_TASK" > same';
  const tasks = [
    { id: "a", run: `if [ $TOWLINE_ATTEMPT = 1 ]; then ${writes}; else touch more; fi` },
    { id: "b", run: writes },
    { id: "c", needs: ["a", "b"], run: "echo both > same; touch c-$TOWLINE_ATTEMPT_KIND-$TOWLINE_ATTEMPT" },
  ];
  await towline.run(repo.plan({ tasks }));
  await towline.ok("send", "a", "More");
  await towline.settled();
  await towline.ok("send", "c", "Again");
  expect((await towline.settled()).done).toBe(true);
  expect(repo.show("towline/p/c", "same")).toBe("both");
  expect(repo.files("towline/p/c")).toContain("more");
});

test("a packet and a log that are larger than a message arrive whole", async ({ repo, towline, cluster }) => {
  await cluster.join("one");
  const env = Object.fromEntries(
    Array.from({ length: 12 }, (_, number) => [`LARGE_${number}`, "word ".repeat(10_000)]),
  );
  await towline.run(repo.plan({ env, run: 'echo "$LARGE_11" | wc -c > size; seq 400000', tasks: ["a"] }));
  expect(repo.show("towline/p/a", "size")).toBe("50001");
  const { path } = (await towline.ok("task", "logs", "a")).logs[0];
  expect(readFileSync(path, "utf8")).toBe(Array.from({ length: 400_000 }, (_, index) => `${index + 1}\n`).join(""));
});

test("replicas run on different machines, and a synthesis sees the commits of both", async ({
  repo,
  towline,
  cluster,
}) => {
  await Promise.all([cluster.join("one"), cluster.join("two")]);
  const agents = {
    each: { kind: "command", command: 'echo "$MACHINE" > "from-$TOWLINE_REPLICA"' },
    joiner: {
      kind: "command",
      command: "for commit in $(grep -oE '[0-9a-f]{40}' | sort -u); do git checkout $commit -- .; done",
    },
  };
  await towline.run(
    repo.plan({ agents, tasks: [{ id: "a", agent: "joiner", replicas: ["each", "each"], synthesis: true }] }),
  );
  expect([1, 2].map((number) => repo.show("towline/p/a", `from-${number}`)).sort()).toEqual(["one", "two"]);
});

test("a repair's packet gives the command for the failed check's log, which is on the controller's machine", async ({
  repo,
  towline,
  cluster,
}) => {
  await cluster.join("one");
  const run = `sed -n 's/^The whole log is read with .\\(.*\\).$/\\1/p' | sh > "log-$TOWLINE_ATTEMPT"`;
  await towline.run(repo.plan({ run, tasks: [{ id: "a", checks: ["echo $((6 * 7))nd line; test -f log-2"] }] }));
  expect(repo.show("towline/p/a", "log-2")).toContain("42nd line");
});
