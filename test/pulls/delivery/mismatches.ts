import { expect } from "vitest";
import type { ForgeTest } from "../../support/forge/scenario.ts";
import { statuses, WRITES_OWN_FILE } from "../../support/scenario.ts";
import { CHAIN, pullOf, wake } from "../support.ts";

/** Pull requests that are closed, doubled, misdirected or named by the user. */
export function mismatchesScenarios(test: ForgeTest) {
  test("a closed pull request and a wrong base block their task, and a retry puts each right", async ({
    forge,
    towline,
    repo,
  }) => {
    await towline.run(repo.plan({ tasks: [...CHAIN, "c"] }), "--pr");
    const [b, c] = [await pullOf(forge, "b"), await pullOf(forge, "c")];
    await forge.editPull(b.number, { base: "main" });
    await forge.editPull(c.number, { state: "closed" });

    const stuck = await wake(towline);

    expect(stuck.tasks).toMatchObject([
      { status: "delivered" },
      { status: "blocked", reason: expect.stringContaining("into main, not towline/p/a") },
      { status: "blocked", reason: expect.stringContaining("is closed") },
    ]);
    expect(await forge.pulls()).toHaveLength(3);
    for (const { fix } of stuck.tasks.slice(1)) await towline.paste(fix);
    expect((await towline.settled()).done).toBe(true);
    expect([await pullOf(forge, "b"), await pullOf(forge, "c")]).toEqual([b, c]);
  });

  test("a closed pull request is replaced only when the user says so", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await forge.editPull((await pullOf(forge, "a")).number, { state: "closed" });
    expect(statuses(await wake(towline))).toEqual({ a: "blocked", b: "waiting" });

    await towline.ok("task", "retry", "a", "--pr", "new");

    expect((await towline.settled()).done).toBe(true);
    expect(await pullOf(forge, "a-2")).toMatchObject({ state: "open", base: "main" });
    expect(await pullOf(forge, "b")).toMatchObject({ state: "open", base: "towline/p/a-2" });
  });

  test("a duplicate blocks the task until one is named", async ({ forge, towline, repo }) => {
    await forge.commitTo("other", { "other.txt": "" });
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    await forge.openPull({ headBranch: "towline/p/a", base: "other", title: "Twin", body: "" });

    const { code, error } = await towline.json("delivery", "verify", "a");

    expect([code, error.fix]).toEqual([1, "towline task retry p/a --pr 1"]);
    expect(await towline.ok("delivery", "show", "a")).toMatchObject({
      status: "blocked",
      verified: { voidedBy: expect.stringContaining("#1 and #2") },
    });
    await towline.paste(error.fix);
    expect((await towline.settled()).tasks).toMatchObject([{ status: "delivered", pullRequest: { number: 1 } }]);
    await towline.ok("delivery", "verify", "a");
  });

  test("a named pull request is gone on from, and keeps its author's text", async ({ forge, towline, repo }) => {
    const theirs = await forge.commitTo("mine", { "begun.txt": "" });
    const pr = await forge.openPull({ headBranch: "mine", base: "main", title: "Mine", body: "My words." });
    await forge.commitTo("main", { "later.txt": "" });
    const plan = repo.plan({ run: `test -f begun.txt && ${WRITES_OWN_FILE}`, tasks: [{ id: "a", pr }, CHAIN[1]] });
    expect(await towline.json("run", plan)).toMatchObject({ code: 2, error: { fix: expect.stringContaining("--pr") } });

    await towline.run(plan, "--pr");

    expect(await forge.pulls()).toMatchObject([
      { title: "Mine", body: expect.stringMatching(/^My words..*Evidence/s) },
      { base: "mine" },
    ]);
    expect(await forge.pullFiles(pr)).toEqual(["a.txt", "begun.txt"]);
    expect(repo.git("merge-base", theirs, await forge.tip("mine"))).toBe(theirs);
  });

  test("a named pull request that is unfit, or one that is in the way, blocks its task before any agent runs", async ({
    forge,
    towline,
    repo,
    sandbox,
  }) => {
    const open = async (headBranch: string, base = "main") => {
      await forge.commitTo(headBranch, { [`${headBranch.at(-1)}.old`]: "" });
      return forge.openPull({ headBranch, base, title: headBranch, body: "" });
    };
    const [closed, aside] = [await open("x"), await open("y", "x"), await open("towline/p/d")];
    await forge.commitTo("towline/p/e", { "e.old": "" });
    await forge.editPull(closed, { state: "closed" });
    const tasks = [{ id: "a", pr: closed }, { id: "b", pr: aside }, { id: "c", pr: 99 }, "d", "e"];

    const stuck = await towline.runStuck(
      repo.plan({ run: `${sandbox.log("ran")}; ${WRITES_OWN_FILE}`, tasks }),
      "--pr",
    );

    expect(stuck.tasks.map(({ reason }) => reason)).toEqual(
      ["is closed", "into x, not main", "#99 cannot be used", "did not open", "did not push"].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect([sandbox.lines("ran"), forge.writes]).toEqual([[], []]);
    for (const { fix } of stuck.tasks) await towline.paste(fix);
    const { tasks: after, done } = await towline.settled();
    expect([done, ...after.map(({ pullRequest }) => pullRequest.number <= 3)]).toEqual([
      true,
      true,
      true,
      false,
      true,
      false,
    ]);
    expect(await forge.pullFiles(aside)).toEqual(["b.txt", "y.old"]);
  });
}
