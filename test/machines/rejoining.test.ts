import { renameSync } from "node:fs";
import { acpAgent, call } from "../support/acp-agent.ts";
import { test } from "../support/nats.ts";
import { expect, kill, until } from "../support/scenario.ts";

test("a name that joins from another home gets new worktrees, and the old are saved when their home is back", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  const old = await cluster.join("one", { lease: "8s" });
  const tasks = [
    "a",
    {
      id: "b",
      needs: ["a"],
      run: `touch "in-\${PLACE:-old}"; ${sandbox.log("starts")}; [ -n "$PLACE" ] || ${sandbox.gate("never")}`,
    },
  ];
  await towline.ok("run", repo.plan({ tasks, checks: ["true"] }), "--detach");
  await sandbox.logged("starts", 1);
  await kill(old.child.pid);
  await towline.reaches("b", "blocked");

  const other = await cluster.join("one", { lease: "8s", env: { TOWLINE_HOME: sandbox.path("other"), PLACE: "new" } });
  const { saves } = await towline.reaches("b", "delivered");
  expect(repo.files("towline/p/b")).toEqual(["README.md", "a.txt", "in-new"]);
  expect(saves).toEqual([]);
  expect((await towline.settled()).done).toBe(true);

  await towline.ok("controller", "start");
  await kill(other.child.pid);
  await until(async () => (await towline.ok("machine", "list", "--joined")).machines[0].state === "lost", 1000);
  await cluster.join("one");
  await towline.ok("plan", "start", "p");
  const [{ ref }] = await until(
    async () => (await towline.task("b")).saves.length > 0 && (await towline.task("b")).saves,
    500,
  );
  expect(repo.files(ref)).toContain("in-old");
});

test.for(["a retry", "a restart of `machine join`"])(
  "a task whose agent has been installed on a machine goes on after %s",
  async (way, { sandbox, repo, towline, cluster }) => {
    const one = await cluster.join("one", { lease: "60s" });
    const agent = acpAgent(sandbox, [call("w", "completed"), { result: { stopReason: "end_turn" } }]);
    const program = sandbox.path("bin/scripted");
    renameSync(program, `${program}.later`);
    const { tasks } = await towline.runStuck(repo.plan(agent), "--yes");
    expect(tasks[0].reason).toContain("one does not have mine");
    const refusedAt = Date.now();
    renameSync(`${program}.later`, program);
    if (way === "a retry") {
      await until(() => Date.now() - refusedAt > 3000);
      await towline.paste(tasks[0].fix);
    } else {
      await kill(one.child.pid);
      await cluster.join("one", { lease: "60s" });
    }
    await until(async () => (await towline.task("a")).attempts.length > 0, 500);
  },
);
