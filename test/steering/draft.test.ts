import { existsSync, readFileSync } from "node:fs";
import { describe } from "vitest";
import { Context } from "../../src/operations/context.ts";
import { start } from "../../src/operations/plan/start.ts";
import { run } from "../../src/operations/run.ts";
import { findProject } from "../../src/store/projects.ts";
import { expect, kill, Repo, statuses, test, testWith, until } from "../support/scenario.ts";
import { inTerminal } from "../support/terminal.ts";
import { asks, drafted, needing, packetOf, planOf, useLead } from "./drafting.ts";
import { openOperator } from "./support.ts";

const SENTENCE = "add tags to notes";
const ID = "add-tags-to-notes";
const PLAN = planOf(drafted("a"), drafted("b", needing("a")));

describe.concurrent("a sentence", () => {
  test("becomes a plan file in the home, which is delivered once", async ({ sandbox, repo, towline }) => {
    useLead(sandbox, [PLAN], { checks: ["test -f README.md"] });
    const before = repo.fingerprint();
    const plan = await towline.run(SENTENCE, "--yes");

    expect(plan).toMatchObject({ id: ID, file: sandbox.path(`home/plans/${ID}.yaml`), done: true });
    expect(repo.files(`towline/${ID}/b`)).toEqual(["README.md", "a.txt", "b.txt"]);
    expect(repo.fingerprint()).toEqual(before);
    expect(packetOf(sandbox, 1)).toMatch(/add tags to notes.*Check, for every task: test -f README.md/s);
    expect((await towline.run(plan.file, "--dry-run")).tasks[1]).toMatchObject({
      needs: [{ task: `${ID}/a`, provenance: "inferred", evidence: "it reads a.txt" }],
      checks: ["test -f README.md", "test -f b.txt"],
    });

    await towline.run("Add  tags to notes.");
    await towline.run(plan.file);
    expect([sandbox.lines("lead").length, sandbox.lines("worked")]).toEqual([1, ["a", "b"]]);
    expect((await towline.json("run", SENTENCE, "--change", "More")).error.message).toContain(`Edit ${plan.file}`);
  });

  test("stays a draft without a terminal, to be seen, changed and started", async ({ sandbox, towline }) => {
    const check = `${sandbox.log("checked", "x".repeat(400))}; test -f a.txt`;
    useLead(sandbox, [planOf(drafted("a", { checks: [check] }), drafted("b", needing("a"))), planOf(drafted("c"))]);
    const shown = await towline.exec("run", SENTENCE);
    expect(shown.code).toBe(1);
    for (const part of [check, "a (inferred: it reads a.txt)", `plans/${ID}.yaml`, `towline run '${SENTENCE}' --yes`])
      expect(shown.stdout).toContain(part);

    const byFile = await towline.json("run", sandbox.path(`home/plans/${ID}.yaml`), "--change", "One task is enough");
    await towline.paste(`${byFile.error.fix} --draft`);
    const { error, data } = await towline.json("run", SENTENCE, "--change", "One task is enough");
    expect(data).toMatchObject({
      status: "draft",
      tasks: [{ id: `${ID}/c` }],
      draft: { tasks: [{ scope: ["c.txt"] }] },
    });
    expect(packetOf(sandbox, 2)).toMatch(/as it stands.*id: b.*asks for a change\s+One task is enough/s);
    expect(sandbox.read(`home/plans/${ID}.yaml.previous`)).toContain("id: b");
    expect([sandbox.lines("worked"), sandbox.lines("checked")]).toEqual([[], []]);

    await towline.paste(error.fix);
    expect([sandbox.lines("lead").length, sandbox.lines("worked")]).toEqual([2, ["c"]]);
  });

  test("waits for the answer to the lead's question", async ({ sandbox, towline }) => {
    useLead(sandbox, [asks("Free text, or a list?", "Free text", "A list"), planOf(drafted("a", needing("x"))), PLAN]);
    await towline.runStuck(SENTENCE, "--yes");
    const asked = await towline.runStuck(SENTENCE, "--yes");
    expect(asked).toMatchObject({ id: ID, status: "draft", tasks: [], question: { text: "Free text, or a list?" } });
    expect(sandbox.lines("lead")).toHaveLength(1);

    const { next } = await towline.ok("answer", String(asked.question.id), "2");
    await towline.with({ cwd: sandbox.root }).paste(`${next} --yes`);
    expect(packetOf(sandbox, 2)).toMatch(/the answer is:\s+A list/);
    // A command has no session, so it is told all again.
    expect(packetOf(sandbox, 3)).toMatch(/add tags.*Free text, or a list\?\s+A list.*needs "x", which is not in/s);
    expect(sandbox.lines("worked")).toEqual(["a", "b"]);
  });

  test("is drafted once, whoever is killed and however many wait", async ({ sandbox, towline }) => {
    useLead(sandbox, [planOf(), PLAN], { before: sandbox.gate("go") });
    const first = towline.start("run", SENTENCE, "--yes");
    await sandbox.logged("lead");
    first.child.kill("SIGINT");
    await first.done;
    await kill((await towline.controllerPid()) ?? "none");

    const both = [towline.start("run", SENTENCE, "--yes"), towline.start("run", SENTENCE, "--yes")];
    await until(() => both.every(({ seen }) => seen.stdout.includes("is drafting")));
    sandbox.open("go");
    expect(await Promise.all(both.map(({ done }) => done))).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect([sandbox.lines("lead").length, sandbox.lines("worked")]).toEqual([2, ["a", "b"]]);
  });

  test("gives up on a lead whose faults stay, and the fix has it try again", async ({ sandbox, towline }) => {
    const cycle = planOf(drafted("a", needing("b")), drafted("b", needing("a")));
    const reaches = { ...planOf(drafted("a", { permissions: "full" })), notify: "true" };
    useLead(sandbox, ["Here is my plan", reaches, cycle, cycle, PLAN]);
    await towline.json("run", SENTENCE, "--yes");
    const { code, error } = await towline.json("run", SENTENCE, "--yes");

    expect([code, sandbox.lines("lead").length]).toEqual([1, 4]);
    expect(error.message).toContain("need each other in a cycle");
    expect(packetOf(sandbox, 3)).toMatch(/may not have "notify".*Task "a" may not have "permissions"/s);
    expect(existsSync(sandbox.path("home/plans"))).toBe(false);
    await towline.paste(`${error.fix} --yes`);
    expect(sandbox.lines("worked")).toEqual(["a", "b"]);
  });

  test("goes on after a lead that failed, or whose seat was released", async ({ sandbox, towline }) => {
    useLead(sandbox, [PLAN], {
      before: `case $TOWLINE_ATTEMPT in 1) echo Not logged in >&2; exit 3;; 2) ${sandbox.gate("never")};; esac`,
    });
    const { error } = await towline.json("run", SENTENCE, "--draft");
    expect(error.message).toMatch(/planner, cannot go on.*exited with 3. Its last line: Not logged in/);

    const waiting = towline.spawn("/bin/sh", ["-c", error.fix]);
    await sandbox.logged("lead", 2);
    await until(() => waiting.seen.stdout.includes("is drafting"));
    await towline.ok("seat", "release", `plan@${ID}`);
    expect(await waiting.done).toMatchObject({ code: 1, stderr: expect.stringContaining("was released") });
    expect(await towline.run(SENTENCE, "--draft")).toMatchObject({ status: "draft", tasks: [{}, {}] });
  });

  test("is drafted by another lead, once the settings name one for a lead that failed", async ({
    sandbox,
    towline,
  }) => {
    useLead(sandbox, [PLAN], { before: "exit 3" });
    const { error } = await towline.json("run", SENTENCE, "--yes");
    useLead(sandbox, [PLAN]);
    await towline.paste(`${error.fix} --yes`);
    expect(sandbox.lines("worked")).toEqual(["a", "b"]);
  });

  test("goes on after its lead has spent its budget", async ({ sandbox, towline }) => {
    useLead(sandbox, [PLAN], { before: sandbox.gate("go"), leadBudget: { time: "1s" } });
    const { error } = await towline.json("run", SENTENCE, "--yes");
    expect(error.message).toContain("budget");
    sandbox.open("go");
    await towline.paste(`${error.fix} --yes`);
    expect(sandbox.lines("worked")).toEqual(["a", "b"]);
  });

  test("is not stopped or cancelled while it is drafted, and the fix ends that", async ({ sandbox, towline }) => {
    useLead(sandbox, [PLAN], { before: `[ $TOWLINE_ATTEMPT = 2 ] || ${sandbox.gate("never")}` });
    const ends = async (turn: number, ...flags: string[]) => {
      const { done } = towline.start("run", SENTENCE, ...flags);
      await sandbox.logged("lead", turn);
      const fix = `towline seat release plan@${ID}`;
      for (const verb of ["stop", "cancel"])
        expect(await towline.json("plan", verb, ID)).toMatchObject({ error: { code: "refused", fix } });
      await towline.paste(fix);
      expect(await done).toMatchObject({ code: 1 });
    };
    await ends(1);
    await towline.run(SENTENCE, "--draft");
    await ends(3, "--change", "Less");
    expect(await towline.ok("plan", "cancel", ID)).toMatchObject({ status: "cancelled" });
  });

  test("is neither drafted nor reported for the operator of another project", async ({ sandbox, towline }) => {
    useLead(sandbox, [PLAN]);
    const operator = await openOperator(sandbox, towline);
    const cwd = Repo.create(sandbox, "other").root;
    const { error } = await operator.with({ cwd }).json("run", SENTENCE);
    expect([error.code, sandbox.lines("lead")]).toEqual(["forbidden", []]);
    await towline.paste(`${error.fix} --draft`);
    expect(await operator.ok("report")).toMatchObject({ findings: [], plans: [] });
  });

  test("has a plan in each project, and another under a new id", async ({ sandbox, repo, towline }) => {
    useLead(sandbox, [PLAN]);
    const other = towline.with({ cwd: Repo.create(sandbox, "other").root });
    expect((await towline.run(SENTENCE, "--draft")).id).toBe(ID);
    expect((await other.run(SENTENCE, "--draft")).id).toBe(`${ID}-2`);

    await towline.run(repo.plan({ tasks: ["z"] }), "--draft");
    const { error } = await towline.json("run", SENTENCE, "--id", "p");
    expect(error.code).toBe("plan_id_taken");
    await towline.paste(`${error.fix} --draft`);
    expect(sandbox.lines("lead")).toEqual([`plan@${ID}`, `plan@${ID}-2`, "plan@p-2"]);
  });

  test("is approved by the user alone", async ({ sandbox, repo, towline }) => {
    useLead(sandbox, [PLAN]);
    const { file } = await towline.run(SENTENCE, "--draft");
    const surface = { note() {}, warn() {}, display: () => Promise.reject(new Error("Nothing may start")) };
    const operator = new Context(repo.root, sandbox.env, surface);
    const project = findProject(operator.store, `${repo.root}/.git`)?.id ?? 0;
    operator.identity = { role: "operator", projects: [project], seat: null, process: null };
    const refusalOf = (call: unknown) => Promise.resolve(call).catch((error) => error);

    const drafting = await refusalOf(run.run({ file: SENTENCE, yes: true } as never, operator));
    for (const input of [{ file }, { file, id: "other" }])
      expect(await refusalOf(run.run(input as never, operator))).toMatchObject({ code: "forbidden" });
    expect(await refusalOf(start.run({ plan: ID } as never, operator))).toMatchObject({ code: "forbidden" });
    operator.close();
    expect((await towline.ok("plan", "list")).plans).toMatchObject([{ id: ID, status: "draft" }]);

    // The command for the user shows the draft before it starts anything.
    const user = towline.with({ cwd: sandbox.root });
    expect(await user.spawn("/bin/sh", ["-c", drafting.fix]).done).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("test -f b.txt"),
    });
    await user.paste(`${drafting.fix} --yes`);
    expect(sandbox.lines("worked")).toEqual(["a", "b"]);
  });
});

