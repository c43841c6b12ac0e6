import { expect } from "vitest";
import type { ForgeTest } from "../../support/forge/scenario.ts";
import { statuses } from "../../support/scenario.ts";
import { becomes, CHAIN, wake } from "../support.ts";

/** Other people's commits on a delivered pull request. */
export function adoptionScenarios(test: ForgeTest) {
  test("someone's commit voids the verification, and is taken in only as it was read", async ({
    forge,
    towline,
    repo,
  }) => {
    const { tasks } = await towline.run(repo.plan({ checks: ["test -f README.md"], tasks: CHAIN }), "--pr");
    const verified = tasks[0].head;
    await forge.commitTo("towline/p/a", { "theirs.txt": "one\n" });
    const blocked = await towline.reaches("a", "blocked");
    expect(blocked.fix).toBe("towline delivery diff p/a");
    const stale = await towline.ok("delivery", "diff", "a");
    expect(stale).toMatchObject({ verified, diff: expect.stringContaining("+one") });

    const candidate = await forge.commitTo("towline/p/a", { "theirs.txt": "two\n" });
    await becomes(towline, "a", ({ reason }) => reason.includes(candidate.slice(0, 8)));
    expect(
      await towline.json("delivery", "adopt", "a", "--reviewed-diff", stale.hash, "--reason", "fine"),
    ).toMatchObject({ code: 1 });
    expect(await towline.ok("delivery", "show", "a")).toMatchObject({
      verified: { head: verified, voidedBy: expect.any(String) },
      reported: { head: { commit: candidate } },
      adoptions: [],
    });

    await towline.paste((await towline.ok("delivery", "diff", "a")).next);

    expect((await towline.settled()).tasks).toMatchObject([
      { status: "delivered", head: candidate, verdict: "verified" },
      { status: "delivered" },
    ]);
    expect(await towline.ok("delivery", "show", "a")).toMatchObject({
      verified: { head: candidate, voidedBy: null },
      earlier: [{ head: verified }],
      adoptions: [{ from: verified, candidate, state: "taken", by: "Test" }],
    });
    expect(await forge.show("towline/p/b", "theirs.txt")).toBe("two");

    await towline.ok("archive", "p/b", "--abandon");
    for (const args of [
      ["verify", "b"],
      ["adopt", "b", "--reviewed-diff", stale.hash, "--reason", "late"],
    ])
      expect(await towline.json("delivery", ...args)).toMatchObject({
        code: 1,
        error: { message: expect.stringContaining("archived") },
      });
  });

  test("an adoption is void once the pull request has moved on", async ({ forge, towline, repo }) => {
    await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
    await towline.ok("plan", "stop", "--now");
    await forge.commitTo("towline/p/a", { "theirs.txt": "one" });
    await towline.reaches("a", "blocked");
    await towline.paste((await towline.ok("delivery", "diff", "a")).next);
    await forge.commitTo("towline/p/a", { "theirs.txt": "two" });

    expect(statuses(await wake(towline))).toEqual({ a: "blocked" });
    expect((await towline.ok("delivery", "show", "a")).adoptions).toMatchObject([{ state: "void" }]);
    expect(repo.files("towline/p/a")).not.toContain("theirs.txt");
  });
}
