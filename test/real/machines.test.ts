import { describe, expect } from "vitest";
import { approves } from "../support/model-server.ts";
import { Cluster, NatsServer } from "../support/nats.ts";
import { until } from "../support/scenario.ts";
import { heldBack, test } from "./support/installed.ts";

describe.each(["claude", "codex"])("%s", (agent) => {
  test("works, is steered, asks and is reviewed on a joined machine, with that machine's login", async ({
    sandbox,
    repo,
    server,
    towline,
  }) => {
    const cluster = new Cluster(sandbox, towline, await new NatsServer(sandbox).start());
    try {
      // The machine has the agents' home and keys. The user has neither, and no agent on PATH.
      const { HOME, PATH } = sandbox.env;
      const far = await cluster.join("far", { lease: "60s", flags: ["--yes"], env: { HOME } });
      const login = Object.keys(sandbox.env).filter((name) => /^(ANTHROPIC|OPENAI|CODEX|CLAUDE)/.test(name));
      const user = towline.with({
        env: { ...Object.fromEntries(login.map((name) => [name, ""])), PATH: `${PATH.split(":")[0]}:/usr/bin:/bin` },
      });
      expect(far.seen.stdout).toMatch(new RegExp(`${agent} \\d+\\.`));

      const held = heldBack({ run: "echo $MACHINE > where" });
      server.script({ attempt: 1 }, [
        held.step,
        { mcp: "ask", input: { question: "Which colour?", choices: ["red"] } },
      ]);
      server.script({ kind: "review" }, [approves()]);
      const stuck = user.runStuck(repo.plan({ agent, reviewer: agent, tasks: ["a"] }), "--yes");
      await server.requested({ attempt: 1 });
      const { id } = await user.ok("send", "a", "Mind the gap", "--steer");
      await until(async () => sandbox.journals().includes(`"message":"${id}"`));
      held.release();
      expect((await stuck).tasks[0].reason).toContain("Which colour?");
      expect(await user.ok("message", "show", id)).toMatchObject({ state: "delivered", via: "steer" });

      await user.ok("answer", "a", "red");
      const { attempts, usage, evidence } = await user.reaches("a", "delivered");
      expect(attempts.map(({ kind }) => kind)).toEqual(["work", "work", "review"]);
      expect(attempts[1].session).toBe(attempts[0].session);
      expect(evidence.review.approved).toBe(true);
      expect(usage.tokens).toMatchObject({ state: "exact", ...server.served });
      expect(repo.show("towline/p/a", "where")).toBe("far");
    } finally {
      cluster.close();
    }
  });
});
