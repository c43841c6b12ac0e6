import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { copier, openDatabase } from "./rows.js";
import { CLI, inScratch, median, time } from "./support.js";

const [PLANS, TASKS, PAIRS] = [4, 50, 31];
const AGENT = fileURLToPath(new URL("listening-agent.js", import.meta.url));
const QUIET = 20 * 60_000;

/** Copies the store while one real worker is in the middle of its turn, with a message queued. */
async function snapshot({ root, options }, home) {
  const [file, arrivals] = [join(root, "seed.json"), join(root, "arrivals")];
  const towline = (...args) => execFileSync(process.execPath, [CLI, ...args], options);
  const plan = {
    agent: "claude",
    agents: { claude: { command: AGENT } },
    permissions: "full",
    env: { ARRIVALS: arrivals },
  };
  writeFileSync(file, JSON.stringify({ ...plan, tasks: [{ id: "a", goal: "Notes can have tags. ".repeat(50) }] }));
  towline("run", file, "--yes", "--detach");
  try {
    while (!existsSync(arrivals) || !readFileSync(arrivals, "utf8")) await sleep(20);
    towline("send", "a", "Match tags in any letter case");
    await sleep(500);
    mkdirSync(join(home, "sockets"), { recursive: true });
    const db = openDatabase(options.env.TOWLINE_HOME);
    await db.backup(join(home, "towline.db"));
    db.close();
  } finally {
    towline("plan", "stop", "--now");
  }
}

/** Every copy is idle, has mail and holds up another task, so that each gives rows. */
function multiply(home) {
  const db = openDatabase(home);
  const tables = ["plans", "bases", "tasks", "attempts", "worktrees", "launches", "messages"];
  const [plan, base, task, attempt, worktree, launch, message] = tables.map((table) => copier(db, table));
  const progress = JSON.parse(db.prepare("SELECT progress FROM launches").pluck().get());
  const pulse = { ...progress.pulse, since: Date.now() - QUIET };
  const edge = db.prepare("INSERT INTO edges VALUES (?, ?, 'need', 'declared', '', 1)");
  db.transaction(() => {
    db.exec("UPDATE plans SET status = 'draft'; UPDATE launches SET open = 0");
    for (let number = 0; number < PLANS; number++) {
      const name = `plan-${number}`;
      plan({ id: name, name, maxParallel: TASKS });
      const place = { plan: name, base: base({ id: null, plan: name }) };
      for (let position = 0; position < TASKS; position++) {
        const [id, next] = [`${name}/t${position}`, `${name}/u${position}`];
        task({ ...place, id, shortId: `t${position}`, position });
        task({ ...place, id: next, shortId: `u${position}`, position, status: "waiting", attempts: 0, parent: null });
        edge.run(next, id);
        const own = { attempt: attempt({ id: null, task: id }), worktree: worktree({ ...place, id: null, task: id }) };
        launch({ ...own, id, plan: name, task: id, progress: JSON.stringify({ ...progress, session: id, pulse }) });
        message({ number: null, id, plan: name, task: id });
      }
    }
  })();
  db.close();
}

export function report() {
  return inScratch(async (scratch) => {
    const home = join(scratch.root, "copy");
    await snapshot(scratch, home);
    multiply(home);
    const options = { ...scratch.options, env: { ...scratch.options.env, TOWLINE_HOME: home } };
    // The report only asks whether a controller answers. A real one would find that the copies have no hosts.
    const doorbell = createServer((socket) =>
      socket.on("error", () => {}).on("data", () => socket.write(`${JSON.stringify({ type: "ack", pid: 1 })}\n`)),
    );
    await once(doorbell.listen(join(home, "sockets", "controller")), "listening");
    try {
      const { data } = JSON.parse(
        (await promisify(execFile)(process.execPath, [CLI, "report", "--json"], options)).stdout,
      );
      if (data.total !== 2 * PLANS * TASKS)
        throw new Error(`The report has ${data.total} findings, so it measures something else`);
      const results = [];
      for (const flags of [[], ["--full"], ["--full", "--json"]]) {
        const [bare, own] = [[], []];
        for (let pair = 0; pair < PAIRS; pair++) {
          bare.push(await time(process.execPath, ["-e", "0"], options));
          own.push(await time(process.execPath, [CLI, "report", ...flags], options));
        }
        const detail = `${median(own).toFixed(1)} ms against ${median(bare).toFixed(1)} ms`;
        results.push({
          name: `200 live tasks: ${["report", ...flags].join(" ")}`,
          value: median(own) / median(bare),
          unit: "×",
          target: 5,
          detail,
        });
      }
      return results;
    } finally {
      doorbell.close();
    }
  });
}
