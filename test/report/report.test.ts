import { existsSync } from "node:fs";
import { describe } from "vitest";
import { call, faultyAgent, HOLD } from "../support/acp-agent.ts";
import { expect, Repo, test, until, WRITES_OWN_FILE } from "../support/scenario.ts";
import { findings, found } from "./case.ts";

const FAILS_ONCE = {
  repairs: 0,
  checks: ["grep -qv 1 $TOWLINE_TASK.txt"],
  run: 'echo "$TOWLINE_ATTEMPT" > "$TOWLINE_TASK.txt"',
};

describe("the report", () => {
  test("of no home creates nothing, and bad input is named", async ({ sandbox, towline }) => {
    expect(await towline.exec("report")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("No plan is under way"),
    });
    expect(await towline.json("report", "--since", "yesterday")).toMatchObject({
      code: 2,
      error: { fix: "towline report" },
    });
    expect(await towline.json("report", "--plan", "nope")).toMatchObject({ code: 2, error: { code: "not_found" } });
    expect(await towline.json("report", "--project", "nope")).toMatchObject({ code: 2, error: { code: "not_found" } });
    expect(existsSync(sandbox.path("home"))).toBe(false);
  });

  test("is a digest by project and plan, which changes nothing and starts no controller", async ({
    sandbox,
    repo,
    towline,
  }) => {
    const other = Repo.create(sandbox, "other");
    const many = Array.from({ length: 12 }, (_, index) => `t${index}`);
    await towline.runStuck(
      repo.plan({ run: "printf '\\033[2Jboom'; exit 1", repairs: 0, maxParallel: 4, tasks: many }),
    );
    await towline.with({ cwd: other.root }).run(other.plan({ tasks: ["a"] }, "q"));
    await until(async () => !(await towline.controllerPid()));
    const stored = sandbox.read("home/towline.db");

    const { code, stdout } = await towline.exec("report");

    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^project \/ p: 12 blocked\n {2}Launches\n {2}! t0 \(\w+, script on local\)\n.*boom\.\n +Fix: towline task retry p\/t0\n/,
    );
    expect(stdout).toMatch(
      /… and 2 more, 2 actionable: towline report --full --plan p\n\nother \/ q: 1 delivered\n {2}Ready for review/,
    );
    expect(stdout).toContain("12 of 13 findings are actionable.");
    expect(stdout).not.toContain("\x1b");
    expect(await findings(towline, "--plan", "p")).toHaveLength(12);
    expect(await findings(towline, "--project", "other")).toMatchObject([{ subject: "q/a" }]);
    expect((await towline.ok("report")).fingerprint).toBe((await towline.ok("report", "--full")).fingerprint);
    expect([await towline.controllerPid(), sandbox.read("home/towline.db") === stored]).toEqual([null, true]);
  });

  test("since a fingerprint has only what has changed, and names a vanished section once", async ({
    repo,
    towline,
  }) => {
    await towline.runStuck(repo.plan({ ...FAILS_ONCE, tasks: ["a", "b", { id: "c", run: WRITES_OWN_FILE }] }));
    const since = async ({ fingerprint }) => ({
      ...(await towline.ok("report", "--since", fingerprint)),
      text: (await towline.exec("report", "--since", fingerprint)).stdout,
    });
    const first = await towline.ok("report");
    expect(await since(first)).toMatchObject({ fingerprint: first.fingerprint, findings: [], text: "" });

    await towline.ok("task", "cancel", "a");
    const second = await since(first);
    expect(second).toMatchObject({
      findings: [{ subject: "p/b" }],
      since: { changed: ["needs-you"], unchanged: ["review"] },
    });
    expect(second.text).toContain("Unchanged: 1 section.");
    expect(second.text).not.toContain("Ready for review");

    await towline.ok("task", "cancel", "b");
    await towline.settled();
    const third = await since(second);
    expect(third.text).toContain("Cleared: Needs you.");
    expect((await since(third)).text).toBe("");
  });

  test("is watched through a threshold and a fix", async ({ sandbox, repo, towline }) => {
    const watch = towline.start("report", "--watch");
    await until(() => watch.seen.stdout.includes("No plan is under way"));
    const next = towline.ok("report", "--watch", "--since", "none");
    await towline.run(
      repo.plan({ ...faultyAgent(sandbox, [call("1", "completed"), ...HOLD]), thresholds: { idle: "2s" } }),
      "--detach",
      "--yes",
    );

    const [{ fix }] = (await next).findings;
    await until(() => watch.seen.stdout.includes(fix));
    sandbox.open("mended");
    await towline.paste(fix);
    await until(() => watch.seen.stdout.includes("Ready for review"));
    watch.child.kill("SIGINT");

    const { code, stdout } = await watch.done;
    expect(code).toBe(0);
    expect([stdout.match(/ {2}Idle\n/g).length, stdout.match(/Cleared: Idle/g).length]).toEqual([1, 1]);
  });

  test("of a project has its tasks in another project's plan", async ({ sandbox, repo, towline }) => {
    const other = Repo.create(sandbox, "other");
    await towline.runStuck(repo.plan({ ...FAILS_ONCE, tasks: ["a", { id: "b", project: other.root }] }));
    expect(await findings(towline, "--project", "other")).toMatchObject([{ subject: "p/b", project: "other" }]);
  });

  test("sends no mail on to a task that was merged by hand", async ({ repo, towline }) => {
    await towline.run(repo.plan({ tasks: ["a"] }), "--draft");
    await towline.ok("send", "p/a", "Hello", "--id", "m1");
    await towline.run(repo.plan({ tasks: ["a"] }, "q"));
    await towline.ok("controller", "stop");
    repo.landByHand("squash", "towline/q/a");
    expect((await towline.json("message", "cancel", "m1", "--to", "q/a")).error.message).toContain("has landed");
    expect((await towline.ok("message", "show", "m1")).state).toBe("queued");
  });

  test("takes its thresholds from every layer, and names a wrong one", async ({ sandbox, repo, towline }) => {
    const { error } = await towline.json("run", repo.plan({ thresholds: { idel: "1m", repeats: 1 }, tasks: ["a"] }));
    expect(error.message).toMatch(/Did you mean "idle".*"repeats" must be a whole number of 2 or more/s);
    sandbox.write("home/towline.yaml", "thresholds: { idle: 1s, openCall: 1h }");
    await towline.run(
      repo.plan({ run: sandbox.gate("never"), thresholds: { openCall: "1s" }, tasks: ["a"] }),
      "--detach",
    );
    await found(towline, "idle");
  });
});

