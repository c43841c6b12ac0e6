import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inCluster } from "./cluster.js";
import { usageOf } from "./process-usage.js";
import { openDatabase } from "./rows.js";
import { loadBundled, until } from "./support.js";
import { sendTraffic } from "./traffic.js";

const [MACHINES, SESSIONS] = [50, 500];
/** In journal events a second: each session makes a tool call of four events every 5 s. */
const USUAL = (SESSIONS * 4) / 5;
const SECONDS = { quiet: 15, usual: 20, step: 5 };
/** The controller has fallen behind once half of the events take this many milliseconds to reach the store. */
const BEHIND = 250;
const RAISE = 1.3;

const PLAN = {
  maxParallel: SESSIONS,
  agent: "claude",
  // No machine runs it, and this keeps an installed agent from being looked for.
  agents: { claude: { command: "false" } },
  permissions: "full",
  // It is never reached, and must be watched all the same.
  budget: { tokens: 1e12 },
  tasks: Array.from({ length: SESSIONS }, (_, index) => ({ id: `t${index}`, title: `Task ${index}` })),
};

/** Tasks that are on their first attempt, in mid-turn on a live joined machine. */
const WORKING = `SELECT count(*) FROM tasks JOIN launches ON task = tasks.id JOIN machines ON machines.id = machine
  WHERE status = 'working' AND attempts = 1 AND open AND state = 'live'
    AND progress ->> '$.packetReceived' AND progress ->> '$.ended' IS NULL`;

/** Every call that was sent has been counted once, and no session has been given up meanwhile. */
function checkStore(db, sessions) {
  const one = (sql) => db.prepare(sql).pluck().get();
  const [working, stored] = [one(WORKING), one("SELECT sum(progress ->> '$.pulse.calls') FROM launches")];
  const sent = sessions.reduce((sum, { calls }) => sum + calls, 0);
  if (working !== SESSIONS) throw new Error(`${working} of ${SESSIONS} sessions are working`);
  if (stored !== sent) throw new Error(`The store has ${stored} of ${sent} tool calls`);
}

async function measure({ root, towline }, db, machines) {
  const file = join(root, "bench.json");
  writeFileSync(file, JSON.stringify(PLAN));
  const begun = performance.now();
  await towline("run", file, "--yes", "--detach");
  const working = db().prepare(WORKING).pluck();
  await until(`${SESSIONS} sessions to be working`, () => working.get() === SESSIONS, {
    patience: 120_000,
    every: 100,
  });
  const seconds = (performance.now() - begun) / 1000;
  const { pid } = JSON.parse(await towline("controller", "status", "--json")).data;
  const start = { seconds, ...usageOf(pid) };

  const sessions = machines.flatMap((machine) => [...machine.sessions.values()]);
  const phase = async (work) => {
    const [before, since] = [usageOf(pid), performance.now()];
    const result = await work();
    const { cpu, memory } = usageOf(pid);
    const share = (100_000 * (cpu - before.cpu)) / (performance.now() - since);
    checkStore(db(), sessions);
    return { ...result, share, memory };
  };
  const traffic = (rate, seconds) =>
    phase(async () => ({ rate, ...(await sendTraffic(db(), sessions, { rate, seconds })) }));
  const quiet = await phase(() => sleep(1000 * SECONDS.quiet));
  const steps = [await traffic(USUAL, SECONDS.usual)];
  while (steps.at(-1).median < BEHIND) steps.push(await traffic(Math.round(steps.at(-1).rate * RAISE), SECONDS.step));
  return { start, quiet, steps };
}

function figuresOf({ start, quiet, steps }) {
  const [usual, kept, behind] = [steps[0], steps.at(-2), steps.at(-1)];
  const whole = Math.round;
  const figure = (name, value, unit, target, detail) => ({ name, value, unit, target, detail });
  const cpu = `${start.cpu.toFixed(1)} s of the controller's CPU, and ${start.children.toFixed(1)} s of git's`;
  const peaks = `${whole(start.memory)} MiB once started, ${whole(behind.memory)} MiB past the ceiling`;
  const ceiling = `at ${behind.rate}/s it stored ${whole(behind.stored)}/s, on ${whole(behind.share)}% of a core`;
  return [
    figure(`starting ${SESSIONS} sessions on ${MACHINES} machines`, start.seconds, " s", 30, cpu),
    figure("controller's CPU while they are quiet", quiet.share, "%", 5, "of one core"),
    figure(`controller's CPU at ${USUAL} events a second`, usual.share, "%", 50, "of one core"),
    figure(
      "delay from an event to the store, 99th percentile",
      usual.p99,
      " ms",
      250,
      `median ${whole(usual.median)} ms`,
    ),
    figure("controller's peak memory", Math.max(start.memory, usual.memory), " MiB", 300, peaks),
    {
      ...figure("most events a second that it kept up with", kept?.stored ?? 0, "/s", 2 * USUAL, ceiling),
      atLeast: true,
    },
  ];
}

export function machinesLoad() {
  return inCluster(async (cluster) => {
    const { SimulatedMachine } = await loadBundled(cluster.root, "simulated-machine.js");
    const machines = [];
    let db;
    try {
      for (let number = 1; number <= MACHINES; number++)
        machines.push(await SimulatedMachine.join(cluster.url, `m${number}`, SESSIONS / MACHINES));
      return figuresOf(await measure(cluster, () => (db ??= openDatabase(cluster.options.env.TOWLINE_HOME)), machines));
    } finally {
      db?.close();
      await cluster.towline("controller", "stop");
      await Promise.all(machines.map((machine) => machine.leave()));
    }
  });
}
