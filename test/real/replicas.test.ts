import { rmSync } from "node:fs";
import { statesOf, turnsOf } from "../steering/replicas-support.ts";
import { approves, requestsChanges } from "../support/model-server.ts";
import { expect, until } from "../support/scenario.ts";
import { subscribe, test } from "./support/installed.ts";

const TASKS = [{ id: "a", checks: ["grep hello greeting.txt"] }];
const greets = (who: string) => ({ run: `echo hello ${who} > greeting.txt` });

test("Claude Code and Codex each try a task, and the one that is picked repairs it", async ({
  sandbox,
  repo,
  server,
  towline,
}) => {
  rmSync(sandbox.path("home/towline.yaml"));
  server.script({ task: "a+1" }, [greets("claude")]);
  server.script({ task: "a+2" }, [greets("codex"), { say: "I wrote a greeting." }]);
  server.script({ task: "a", attempt: 1 }, [
    ({ packet }) => ({ run: `git show ${/Replica 2: the commit (\w+)/.exec(packet)[1]}:greeting.txt` }),
    { answer: { reason: "It is shorter.", replica: 2 } },
  ]);
  server.script({ task: "a", attempt: 3 }, [requestsChanges("Greet the world.")]);
  server.script({ kind: "repair" }, [{ run: "echo world >> greeting.txt" }]);
  server.script({ task: "a", attempt: 5 }, [approves()]);
  const plan = repo.plan({ agent: undefined, replicas: ["claude", "codex"], tasks: TASKS });
  expect((await towline.json("run", plan)).error.code).toBe("consent_needed");

  await towline.run(plan, "--yes");

  const task = await towline.task("a");
  expect(turnsOf(task).join()).toBe("review by codex,work by codex,review by claude,repair by codex,review by claude");
  expect(repo.show("towline/p/a", "greeting.txt")).toBe("hello codex\nworld");
  expect((await server.requested({ task: "a", attempt: 1, step: 1 })).history).toContainEqual({
    from: "tool",
    text: expect.stringContaining("hello codex"),
  });
  expect((await server.requested({ kind: "repair" })).packet).toContain("I wrote a greeting.");
  expect(task.usage).toMatchObject({ attempts: 6, tokens: { state: "exact", ...server.served } });
});

test("a synthesis reads the replicas, and goes on without one that waits on a usage limit", async ({
  sandbox,
  repo,
  server,
  towline,
}) => {
  subscribe(sandbox);
  server.script({ task: "a+1" }, [greets("one")]);
  server.script({ task: "a+2" }, [{ fail: "limit" }]);
  server.script({ task: "a+3" }, [greets("three")]);
  const combine = (packet: string) =>
    [...packet.matchAll(/Replica \d: the commit (\w+)/g)].map(([, head]) => `${head}:greeting.txt`).join(" ");
  server.script({ kind: "synthesis" }, [({ packet }) => ({ run: `git show ${combine(packet)} > greeting.txt` })]);
  const replicas = ["claude", "codex", "claude"];
  await towline.run(repo.plan({ agent: undefined, replicas, synthesis: true, tasks: TASKS }), "--yes", "--detach");
  await until(async () => statesOf(await towline.task("a")).join() === "passed,waiting,passed", 300);

  const { findings } = (await towline.json("report")).data;
  const waiting = findings.find(({ kind }) => kind === "provider-waiting");
  expect(waiting.subject).toBe("p/a+2");
  await towline.paste(waiting.alternatives.at(-1));
  const task = await towline.reaches("a", "delivered");
  expect([turnsOf(task), statesOf(task)]).toEqual([["synthesis by claude"], ["combined", "dropped", "combined"]]);
  expect(repo.show("towline/p/a", "greeting.txt")).toBe("hello one\nhello three");
});