describe("an alarm", () => {
  test("for an idle worker repeats until its clear", async ({ sandbox, repo, towline }) => {
    const notify = `cat >> ${sandbox.path("signals/told")}`;
    const agent = faultyAgent(sandbox, [call("1", "completed"), ...HOLD]);
    await towline.run(repo.plan({ ...agent, notify, thresholds: { idle: "2s", alarm: "2s" } }), "--detach", "--yes");
    const told = () => sandbox.lines("told").map((line) => JSON.parse(line));
    await sandbox.logged("told", 2);
    const alarm = { event: "alarm", finding: "idle", plan: "p", task: "p/a" };
    expect(told().slice(0, 2)).toMatchObject([
      { ...alarm, count: 1 },
      { ...alarm, count: 2 },
    ]);
    expect(Date.parse(told()[1].at) - Date.parse(told()[0].at)).toBeGreaterThanOrEqual(1990);

    sandbox.open("mended");
    await towline.paste(told()[0].fix);
    await until(async () => !(await towline.controllerPid()), 250);

    const rest = told().filter(({ event }) => event !== "alarm");
    expect(rest.map(({ event }) => event).sort()).toEqual(["clear", "plan-ended"]);
    expect(new Set(told().map(({ id }) => id)).size).toBe(told().length);
  });

  test("is not repeated by the next controller", async ({ sandbox, repo, towline }) => {
    const notify = `cat >> ${sandbox.path("signals/told")}`;
    await towline.run(
      repo.plan({ ...faultyAgent(sandbox, [call("1", "completed"), ...HOLD]), notify, thresholds: { idle: "2s" } }),
      "--detach",
      "--yes",
    );
    await sandbox.logged("told");
    await towline.ok("controller", "stop");
    await towline.ok("controller", "start");
    await towline.ok("plan", "cancel");
    await until(async () => !(await towline.controllerPid()), 250);
    expect(
      sandbox
        .lines("told")
        .map((line) => JSON.parse(line).event)
        .filter((event) => event !== "plan-ended"),
    ).toEqual(["alarm", "clear"]);
  });
});
