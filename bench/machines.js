import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inCluster } from "./cluster.js";
import { openDatabase } from "./rows.js";
import { CLI, time } from "./support.js";

/** The machines share this one's cores, so a task waits long enough for that to outweigh making its worktree. */
const [TASKS, SLOTS, SECONDS] = [8, 1, 17];

const PLAN = {
  maxParallel: TASKS,
  agent: "wait",
  agents: { wait: { kind: "command", command: `sleep ${SECONDS} && echo done > "$TOWLINE_TASK"` } },
  tasks: Array.from({ length: TASKS }, (_, index) => ({ id: `t${index}`, title: `Task ${index}` })),
};

function checkDelivery(options, count) {
  const db = openDatabase(options.env.TOWLINE_HOME);
  const delivered = db.prepare("SELECT shortId, branch FROM tasks WHERE status = 'delivered'").all();
  const used = db.prepare("SELECT DISTINCT machine FROM launches WHERE purpose = 'attempt'").pluck().all();
  db.close();
  if (delivered.length !== TASKS) throw new Error(`${delivered.length} of ${TASKS} tasks were delivered`);
  for (const { shortId, branch } of delivered) execFileSync("git", ["cat-file", "-e", `${branch}:${shortId}`], options);
  if (used.length !== count || used.includes("local"))
    throw new Error(`${count} machines had joined, and the work ran on ${used.join(", ")}`);
}

function timeOn(count) {
  return inCluster(async ({ root, options, towline, joinMachine }) => {
    for (let number = 1; number <= count; number++) await joinMachine(`m${number}`, SLOTS);
    writeFileSync(join(root, "bench.json"), JSON.stringify(PLAN));
    const duration = await time(process.execPath, [CLI, "run", join(root, "bench.json")], options).catch(
      async (error) => {
        // Its hosts would otherwise go on until their leases lapse.
        await towline("plan", "stop", "--now").catch(() => {});
        throw error;
      },
    );
    checkDelivery(options, count);
    return duration / 1000;
  });
}

export async function machines() {
  const [one, four] = [await timeOn(1), await timeOn(4)];
  return [
    {
      name: `${TASKS} tasks of ${SECONDS} s, speed-up from one machine to four`,
      value: one / four,
      unit: "×",
      target: 3.5,
      atLeast: true,
      detail: `${one.toFixed(1)} s against ${four.toFixed(1)} s, at --slots ${SLOTS}`,
    },
  ];
}
