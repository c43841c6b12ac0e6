import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openDatabase } from "./rows.js";
import { CLI, inScratch, median, time, towlineIn, until } from "./support.js";

const [WARM, COUNTED] = [16, 64];
const ROUNDS = 3;

/** Tasks that take no time of their own. After the first hundred, each needs the one a hundred before it. */
function writePlan(root, id, length) {
  const agents = { script: { kind: "command", command: "echo done > $TOWLINE_PLAN-$TOWLINE_TASK" } };
  const tasks = Array.from({ length }, (_, at) => ({ title: `t${at}`, needs: at < 100 ? [] : [`t${at - 100}`] }));
  const file = join(root, `${id}.json`);
  writeFileSync(file, JSON.stringify({ maxParallel: 8, agent: "script", agents, checks: ["true"], tasks }));
  return file;
}

/** A task's share of reading and storing the plan, and the time from one delivery to the next. */
function costPerTask(size) {
  return inScratch(async (scratch) => {
    const { root, options } = scratch;
    const storing = await time(process.execPath, [CLI, "run", writePlan(root, "bench", size), "--detach"], options);
    const db = openDatabase(options.env.TOWLINE_HOME);
    try {
      const times = db
        .prepare("SELECT since FROM tasks WHERE plan = 'bench' AND status = 'delivered' ORDER BY since")
        .pluck();
      await until("the deliveries", () => times.all().length > WARM + COUNTED, { patience: 600_000, every: 500 });
      const at = times.all();
      return storing / size + (at[WARM + COUNTED] - at[WARM]) / COUNTED;
    } finally {
      db.close();
      towlineIn(scratch)("plan", "stop", "bench", "--now");
    }
  });
}

export async function largePlan() {
  const [small, large] = [await costPerTask(1000), await costPerTask(10_000)];
  const detail = `${large.toFixed(0)} ms against ${small.toFixed(0)} ms`;
  return [
    { name: "a task in a plan of 10,000, against one of 1,000", value: large / small, unit: "×", target: 1.2, detail },
  ];
}

async function addHistory({ root, options }) {
  await time(process.execPath, [CLI, "run", writePlan(root, "old", 1)], options);
  await time(process.execPath, [CLI, "controller", "stop"], options);
  const db = openDatabase(options.env.TOWLINE_HOME);
  db.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
    INSERT INTO events (plan, task, kind, text, at) SELECT 'old', 'old/t0', 'note', 'It went on', i FROM n`);
  db.close();
}

export function oldEvents() {
  return inScratch(async (old) => {
    await addHistory(old);
    const run = ({ root, options }, id) => time(process.execPath, [CLI, "run", writePlan(root, id, 24)], options);
    const [empty, full] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      empty.push(await inScratch((scratch) => run(scratch, "bench")));
      full.push(await run(old, `bench-${round}`));
    }
    const detail = `${median(full).toFixed(0)} ms against ${median(empty).toFixed(0)} ms`;
    return [
      {
        name: "a run beside a million old events, against none",
        value: median(full) / median(empty),
        unit: "×",
        target: 1.1,
        detail,
      },
    ];
  });
}
