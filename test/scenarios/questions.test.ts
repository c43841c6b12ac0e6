import { expect, statuses, test } from "../support/scenario.ts";

const ASKS = `if [ $TOWLINE_ATTEMPT = 1 ]; then touch half; towline question ask $TOWLINE_TASK "Which colour?" --choice red --choice "sky blue"; else tail -1 > answer; fi`;
const notices = (sandbox) => sandbox.lines("notices").map((line) => JSON.parse(line));
const notify = (sandbox) => `cat >> ${sandbox.path("signals/notices")}`;

test("a worker that asks gives up its slot, the user is notified, and the answer resumes it", async ({
  sandbox,
  repo,
  towline,
}) => {
  const plan = await towline.runStuck(
    repo.plan({ maxParallel: 1, notify: notify(sandbox), tasks: [{ id: "a", run: ASKS }, "b"] }),
  );

  expect(statuses(plan)).toEqual({ a: "blocked", b: "delivered" });
  expect((await towline.ok("question", "list")).questions).toMatchObject([
    { task: "p/a", askedBy: "worker", choices: ["red", "sky blue"] },
  ]);
  const { stdout } = await towline.paste(plan.fix);
  await towline.with({ cwd: sandbox.root }).paste(/towline answer .*blue.*/.exec(stdout)[0]);
  await towline.settled();

  expect(repo.files("towline/p/a")).toEqual(["README.md", "answer", "half"]);
  expect(repo.git("show", "towline/p/a:answer")).toBe("sky blue");
  expect(notices(sandbox)).toMatchObject([
    { event: "question", plan: "p", task: "p/a", message: "Which colour?", fix: plan.fix },
    { event: "plan-stuck", fix: "towline plan show p" },
    { event: "plan-ended", message: "p has ended: 2 delivered", fix: null },
  ]);
});

test("a user's question holds a task that has not started, and is answered once", async ({ repo, towline }) => {
  const file = repo.plan({ run: "tail -1 > answer", tasks: ["a"] });
  await towline.run(file, "--draft");
  const { id } = await towline.ok("question", "ask", "a", "How?", "--choice", "so", "--choice", "otherwise");
  await towline.runStuck(file);
  await towline.ok("answer", "a", "2");

  await towline.ok("answer", String(id), "Otherwise");
  expect((await towline.json("answer", String(id), "so")).code).toBe(1);
  expect((await towline.reaches("a", "delivered")).attempts).toHaveLength(1);
  expect(repo.git("show", "towline/p/a:answer")).toBe("otherwise");
});

test("a blocked task is notified with its fix, and a notify command that fails is only a warning", async ({
  sandbox,
  repo,
  towline,
}) => {
  const { code, stdout } = await towline.exec(
    "run",
    repo.plan({ notify: `${notify(sandbox)}; exit 3`, run: "true", tasks: ["a"] }),
  );

  expect(code).toBe(1);
  expect(stdout).toContain("The notify command exited with 3");
  expect(notices(sandbox)).toMatchObject([
    { event: "blocked", task: "p/a", fix: "towline task accept p/a" },
    { event: "plan-stuck" },
  ]);
});

test("a question that is asked during the checks keeps the task from being delivered", async ({ repo, towline }) => {
  const plan = await towline.runStuck(repo.plan({ checks: ['towline question ask a "Ship it?"'], tasks: ["a"] }));

  expect(plan.tasks[0]).toMatchObject({ status: "blocked", fix: "towline question show 1" });
  await towline.ok("task", "retry", "a");
  expect((await towline.reaches("a", "delivered")).attempts).toHaveLength(1);
});
