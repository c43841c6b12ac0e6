import { rmSync } from "node:fs";
import { expect, kindsOf, test, until } from "../support/scenario.ts";

const APPENDS = 'echo "$TOWLINE_TASK $TOWLINE_ATTEMPT" >> "$TOWLINE_TASK.txt"';
const changed = ({ diff }) => diff.match(/^[+-][ab] \d$/gm);

test("a diff between attempts leaves out what a restack brought", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ run: APPENDS, tasks: ["a", { id: "b", needs: ["a"] }] }));
  for (const id of ["a", "b"]) {
    await towline.ok("send", id, "More");
    await towline.settled();
  }
  const diff = (...args: string[]) => towline.ok("task", "diff", ...args);

  expect(changed(await diff("a", "--from", "1", "--to", "2"))).toEqual(["+a 2"]);
  expect(changed(await diff("b", "--from", "0", "--to", "1"))).toEqual(["+b 1"]);
  expect(changed(await diff("b", "--to", "2"))).toEqual(["+b 1", "+b 2"]);
  expect(changed(await diff("b", "--from", "1"))).toEqual(["+b 2"]);
  expect((await towline.exec("task", "diff", "b", "--from", "1", "--stat")).stdout).toMatch(
    /as if restacked.*\n b.txt/,
  );

  const { error } = await towline.json("task", "diff", "b", "--to", "3");
  expect(error).toMatchObject({ code: "not_found", message: "p/b has had 2 attempts." });
  await towline.paste(error.fix);
  await towline.ok("controller", "stop");
  const [{ head }] = (await towline.task("b")).attempts;
  rmSync(sandbox.path("home/mirrors/project-1.git/objects", head.slice(0, 2), head.slice(2)));
  expect((await towline.json("task", "diff", "b", "--to", "1")).error.message).toContain("which is gone");
});

test("an attempt that resolved a conflict is compared with the parent that it merged", async ({ repo, towline }) => {
  const run = 'echo "$TOWLINE_TASK $TOWLINE_ATTEMPT" | tee shared > "$TOWLINE_TASK.txt"';
  await towline.run(repo.plan({ run, tasks: ["a", { id: "b", needs: ["a"] }] }));
  await towline.ok("send", "a", "More");
  await towline.settled();

  expect(kindsOf(await towline.task("b"))).toEqual(["work", "resolve"]);
  expect(changed(await towline.ok("task", "diff", "b", "--to", "2"))).toEqual(["+b 2", "-a 2", "+b 2"]);
  expect((await towline.ok("task", "diff", "b", "--from", "1", "--to", "2")).note).toContain("conflicts in shared");
});

test("a log is listed, and read on from an offset", async ({ sandbox, repo, towline }) => {
  const run = `echo one; ${sandbox.gate("go")}; echo two; touch file`;
  await towline.run(repo.plan({ checks: ["echo checked"], tasks: [{ id: "a", run }, "b"] }), "--detach");
  const list = async (task: string) => (await towline.ok("task", "logs", task, "--list")).logs;
  const log = await until(async () => (await list("a")).find(({ size }) => size > 0), 200);
  expect(log).toMatchObject({ kind: "transcript", size: 4, open: true, text: null });
  expect((await towline.json("task", "diff", "a", "--to", "1")).error.message).toBe("Attempt 1 of p/a has not ended.");

  const { stdout } = await towline.exec("task", "logs", "a", "--log", log.id, "--offset", "0");
  expect(stdout).toMatch(/^one\n/);
  sandbox.open("go");
  await towline.settled();
  expect((await towline.paste(/towline task logs .*/.exec(stdout)[0])).stdout).toBe("two\n");
  expect((await towline.exec("task", "logs", "a", "--list")).stdout).toMatch(
    /-check +1 +check +8 B +passed +echo checked/,
  );

  for (const id of [(await list("b"))[0].id, `${log.id}/../claim`, "../controller"])
    expect((await towline.json("task", "logs", "a", "--log", id, "--offset", "0")).error).toMatchObject({
      code: "not_found",
      fix: "towline task logs p/a --list",
    });
  expect((await towline.json("task", "logs", "a", "--offset", "0")).code).toBe(2);
});

test("a cancel's preview stays the same while the task works, and ends nothing", async ({ sandbox, repo, towline }) => {
  const run = `${sandbox.log("began")}; while date +%N; do sleep 0.1; done`;
  await towline.run(repo.plan({ run, tasks: ["a", { id: "b", needs: ["a"] }] }), "--detach");
  await sandbox.logged("began");
  const { message, next } = await towline.ok("task", "cancel", "a", "--dry-run");

  expect(message).toMatch(/running attempt of a would be ended.*worktree .* stays.*b will wait/s);
  expect(await towline.ok("task", "cancel", "a", "--dry-run")).toMatchObject({ message, status: "working" });
  await towline.paste(next);
  expect((await towline.task("a")).mailbox).toMatchObject({ open: false, fix: "towline task retry p/a" });
});
