import { expect, test } from "../support/scenario.ts";
import { borrow, lendsIdentity } from "./support.ts";

const BAD = { code: 1, error: { code: "bad_identity" } };

test("an identity must be whole, and ends with its attempt", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ run: lendsIdentity(sandbox, "worker"), tasks: ["a"] }), "--detach");
  const worker = await borrow(sandbox, towline, "worker");
  expect(await worker.task("a")).toMatchObject({ id: "p/a" });

  for (const name of ["PLAN", "TASK", "ATTEMPT", "ATTEMPT_KIND", "LAUNCH"])
    for (const value of ["", "9"])
      expect(await worker.with({ env: { [`TOWLINE_${name}`]: value } }).json("task", "show", "a")).toMatchObject(BAD);
  expect(await towline.with({ env: { TOWLINE_OPERATOR: "1" } }).json("plan", "list")).toMatchObject(BAD);
  const stray = towline.with({ env: { TOWLINE_TASK: "a" } });
  await stray.paste(`${(await stray.json("plan", "list")).error.fix}; towline plan list`);

  await towline.ok("task", "cancel", "a");
  const late = await worker.json("question", "ask", "a", "Still there?");
  expect(late).toMatchObject({
    code: 1,
    error: { code: "bad_identity", message: expect.stringMatching(/superseded/) },
  });
  expect(await towline.ok("question", "list", "--all")).toMatchObject({ total: 0 });
});

test("a check is its task's worker, and the user of any other home", async ({ sandbox, repo, towline }) => {
  const inner = repo.plan({ tasks: ["x"] }, "inner");
  const checks = [
    "towline task show a && ! towline plan list",
    `cd ${repo.root} && TOWLINE_HOME=${sandbox.path("other-home")} towline run ${inner} --yes`,
  ];

  await towline.run(repo.plan({ checks, repairs: 0, tasks: ["a"] }));

  expect(repo.files("towline/inner/x")).toContain("x.txt");
});

test("the user's own shells and `notify` stay the user", async ({ sandbox, repo, towline }) => {
  const asUser = (name: string) => `towline completion bash > /dev/null && ${sandbox.log(name, "user")}`;
  await towline.run(repo.plan({ notify: asUser("notify"), tasks: ["a"] }));
  const own = towline.with({ env: { SHELL: sandbox.program("own-shell", asUser("shell")) } });

  await own.ok("plan", "open", "p", "--shell");
  await own.ok("task", "open", "a", "--shell");

  expect(sandbox.lines("shell")).toEqual(["user", "user"]);
  await sandbox.logged("notify");
});
