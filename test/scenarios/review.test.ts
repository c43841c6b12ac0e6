import { shellWord } from "../../src/core/text.ts";
import { expect, kill, kindsOf, test } from "../support/scenario.ts";

const answer = (met: boolean) =>
  `echo ${shellWord(
    JSON.stringify({
      verdict: met ? "approve" : "request_changes",
      summary: "Read it.",
      criteria: [{ number: 1, met, evidence: met ? "The file is there" : "There is no file" }],
      changes: met ? [] : [{ path: "a.txt", line: 1, problem: "Add the second file" }],
    }),
  )}`;

/** A plan of one task, whose reviewer is the command `review`. */
function reviewed(repo, review: string, { run = "touch file-$TOWLINE_ATTEMPT_KIND", ...rest } = {}) {
  const tasks = [{ id: "a", run, acceptance: ["It has the file"] }];
  return repo.plan({
    agents: { critic: { kind: "command", command: review } },
    reviewer: "critic",
    checks: ["true"],
    tasks,
    ...rest,
  });
}

test("requested changes become a repair, and the evidence has each criterion", async ({ sandbox, repo, towline }) => {
  const review = `cat > ${sandbox.path("review")}; touch scribble; if [ -f file-repair ]; then ${answer(true)}; else ${answer(false)}; fi`;
  await towline.run(
    reviewed(repo, review, { run: `cat > ${sandbox.path("packet")}; touch file-$TOWLINE_ATTEMPT_KIND` }),
  );
  const task = await towline.task("a");

  expect(kindsOf(task)).toEqual(["work", "review", "repair", "review"]);
  expect(task.evidence).toMatchObject({ verdict: "verified", review: { by: "critic", approved: true } });
  expect(sandbox.read("packet")).toContain("a.txt:1: Add the second file");
  expect(sandbox.read("review")).toContain(task.head);
  expect(repo.files("towline/p/a")).toEqual(["README.md", "file-repair", "file-work"]);
  expect((await towline.exec("task", "show", "a")).stdout).toMatch(/met +It has the file\n +The file is there/);
});

test("a commit that was turned down is reviewed again only once the user has spoken", async ({ repo, towline }) => {
  const review = `if grep -q "That is meant"; then ${answer(true)}; else ${answer(false)}; fi`;
  const plan = await towline.runStuck(reviewed(repo, review, { run: "touch file" }));
  expect(plan.tasks[0].reason).toContain("critic requests changes: Add the second file, after 1 repair");
  expect(kindsOf(await towline.task("a"))).toEqual(["work", "review", "repair"]);

  await towline.ok("send", "a", "That is meant");
  expect(kindsOf(await towline.reaches("a", "delivered")).slice(3)).toEqual(["repair", "review"]);
});

test("a crashed or malformed review is retried as a review, and is never a pass", async ({
  sandbox,
  repo,
  towline,
}) => {
  const review = `case $TOWLINE_ATTEMPT in
    2) ${answer(true)}; exit 3 ;;
    3) echo Looks good to me, approved ;;
    4) echo '{"verdict":"approve","summary":"","criteria":[],"changes":[]}' ;;
    5) ${sandbox.log("host", "$PPID")}; ${sandbox.gate("never")} ;;
    *) ${answer(true)} ;;
  esac`;
  const run = towline.runStuck(reviewed(repo, review, { repairs: 0 }));
  await sandbox.logged("host");
  await kill(...towline.hostPids());
  const plan = await run;

  expect(plan.tasks[0]).toMatchObject({
    status: "blocked",
    verdict: null,
    reason: expect.stringContaining("no review came to a verdict"),
  });
  expect(repo.branches()).toEqual([]);
  await towline.paste(plan.fix);
  expect(kindsOf(await towline.reaches("a", "delivered"))).toEqual(["work", ...Array(5).fill("review")]);
});

test("a newer head voids the review in progress", async ({ sandbox, repo, towline }) => {
  const review = `${sandbox.log("heads", "$(git rev-parse HEAD)")}; [ $TOWLINE_ATTEMPT != 4 ] || ${sandbox.gate("never")}; ${answer(true)}`;
  await towline.run(reviewed(repo, review, { run: "touch file-$TOWLINE_ATTEMPT" }));
  await towline.ok("send", "a", "More");
  const [, voided] = await sandbox.logged("heads", 2);
  repo.on("towline/p/a", () => repo.commit({ "by-hand": "" }));
  const task = await towline.reaches("a", "delivered");

  expect(task.attempts.slice(3)).toMatchObject([
    { kind: "review", head: voided, outcome: "interrupted" },
    { kind: "review", head: task.head, outcome: "finished" },
  ]);
  expect(repo.files(task.head)).toEqual(["README.md", "by-hand", "file-1", "file-3"]);
});

test("a review takes an agent's slot, and none starts in a stopped plan or for a held task", async ({
  sandbox,
  repo,
  towline,
}) => {
  const step = (name: string) => sandbox.log("order", `${name} $TOWLINE_TASK`);
  const tasks = ["a", "b"];
  const agents = { critic: { kind: "command", command: `${step("review")}; ${answer(true)}; ${step("reviewed")} ` } };
  const run = `${step("work")}; ${sandbox.gate("go")}; touch $TOWLINE_TASK; ${step("worked")}`;
  await towline.ok("run", repo.plan({ run, agents, reviewer: "critic", maxParallel: 1, tasks }), "--detach");
  await sandbox.logged("order");
  await towline.ok("plan", "stop");
  sandbox.open("go");
  const {
    tasks: [first],
    fix,
  } = await towline.settled();
  expect(first).toMatchObject({ status: "verifying", reason: "the plan was stopped" });

  await towline.ok("task", "hold", "a");
  await towline.ok("task", "hold", "b");
  await towline.paste(fix);
  await towline.paste((await towline.settled()).tasks[0].fix);
  await towline.ok("task", "release", "b");
  await towline.settled();
  expect(sandbox.lines("order").join()).toBe("work a,worked a,review a,reviewed a,work b,worked b,review b,reviewed b");
});