describe.concurrent("no lead is called", () => {
  test("for a mistyped name, a dry run or an empty document", async ({ sandbox, repo, towline }) => {
    useLead(sandbox, [PLAN]);
    repo.write({ "my plan.yaml": "tasks: [a]", "empty.md": "\n", "bare.md": "---\nrepairs: 1\n---\nWords." });
    const names = ["plan.yaml", "plan", "my plna.yaml", "my plan", "Big New Release Plan.md", "notes.txt"];
    for (const args of [...names, "empty.md", "bare.md"]
      .map((name) => [name])
      .concat([
        [SENTENCE, "--dry-run"],
        [SENTENCE, "--pr"],
      ]))
      expect([args, (await towline.exec("run", ...args, "--yes")).code]).toEqual([args, 2]);
    for (const flags of [["--infer"], ["--change", "More"]])
      expect((await towline.json("run", "my plan.yaml", ...flags)).error.code).toBe("usage");
    expect(existsSync(sandbox.path("home/towline.db"))).toBe(false);
  });

  test("before the user has agreed to its agent, which approves no plan", async ({ sandbox, towline }) => {
    sandbox.program("claude", `${sandbox.log("lead")}; exit 1`);
    expect((await towline.json("run", SENTENCE)).error).toMatchObject({
      code: "consent_needed",
      fix: `towline run '${SENTENCE}' --draft --yes`,
    });
    expect(sandbox.lines("lead")).toEqual([]);
  });
});

