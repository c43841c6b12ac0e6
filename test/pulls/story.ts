import { expect } from "vitest";
import type { ForgeTest, WriteKind } from "../support/forge/scenario.ts";
import { kindsOf, statuses } from "../support/scenario.ts";
import { closingReferences, pullOf, useAgent } from "./support.ts";

export const WRITES: WriteKind[] = [
  "push",
  "create-pull",
  "update-pull",
  "create-note",
  "update-note",
  "mark-ready",
  "merge",
];

const TRACKER = `The design is in #8.

## Phase 1
- [ ] #1 Store tags
- [ ] #2 Parse tags (depends on #1)
- [ ] #3 Index tags, blocked by #1

## Phase 2
- [ ] #4 Search
- [ ] #5 Export
- [ ] #6 Manual, after #4
- [ ] #7 Changelog
`;

/** The task for #3 forgets a file that only the forge's CI asks for. */
const AGENT = `echo "$TOWLINE_TASK" > "$TOWLINE_TASK.txt"; if grep -q "index.dat is missing"; then touch index.dat; fi`;

/** From a tracker to landed work, on either forge. With `dropped`, the first two replies to that kind of write are lost. */
export function tellStory(test: ForgeTest, dropped?: WriteKind) {
  const name = dropped
    ? `the story holds when the reply to ${dropped} is lost`
    : "a tracker of seven issues is delivered, repaired and landed";
  test(name, { timeout: 600_000 }, async ({ forge, towline, sandbox }) => {
    const bodies = ["", "", "", "## Blocked by\n- #2\n- #3", "", "", ""];
    for (const [index, body] of bodies.entries()) await forge.addIssue({ title: `Part ${index + 1}`, body });
    await forge.addIssue({ title: "Design" });
    await forge.addIssue({ title: "Tags", body: TRACKER });
    await forge.block(5, 2);
    await forge.require(["ci"]);
    useAgent(forge, `${sandbox.log("ran")}; ${AGENT}`, { checks: ["test -f README.md"] });
    forge.ci(async ({ read }) => {
      const isBroken = (await read("issue-3.txt")) !== undefined && (await read("index.dat")) === undefined;
      return { test: isBroken ? { outcome: "failed", log: "Error: index.dat is missing" } : { outcome: "passed" } };
    });
    if (dropped) forge.dropReply(dropped, 2);

    const plan = await towline.run("--issue", "9");

    const ids = bodies.map((_, index) => `issue-${index + 1}`);
    expect(statuses(plan)).toEqual(Object.fromEntries(ids.map((id) => [id, "delivered"])));
    expect(plan.tasks.map(({ pullRequest }) => pullRequest.checks)).toEqual(ids.map(() => "passed"));
    expect(kindsOf(await towline.task("issue-3"))).toEqual(["work", "repair"]);
    const branch = (id: number) => `towline/${plan.id}/issue-${id}`;
    const targets = [
      "main",
      branch(1),
      branch(1),
      expect.stringContaining("issue-4-base-"),
      branch(2),
      branch(4),
      "main",
    ];
    for (const [index, id] of ids.entries()) {
      const pull = await pullOf(forge, id);
      expect(pull).toMatchObject({ isDraft: true, base: targets[index], head: plan.tasks[index].head });
      expect(closingReferences(pull.body)).toEqual([`Closes #${index + 1}`]);
      expect(await forge.pullFiles(pull.number)).toEqual([...(id === "issue-3" ? ["index.dat"] : []), `${id}.txt`]);
    }
    expect(forge.writes).not.toContain("merge");

    const landed = await towline.ok("land", plan.id, "--squash");

    expect(landed.status).toBe("completed");
    expect(statuses(await towline.settled(plan.id))).toEqual(Object.fromEntries(ids.map((id) => [id, "landed"])));
    expect((await forge.pulls()).map(({ state, base }) => [state, base])).toEqual(ids.map(() => ["merged", "main"]));
    const subjects = (await forge.log("main")).reverse().slice(1);
    expect(subjects.map((subject) => subject.slice(0, 6))).toEqual(ids.map((_, index) => `Part ${index + 1}`));
    for (const [index, id] of ids.entries()) {
      expect(await forge.show("main", `${id}.txt`)).toBe(id);
      expect(await forge.issue(index + 1)).toEqual({
        state: "closed",
        comments: [expect.stringContaining("has delivered this")],
      });
    }
    expect(await forge.show("main", "index.dat")).toBe("");
    expect(await forge.issue(9)).toEqual({ state: "open", comments: [] });
    expect(sandbox.lines("ran").sort()).toEqual([...ids, "issue-3"].sort());
    expect((await forge.branches()).filter((name) => name.includes("-base-"))).toEqual([]);
    if (dropped) expect(forge.writes.filter((kind) => kind === dropped).length).toBeGreaterThanOrEqual(2);
  });
}
