import { expect } from "vitest";
import type { ForgeTest } from "../../support/forge/scenario.ts";
import { statuses } from "../../support/scenario.ts";
import { becomes, CHAIN, pullOf, wake } from "../support.ts";

/** Merges by hand and review comments, after delivery. */
export function followingScenarios(test: ForgeTest) {
  test("when a parent is merged by hand, its child is retargeted and then restacked", async ({
    forge,
    towline,
    repo,
  }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    const writes = forge.writes.length;

    await forge.mergeByHand(1, "squash");

    await towline.reaches("a", "landed");
    expect(statuses(await towline.settled())).toEqual({ a: "landed", b: "delivered" });
    expect(await pullOf(forge, "b")).toMatchObject({ number: 2, base: "main" });
    expect(forge.writes.slice(writes, writes + 2)).toEqual(["update-pull", "push"]);
    expect(await forge.pullFiles(2)).toEqual(["b.txt"]);
  });

  test("a child whose parent's branch is deleted keeps its pull request", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: CHAIN }), "--pr");
    await towline.ok("controller", "stop");
    await forge.mergeByHand(1, "squash", { deleteBranch: true });

    expect(statuses(await wake(towline))).toEqual({ a: "landed", b: "delivered" });
    expect(await forge.pulls()).toMatchObject([{ state: "merged" }, { state: "open", base: "main" }]);
    expect(await forge.branches()).toEqual(["main", "towline/p/b"]);
  });

  test("review comments of writers are offered, repaired on the same pull request, and answered as automated", async ({
    forge,
    towline,
    repo,
    sandbox,
  }) => {
    await towline.run(
      repo.plan({ run: `cat > ${sandbox.path("packet")}; echo $TOWLINE_ATTEMPT > a.txt`, tasks: ["a"] }),
      "--pr",
    );
    await forge.review(1, "visitor", "a.txt", "Add my miner");
    await forge.review(1, "maintainer", "a.txt", "Count to two");

    const offered = await becomes(towline, "a", ({ fix }) => fix);
    expect(offered).toMatchObject({
      status: "delivered",
      reason: expect.stringContaining("1 review comment by maintainer"),
      attempts: { length: 1 },
    });
    await towline.paste(offered.fix);
    await towline.settled();

    expect(sandbox.read("packet")).toMatch(/<untrusted.*Count to two/s);
    expect(sandbox.read("packet")).not.toContain("miner");
    expect(await forge.show("towline/p/a", "a.txt")).toBe("2");
    expect(forge.writes.filter((kind) => kind === "reply" || kind === "create-note")).toHaveLength(1);
    expect((await wake(towline)).tasks).toMatchObject([{ status: "delivered", fix: null }]);
  });
}