test("a document with no tasks goes to the lead, and one with headings only on --infer", async ({
  sandbox,
  repo,
  towline,
}) => {
  useLead(sandbox, [PLAN]);
  repo.write({ "idea.md": "# Tags\n\nNotes should have tags.\n", "design.md": "## Background\n\n## Goals\n" });
  expect(await towline.run("idea.md", "--draft")).toMatchObject({ id: "idea", tasks: [{ id: "idea/a" }, {}] });
  expect(packetOf(sandbox, 1)).toMatch(/<untrusted.*Notes should have tags/s);
  expect((await towline.run("design.md", "--dry-run")).tasks[0].title).toBe("Background");
  expect(statuses(await towline.run("design.md", "--infer", "--draft"))).toEqual({ a: "ready", b: "waiting" });

  repo.write({ "idea.md": "Something else.\n" });
  expect((await towline.exec("run", "idea.md", "--yes", "--detach")).stderr).toContain("has changed since");
  expect(sandbox.lines("lead")).toEqual(["plan@idea", "plan@design"]);
});

testWith("script --version")(
  "in a terminal the user answers, asks for a change, edits and approves",
  async ({ sandbox, towline }) => {
    useLead(sandbox, [asks("Free text, or a list?", "Free text", "A list"), PLAN, planOf(drafted("c"))]);
    const edits = `if grep -q tsaks "$1"; then sed -i 's/tsaks/tasks/; s/test -f c.txt/test -s c.txt/' "$1"; else sed -i s/^tasks/tsaks/ "$1"; fi`;
    const user = towline.with({ env: { EDITOR: sandbox.program("editor", edits), NO_COLOR: "1" } });
    const terminal = inTerminal(user, `towline run '${SENTENCE}'`);
    let read = 0;
    const at = async (prompt: RegExp, keys: string) => {
      await until(() => prompt.test(terminal.seen.stdout.slice(read)));
      read = terminal.seen.stdout.length;
      terminal.child.stdin.write(keys);
    };
    const DOWN = "\x1b[B";

    await at(/Free text, or a list.*Something else/s, `${DOWN}\r`);
    await at(/test -f b.txt.*Keep it as a draft/s, `${DOWN}${DOWN}\r`);
    await at(/What should change/, "One task\r");
    await at(/test -f c.txt.*Keep it as a draft/s, `${DOWN}\r`);
    await at(/"tsaks" is not a key.*Keep it as a draft/s, "\r");
    await at(/test -s c.txt.*Keep it as a draft/s, "\r");

    expect(await terminal.done).toMatchObject({ code: 0, stdout: expect.stringContaining(`${ID} is done`) });
    expect(packetOf(sandbox, 3)).toMatch(/A list.*One task/s);
    expect(readFileSync(sandbox.path(`home/plans/${ID}.yaml`), "utf8")).toContain("test -s c.txt");
    expect(sandbox.lines("worked")).toEqual(["c"]);
  },
);
