import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { never } from "../support/model-server.ts";
import { expect, isRunning, statuses, until } from "../support/scenario.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { test } from "./support/installed.ts";

const SESSIONS = { claude: ".claude/projects", codex: ".codex/sessions" };
const FIRST_HALF = { run: "echo first > half.txt" };
/** Fails unless the first half is still in the worktree. */
const SECOND_HALF = { run: "cp half.txt whole.txt" };
const checks = ["test -f whole.txt"];

describe.each(AGENT_KINDS)("%s", (agent) => {
  const planOf = (repo, ...others) => repo.plan({ agent, tasks: [{ id: "a", checks }, ...others] });

  /** Starts a plan, and waits until its agent has done half of the work and is waiting for the model. */
  async function halfway({ sandbox, repo, server, towline }) {
    server.script({ attempt: 1 }, [FIRST_HALF, never]);
    const run = towline.start("run", planOf(repo), "--yes");
    expect(await Promise.race([server.requested({ attempt: 1, step: 1 }), run.done])).toMatchObject({ step: 1 });
    const session = await until(async () => (await towline.task("a")).attempts[0].session);
    const hosts = towline.hostPids();
    const all = sandbox.processes();
    const [worker] = all.filter(({ parent }) => hosts.includes(parent));
    const writers = all.filter(({ group }) => group === worker.pid).map(({ pid }) => pid);
    return { run, session, writers, pids: { agent: worker.pid, host: worker.parent } };
  }

  for (const victim of ["agent", "host"]) {
    test(`resumes on the same work after its ${victim} is killed`, async ({ sandbox, repo, server, towline }) => {
      const { run, session, writers, pids } = await halfway({ sandbox, repo, server, towline });
      let oldWriters: number[] | undefined;
      server.script({ attempt: 2 }, [
        () => {
          oldWriters = writers.filter(isRunning);
          return SECOND_HALF;
        },
      ]);

      process.kill(pids[victim], "SIGKILL");

      expect(await run.done).toMatchObject({ code: 0 });
      expect(oldWriters).toEqual([]);
      expect(repo.git("show", "towline/p/a:whole.txt")).toBe("first");
      expect((await towline.task("a")).attempts).toMatchObject([
        { kind: "work", outcome: "interrupted", session },
        { kind: "work", outcome: "finished", session },
      ]);
      const { packet, history } = await server.requested({ attempt: 2 });
      expect(packet).toContain("The last attempt was cut short");
      expect(history.map(({ text }) => text).join()).toContain("attempt 1 (work)");
    });
  }

  test("is given a new session on the same work when its own is gone", async ({ sandbox, repo, server, towline }) => {
    const { run, session } = await halfway({ sandbox, repo, server, towline });
    server.script({ attempt: 2 }, [SECOND_HALF]);
    await towline.ok("plan", "stop", "p", "--now");
    await run.done;
    const folder = join(sandbox.env.HOME, SESSIONS[agent]);
    const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(`${session}.jsonl`));
    expect(files).toHaveLength(1);
    rmSync(join(folder, files[0]));

    await towline.ok("plan", "start", "p");

    expect(statuses(await towline.settled())).toEqual({ a: "delivered" });
    expect(repo.git("show", "towline/p/a:whole.txt")).toBe("first");
    const { attempts } = await towline.task("a");
    expect(attempts).toMatchObject([{ session }, { outcome: "finished", session: expect.any(String) }]);
    expect(attempts[1].session).not.toBe(session);
    const { packet, history } = await server.requested({ attempt: 2 });
    expect(packet).toMatch(/cut short.*## Goal\n\nDo a/s);
    expect(history.map(({ text }) => text).join()).not.toContain("attempt 1 (work)");
    expect((await towline.exec("task", "logs", "a")).stdout).toContain("a new one takes over");
  });

  test("is blocked by a provider's failure, until its fix is run", async ({ repo, server, towline }) => {
    server.script({}, [{ run: "touch $TOWLINE_TASK.txt" }]);
    server.script({ task: "a", attempt: 1 }, [FIRST_HALF, { fail: "credentials" }]);
    server.script({ task: "a", attempt: 2 }, [SECOND_HALF]);

    const beside = { id: "beside", run: "touch beside.txt" };
    const stuck = await towline.runStuck(planOf(repo, { id: "after", needs: ["a"] }, beside), "--yes");

    expect(statuses(stuck)).toEqual({ a: "blocked", after: "waiting", beside: "delivered" });
    const { reason, fix, attempts } = await towline.task("a");
    expect(reason).toMatch(/^the credentials of .* were rejected .*(401|API key)/);
    expect(attempts).toMatchObject([{ outcome: "errored", session: expect.any(String) }]);

    await towline.paste(fix);

    expect(statuses(await towline.settled())).toEqual({ a: "delivered", after: "delivered", beside: "delivered" });
    expect(repo.git("show", "towline/p/after:whole.txt")).toBe("first");
    expect((await towline.task("a")).attempts[1]).toMatchObject({ kind: "work", session: attempts[0].session });
  });
});
