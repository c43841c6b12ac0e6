import { describe } from "vitest";
import { connectMcp } from "../support/mcp.ts";
import { expect, statuses, test, WRITES_OWN_FILE } from "../support/scenario.ts";
import { drafted, planOf, useLead } from "./drafting.ts";
import { withLead } from "./support.ts";

const SETTINGS = { agents: { script: { kind: "command", command: WRITES_OWN_FILE } }, checks: ["true"] };
const forbidden = (text: string) => ({ error: { code: "forbidden", message: expect.stringContaining(text) } });
const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

describe("an agent starts no unapproved command", () => {
  test("by adding a task with a draft's", async ({ sandbox, repo, towline }) => {
    repo.commit({ "towline.yaml": JSON.stringify(SETTINGS) });
    const mcp = await connectMcp(towline);
    const fresh = sandbox.log("ran");
    await mcp.ok("run", { file: repo.plan({ tasks: [{ id: "a", checks: [fresh] }] }), draft: true });
    await mcp.ok("task_add", { title: "known", check: ["true"] });
    expect(await mcp.call("task_add", { title: "b", smoke: fresh })).toMatchObject(forbidden(fresh));
    const refused = await mcp.call("task_add", { title: "b", check: [fresh] });
    expect(refused).toMatchObject(forbidden(fresh));

    await towline.paste(refused.error.fix);
    expect(await mcp.call("run", { file: repo.plan({ tasks: ["a"] }) })).toMatchObject(forbidden(fresh));
    expect(sandbox.lines("ran")).toEqual([]);
  });

  test("by a cancelled task that a draft's file has lost", async ({ sandbox, repo, towline }) => {
    repo.commit({ "towline.yaml": JSON.stringify(SETTINGS) });
    const mcp = await connectMcp(towline);
    const fresh = sandbox.log("ran");
    await mcp.ok("run", { file: repo.plan({ tasks: ["a", { id: "b", checks: [fresh] }] }), draft: true });
    await mcp.ok("task_cancel", { task: "b" });
    expect(await mcp.call("run", { file: repo.plan({ tasks: ["a"] }) })).toMatchObject(forbidden(fresh));
  });

  test("nor does a lead take in an edit", async ({ sandbox, repo, towline }) => {
    const plan = { run: sandbox.gate("never"), tasks: ["a", { id: "b", needs: ["a"], scope: ["b.txt"] }] };
    const lead = await withLead(sandbox, repo, towline, plan);
    sandbox.write("p.yaml", sandbox.read("p.yaml").replace("b.txt", "src"));
    const refused = await lead.json("task", "retry", "p/b", "--edit");
    expect(refused).toMatchObject(forbidden("--edit"));
    expect((await towline.task("b")).contract.scope).toEqual(["b.txt"]);
    await towline.paste(refused.error.fix);
    expect((await towline.task("b")).contract.scope).toEqual(["src"]);
  });
});

test("a dry run and the review of a draft show what was added", async ({ sandbox, towline }) => {
  useLead(sandbox, [planOf(drafted("a"))]);
  const { file } = await towline.run("add tags", "--draft");
  await towline.ok("task", "add", "b", "--needs", "a", "--check", "test -s b.txt");
  const added = [{ id: "add-tags/a" }, { id: "add-tags/b", checks: ["test -s b.txt"] }];
  expect((await towline.run(file, "--dry-run")).tasks).toMatchObject(added);
  expect((await towline.run("add tags", "--draft")).draft.tasks).toMatchObject(added);
});

describe("a changed plan", () => {
  test("loses the unstarted parts of a task that it has lost", async ({ repo, towline }) => {
    await towline.run(repo.plan({ tasks: ["a", "big"] }), "--draft");
    await towline.ok("task", "add", "part", "--split", "big");
    await towline.ok("task", "add", "bit", "--split", "part");
    expect(idsOf((await towline.run(repo.plan({ tasks: ["a"] }), "--draft")).tasks)).toEqual(["p/a"]);
    expect(idsOf((await towline.run(repo.plan({ tasks: ["a", "big"] }), "--draft")).tasks)).toEqual(["p/a", "p/big"]);
    await towline.ok("task", "add", "part", "--split", "big");
  });

  test("is refused while an added task needs one that it has lost", async ({ repo, towline }) => {
    await towline.run(repo.plan({ tasks: ["a", "b"] }), "--draft");
    await towline.ok("task", "add", "c", "--needs", "b");
    const file = repo.plan({ tasks: ["a"] });
    const message = expect.stringContaining("p/c was added with `task add`, and needs b");
    expect((await towline.run(file, "--dry-run")).warnings).toEqual([message]);
    expect(await towline.json("task", "retry", "a", "--edit")).toMatchObject({ error: { message } });
    const { error } = await towline.json("run", file);
    expect(error).toMatchObject({ code: "bad_plan", message });
    await towline.paste(error.fix);
    expect(statuses(await towline.run(file))).toEqual({ a: "delivered", c: "cancelled" });
  });
});

describe("a split task", () => {
  for (const layout of ["join", "chain"])
    test(`goes on without a part that is cancelled, under ${layout}`, async ({ repo, towline }) => {
      const file = repo.plan({ layout, tasks: ["a", { id: "big", needs: ["a"] }] });
      await towline.run(file, "--draft");
      for (const part of ["one", "two"]) await towline.ok("task", "add", part, "--split", "big");
      const preview = await towline.ok("task", "cancel", "one", "--dry-run");
      expect(preview.message).toMatch(/big would no longer need it.*\nNo task waits for it/);
      expect(await towline.ok("task", "cancel", "one", "--dry-run"), "it changed nothing").toMatchObject({
        message: preview.message,
        status: "waiting",
      });
      expect((await towline.ok("task", "cancel", "one")).message).toMatch(/big no longer needs it.*\nNo task waits/);
      await towline.ok("plan", "start");
      const after = { a: "delivered", big: "delivered", one: "cancelled", two: "delivered" };
      expect(statuses(await towline.settled())).toEqual(after);
      expect(statuses(await towline.run(file))).toEqual(after);

      await towline.ok("task", "retry", "one");
      expect(statuses(await towline.run(file))).toEqual({ ...after, one: "delivered" });
    });

  test("is not one that is held", async ({ repo, towline }) => {
    await towline.run(repo.plan({ tasks: ["big"] }), "--draft");
    await towline.ok("task", "hold", "big");
    const { error } = await towline.json("task", "add", "part", "--split", "big");
    expect(error.message).toContain("is held");
    await towline.paste(error.fix);
    await towline.ok("task", "add", "part", "--split", "big");
  });
});
