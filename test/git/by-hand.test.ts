import { expect, isRunning, test, until } from "../support/scenario.ts";

test("task open stops the agent, makes the user the one writer, and verifies what they leave", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = `echo agent > work; ${sandbox.log("started", "$$")}; ${sandbox.gate("never")}`;
  await towline.run(
    repo.plan({ run, env: { NAME: "{{worktree}}" }, checks: ["grep user work"], tasks: ["a"] }),
    "--detach",
  );
  const [agent] = await sandbox.logged("started");
  const shell = towline.start("task", "open", "a");
  shell.child.stdin.write(`echo user >> work; ${sandbox.log("inside", "$NAME")}\n`);

  expect(await sandbox.logged("inside")).toEqual([expect.stringMatching(/^p_a_/)]);
  expect(isRunning(Number(agent))).toBe(false);
  for (const command of ["task retry a --fresh", "task open a", "task reconcile a"])
    expect((await towline.json(...command.split(" "))).code, command).toBe(1);
  shell.child.stdin.end();
  expect(await shell.done).toMatchObject({ code: 0, stderr: expect.stringContaining("so this is a shell") });
  expect(await towline.reaches("a", "delivered")).toMatchObject({
    verdict: "verified",
    attempts: [{ outcome: "interrupted" }, { agent: "by hand" }],
  });
  expect(repo.git("show", "towline/p/a:work")).toBe("agent\nuser");
  expect(sandbox.lines("started")).toHaveLength(1);
});

test("mail waits while a task is open, and reconcile takes the work back when its terminal has died", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.run(repo.plan({ run: "ls > seen-$TOWLINE_ATTEMPT", tasks: ["a"] }));
  const editor = sandbox.program("edit", `touch "$1/edited"; ${sandbox.log("editor", "$$")}; ${sandbox.gate("close")}`);
  const opened = towline.with({ env: { EDITOR: editor } }).start("task", "open", "a", "--editor");
  const pid = Number((await sandbox.logged("editor"))[0]);
  await towline.ok("send", "a", "Go on");
  opened.child.kill("SIGKILL");
  const { error } = await towline.json("task", "reconcile", "a");

  expect((await towline.ok("message", "list")).messages).toMatchObject([{ state: "queued" }]);
  sandbox.open("close");
  await until(() => !isRunning(pid));
  await towline.paste(error.fix);
  await towline.settled();
  expect(repo.git("show", "towline/p/a:seen-3")).toContain("edited");
});

test("retry --agent goes on with another agent on the same branch, which is told the history", async ({
  repo,
  towline,
}) => {
  const tasks = [
    { id: "a", run: "touch first; echo I got half way" },
    { id: "b", run: "cat > second" },
  ];
  const file = repo.plan({ repairs: 0, checks: ["test -f second"], tasks });
  await towline.runStuck(file);
  expect(await towline.json("task", "retry", "a", "--agent", "for-c")).toMatchObject({ code: 2 });
  await towline.ok("task", "retry", "a", "--agent", "for-b");

  expect(await towline.reaches("a", "delivered")).toMatchObject({
    agent: "for-b",
    attempts: [{ agent: "for-a" }, { agent: "for-b" }],
  });
  expect(repo.files("towline/p/a")).toEqual(["README.md", "first", "second"]);
  expect(repo.git("show", "towline/p/a:second")).toMatch(
    /You are taking over.*Attempt 1 \(work\) by for-a.*I got half way/s,
  );
});
