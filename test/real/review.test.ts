import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { approves, requestsChanges } from "../support/model-server.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { expect } from "../support/scenario.ts";
import { AGENT_KINDS, PINNED_BIN } from "./support/agents.ts";
import { heldBack, test } from "./support/installed.ts";

const WORKS = { run: "echo hello > greeting.txt" };
const ACCEPTANCE = ["It says hello", "It names the world"];
const REQUEST = "Name the world in the greeting.";

const turnsOf = ({ attempts }) => attempts.map(({ kind, agent }) => `${kind} by ${agent}`);

/** Leaves a PATH with the system's programs and one agent. */
function installOnly(sandbox: Sandbox, agent: string) {
  const taken = new Set([...AGENT_KINDS, ...readdirSync(sandbox.path("bin"))]);
  for (const folder of ["/usr/bin", "/bin"]) {
    for (const name of readdirSync(folder).filter((each) => !taken.has(each))) {
      symlinkSync(join(folder, name), sandbox.path("bin", name));
      taken.add(name);
    }
  }
  symlinkSync(join(PINNED_BIN, agent), sandbox.path("bin", agent));
  sandbox.env.PATH = sandbox.path("bin");
}

// No setting is left that says anything about reviews.
test.beforeEach(({ sandbox, server: _ }) => rmSync(sandbox.path("home/towline.yaml")));

describe.each([
  { agent: "claude", reviewer: "codex" },
  { agent: "codex", reviewer: "claude" },
])("$agent works and $reviewer reviews", ({ agent, reviewer }) => {
  const [work, review, repair] = [`work by ${agent}`, `review by ${reviewer}`, `repair by ${agent}`];

  test("with one round of requested changes", async ({ repo, server, towline }) => {
    const reads = { run: "git show HEAD:greeting.txt" };
    server.script({ kind: "work" }, [WORKS, { say: "I wrote a greeting." }]);
    server.script({ attempt: 2 }, [
      reads,
      requestsChanges(REQUEST, { criteria: 2, unmet: [2], path: "greeting.txt", line: 1 }),
    ]);
    server.script({ kind: "repair" }, [{ run: "echo hello, world > greeting.txt" }]);
    server.script({ attempt: 4 }, [reads, approves(2)]);
    const tasks = [{ id: "a", acceptance: ACCEPTANCE, checks: ["grep hello greeting.txt"] }];

    await towline.run(repo.plan({ agent, tasks }), "--yes");

    const task = await towline.task("a");
    expect(turnsOf(task)).toEqual([work, review, repair, review]);
    expect(task.evidence).toMatchObject({
      verdict: "verified",
      head: repo.git("rev-parse", "towline/p/a"),
      review: { by: reviewer, approved: true },
    });
    expect(repo.git("show", "towline/p/a:greeting.txt")).toBe("hello, world");

    // The repair goes on in the worker's session. Each review has one of its own.
    const sessions = task.attempts.map(({ session }) => session);
    expect(sessions.map((session) => sessions.indexOf(session))).toEqual([0, 1, 0, 3]);
    const told = await server.requested({ kind: "repair" });
    expect(told.history).toContainEqual({ from: "assistant", text: "I wrote a greeting." });
    expect(told.packet).toContain(REQUEST);
    const again = await server.requested({ attempt: 4, step: 1 });
    expect(again.packet).toMatch(new RegExp(`An earlier review asked for changes.*${REQUEST}`, "s"));
    expect(again.history).toContainEqual({ from: "tool", text: expect.stringContaining("hello, world") });
    expect(JSON.stringify(again.history)).not.toContain("I wrote a greeting.");

    const { stdout } = await towline.exec("task", "show", "a");
    expect(stdout).toMatch(/^ +met +It says hello\n +Seen\.\n +met +It names the world$/m);
    expect(stdout).toContain(`${reviewer} approves`);
    const { total, by } = await towline.ok("usage");
    expect(total).toMatchObject({ attempts: 4, tokens: { state: "exact", ...server.served } });
    expect(by.kind.groups).toContainEqual(expect.objectContaining({ name: "review", attempts: 2 }));
  });

  test("again, after a provider's failure and after an answer in prose", async ({ repo, server, towline }) => {
    const verdict = heldBack(approves());
    server.script({ kind: "work" }, [WORKS]);
    server.script({ attempt: 2 }, [{ fail: "server" }]);
    server.script({ attempt: 3 }, [{ say: "Looks good to me. I approve." }]);
    server.script({ attempt: 4 }, [verdict.step]);

    // With no repair to spare, a failure that used one would block.
    await towline.run(repo.plan({ agent, repairs: 0, tasks: ["a"] }), "--yes", "--detach");

    expect((await server.requested({ attempt: 4 })).packet).toContain("The last try at this review did not count");
    expect(await towline.task("a")).toMatchObject({ status: "verifying", verdict: null, evidence: { review: null } });
    expect(repo.branches()).toEqual([]);
    verdict.release();
    expect((await towline.settled()).done).toBe(true);
    expect(turnsOf(await towline.task("a"))).toEqual([work, review, review, review]);
  });

  test("once its rejected credentials are mended, and the work is not paid for again", async ({
    repo,
    server,
    towline,
  }) => {
    server.script({ kind: "work" }, [WORKS]);
    server.script({ kind: "review" }, [{ fail: "credentials" }]);

    const plan = await towline.runStuck(repo.plan({ agent, tasks: ["a"] }), "--yes");

    expect(plan.tasks).toMatchObject([{ status: "blocked", reason: expect.stringContaining("were rejected") }]);
    expect(plan.tasks[0].reason.toLowerCase()).toContain(reviewer);
    expect(repo.branches()).toEqual([]);
    server.script({ kind: "review" }, [approves()]);
    await towline.paste(plan.fix);
    expect((await towline.settled()).done).toBe(true);
    expect(turnsOf(await towline.task("a"))).toEqual([work, review, review]);
  });
});

test.for(AGENT_KINDS)(
  "%s reviews its own work in another session when no other agent is installed",
  async (agent, { sandbox, repo, server, towline }) => {
    installOnly(sandbox, agent);
    server.script({ kind: "work" }, [WORKS]);
    server.script({ kind: "review" }, [approves()]);

    await towline.run(repo.plan({ agent, tasks: ["a"] }), "--yes");

    const task = await towline.task("a");
    expect(turnsOf(task)).toEqual([`work by ${agent}`, `review by ${agent}`]);
    expect(task.attempts[1].session).not.toBe(task.attempts[0].session);
    expect((await server.requested({ kind: "review" })).history.filter(({ from }) => from !== "user")).toEqual([]);
  },
);
