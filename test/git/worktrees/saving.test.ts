import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, statuses, test, WRITES_OWN_FILE } from "../../support/scenario.ts";
import { addSubmodule, byAttempt, commits } from "./support.ts";

test("cancelling and starting over save commits, dirty files and stashes in the user's repository", async ({
  sandbox,
  repo,
  towline,
}) => {
  repo.commit({ ".gitignore": "*.log\n.env\n", ".worktreeinclude": ".env\n" });
  repo.write({ ".env": "A=1\n" });
  const before = repo.fingerprint();
  const mess = [
    `git switch -c side; ${commits("aside")}; git switch -; ${commits("committed")}`,
    "echo one > README.md; git stash -m First; echo two > README.md; git stash -m Second",
    "echo edited > README.md; touch untracked debug.log",
    `${sandbox.log("messy")}; ${sandbox.gate("never")}`,
  ].join("; ");
  const teardown = sandbox.log("teardown", "$TOWLINE_TASK $(cat README.md)");
  const run = byAttempt(mess, WRITES_OWN_FILE);
  await towline.run(repo.plan({ run, teardown, tasks: ["cancelled", "fresh"] }), "--detach");
  await sandbox.logged("messy", 2);
  const { worktree: old } = await towline.task("fresh");
  const { message } = await towline.ok("task", "cancel", "cancelled");
  await towline.ok("task", "retry", "fresh", "--fresh");

  expect(statuses(await towline.settled())).toEqual({ cancelled: "cancelled", fresh: "delivered" });
  const [cancelled, fresh] = [await towline.task("cancelled"), await towline.task("fresh")];
  for (const { id, saves } of [cancelled, fresh]) {
    const [{ ref }] = saves;
    expect(ref).toContain(`refs/towline/saved/${id}/`);
    expect(repo.files(ref)).toEqual([".gitignore", ".worktreeinclude", "README.md", "committed", "untracked"]);
    expect(repo.git("show", `${ref}:README.md`)).toBe("edited");
    const subjects = repo.git("log", "--format=%s", ref);
    for (const subject of ["Add aside", "Add committed", "First", "Second"]) expect(subjects).toContain(subject);
  }
  expect(message).toContain(cancelled.saves[0].ref);
  expect(existsSync(join(cancelled.worktree, "untracked"))).toBe(true);
  expect(existsSync(old)).toBe(false);
  expect(sandbox.lines("teardown")).toEqual(["fresh edited"]);
  expect(repo.files("towline/p/fresh")).toEqual([".gitignore", ".worktreeinclude", "README.md", "fresh.txt"]);
  expect(repo.fingerprint()).toEqual(before);
});

test("work in a nested repository or a submodule stops the removal, until the user has taken it away", async ({
  sandbox,
  repo,
  towline,
}) => {
  addSubmodule(sandbox, repo);
  const habits = {
    nested: ["inner", "git init -q inner; touch inner/x"],
    stashed: ["lib", "echo more >> lib/lib.txt; git -C lib stash"],
    emptied: ["lib", "git submodule deinit lib; touch lib/x"],
  };
  const tasks = Object.entries(habits).map(([id, [, run]]) => ({
    id,
    run: byAttempt(`touch outer; ${run}; false`, WRITES_OWN_FILE),
  }));
  await towline.runStuck(repo.plan({ repairs: 0, tasks }));
  for (const id of Object.keys(habits)) await towline.ok("task", "retry", id, "--fresh");
  await towline.settled();

  let fix = "";
  for (const [id, [folder]] of Object.entries(habits)) {
    const { status, saves, warnings } = await towline.task(id);
    expect(status).toBe("delivered");
    expect(repo.files(saves[0].ref)).toContain("outer");
    expect(warnings, id).toEqual([expect.stringMatching(`work in the nested ${folder}/? cannot be saved`)]);
    fix = /`(.*)`/.exec(warnings[0])[1];
    rmSync(sandbox.path("home/worktrees/p", id, folder), { recursive: true });
  }
  await towline.paste(fix);
  await towline.settled();
  expect(Object.keys(habits).filter((id) => existsSync(sandbox.path("home/worktrees/p", id)))).toEqual([]);
});
