import { describe } from "vitest";
import { addTracker, pullOf, wake } from "../pulls/support.ts";
import { expect, test } from "../support/forge/scenario.ts";
import { statuses } from "../support/scenario.ts";
import { drafted, leadSettings, needing, packetOf, planOf } from "./drafting.ts";

const PLAN = "issues-1-2";
const adds = (...tasks: object[]) => ({ layout: "chain", reasons: "They share a file.", tasks });
const SECOND = { id: "issue-2", scope: ["issue-2.txt"], checks: ["test -f issue-1.txt"], ...needing("issue-1") };

describe.concurrent("--infer", () => {
  test("adds to a tracker's tasks, cannot widen the set, and is no drift", async ({ forge, sandbox, towline }) => {
    const tracker = await addTracker(forge, ["Store them.", "Search them."]);
    forge.settings(leadSettings(sandbox, [adds(SECOND, { id: "issue-9" }), adds(SECOND)]));
    const { draft } = await towline.runStuck("--issue", tracker, "--infer");

    expect(packetOf(sandbox, 2)).toMatch(/Search them.*"issue-9" is not one of the tracker's tasks/s);
    expect(draft).toMatchObject({
      layout: { name: "chain", reasons: "They share a file." },
      tasks: [{ checks: [] }, { scope: ["issue-2.txt"], needs: [{ task: `${PLAN}/issue-1`, provenance: "inferred" }] }],
    });
    // Leaving out the flag approves nothing.
    expect((await towline.runStuck("--issues", "1,2")).status).toBe("draft");
    expect(forge.writes).toEqual([]);

    await towline.paste(draft.approve);
    expect((await pullOf(forge, "issue-2")).base).toBe(`towline/${PLAN}/issue-1`);
    await wake(towline, PLAN);
    const again = await towline.exec("run", "--issue", tracker);
    expect([again.code, /revision|changed|something else/.test(again.output)]).toEqual([0, false]);
    expect((await towline.run("--issue", tracker, "--infer")).tasks).toMatchObject([{ drift: null }, { drift: null }]);
    expect((await towline.run("--issue", tracker, "--dry-run")).tasks[1]).toMatchObject({
      checks: ["test -f issue-1.txt"],
      needs: [{ provenance: "inferred" }],
    });
    expect(sandbox.lines("lead")).toHaveLength(2);

    // Read with no store, the forge shows no need.
    const stranger = towline.with({ env: { TOWLINE_HOME: sandbox.path("fresh") } });
    sandbox.write("fresh/towline.yaml", sandbox.read("home/towline.yaml"));
    expect((await stranger.run("--issue", tracker, "--dry-run")).tasks[1].needs).toEqual([]);
  });

  test("gives way to a need that the issues state later", async ({ forge, sandbox, towline }) => {
    const tracker = await addTracker(forge, ["", ""]);
    forge.settings(leadSettings(sandbox, [adds({ id: "issue-2", ...needing("issue-1") })]));
    await towline.run("--issue", tracker, "--infer", "--draft", "--no-pr");
    await forge.editIssue(1, { body: "Blocked by #2" });

    await towline.run("--issue", tracker, "--yes");
    expect(sandbox.lines("worked")).toEqual(["issue-2", "issue-1"]);
  });

  test("holds no task for an inferred need whose issue is closed", async ({ forge, sandbox, towline }) => {
    const tracker = await addTracker(forge, ["", ""]);
    forge.settings(leadSettings(sandbox, [adds({ id: "issue-2", ...needing("issue-1") })]));
    await towline.run("--issue", tracker, "--infer", "--draft", "--no-pr");
    await forge.editIssue(1, { state: "closed" });

    expect(statuses(await towline.run("--issue", tracker, "--yes"))).toEqual({
      "issue-1": "cancelled",
      "issue-2": "delivered",
    });
    const again = await towline.exec("run", "--issue", tracker);
    expect([again.code, again.output.includes("something else")]).toEqual([0, false]);
  });

  test("approves no command of an issue's, and is too late for a started plan", async ({ forge, sandbox, towline }) => {
    const command = "npm test -- tags";
    await addTracker(forge, [`## Checks\n\n\`\`\`sh\n${command}\n\`\`\``, ""]);
    forge.settings(leadSettings(sandbox, [adds({ id: "issue-1", checks: [command, "test -f issue-1.txt"] })]));
    const { draft } = await towline.run("--issue", "1", "--infer", "--yes", "--no-pr");
    expect(draft.tasks[0].checks).toEqual(["test -f issue-1.txt"]);

    await towline.run("--issue", "2", "--no-pr");
    const { error } = await towline.json("run", "--issue", "2", "--infer");
    expect(error.message).toContain("has been started");
    await towline.paste(error.fix);
    expect(sandbox.lines("lead")).toHaveLength(1);
  });
});

test("a tracker that lists no issues is planned by the lead", async ({ forge, sandbox, towline }) => {
  await forge.addIssue({ title: "Epic: tags", body: "Notes should have tags, and search should find them." });
  forge.settings(leadSettings(sandbox, [planOf(drafted("a"), drafted("b", needing("a")))]));
  expect((await towline.run("--issue", "1", "--dry-run")).tasks).toHaveLength(1);
  expect(sandbox.lines("lead")).toEqual([]);

  expect(statuses(await towline.run("--issue", "1", "--yes"))).toEqual({ a: "delivered", b: "delivered" });
  expect(packetOf(sandbox, 1)).toMatch(/<untrusted.*search should find them/s);
  expect((await pullOf(forge, "b")).base).toBe("towline/tracker-1/a");
  expect((await towline.run("--issues", "1", "--draft")).tasks).toMatchObject([{ id: "issue-1/issue-1" }]);
});
