import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { CLI, inScratch, seeded, time } from "./support.js";

const [TASKS, SLOTS, SEEDS] = [40, 8, [1, 2, 3]];
const run = promisify(execFile);

/** Each task sleeps for 1 to 3 s, writes a file, and needs up to two of those before it. */
function graphOf(seed, length = TASKS) {
  const random = seeded(seed);
  return Array.from({ length }, (_, index) => {
    const picks = Array.from(
      { length: index < SLOTS ? 0 : Math.floor(random() * 3) },
      () => `t${Math.floor(random() * index)}`,
    );
    return {
      id: `t${index}`,
      needs: [...new Set(picks)],
      command: `sleep ${(1 + 2 * random()).toFixed(2)} && echo done > t${index}`,
    };
  });
}

function makefileOf(graph) {
  const rules = graph.map(({ id, needs, command }) => `${id}: ${needs.join(" ")}\n\t${command}\n`);
  return `all: ${graph.map(({ id }) => id).join(" ")}\n${rules.join("")}`;
}

function planOf(graph, checks) {
  const agents = Object.fromEntries(graph.map(({ id, command }) => [id, { kind: "command", command }]));
  return JSON.stringify({
    maxParallel: SLOTS,
    checks,
    agents,
    tasks: graph.map(({ id, needs }) => ({ id, title: id, needs, agent: id })),
  });
}

/** The controller's largest resident size in MiB until `done` settles. Linux keeps the true peak; elsewhere it is sampled. */
async function peakMemory(options, done) {
  let [pid, peak, running] = [null, 0, true];
  void done.finally(() => (running = false)).catch(() => {});
  while (running) {
    await sleep(pid ? 100 : 1000);
    pid ??= JSON.parse((await run(process.execPath, [CLI, "controller", "status", "--json"], options)).stdout).data.pid;
    const status = `/proc/${pid}/status`;
    const kib = existsSync(status)
      ? /VmHWM:\s+(\d+)/.exec(readFileSync(status, "utf8"))?.[1]
      : await run("ps", ["-o", "rss=", "-p", `${pid}`]).then(
          ({ stdout }) => stdout,
          () => 0,
        );
    peak = Math.max(peak, Number(kib ?? 0) / 1024);
  }
  if (peak === 0) throw new Error("The controller's memory could not be read");
  return peak;
}

function timeTowline(graph, checks) {
  return inScratch(async ({ root, options }) => {
    writeFileSync(join(root, "bench.json"), planOf(graph, checks));
    const done = time(process.execPath, [CLI, "run", join(root, "bench.json")], options);
    const [duration, memory] = await Promise.all([done, peakMemory(options, done)]);
    const branches = execFileSync("git", ["for-each-ref", "refs/heads/towline"], options).toString().trim().split("\n");
    if (branches.length !== graph.length)
      throw new Error(`${branches.length} of ${graph.length} branches were delivered`);
    return { duration, memory };
  });
}

function timeMake(graph) {
  return inScratch(({ options }) => {
    writeFileSync(join(options.cwd, "Makefile"), makefileOf(graph));
    return time("make", [`-j${SLOTS}`], options);
  });
}

export async function graph() {
  const rounds = [];
  for (const seed of SEEDS) {
    const tasks = graphOf(seed);
    rounds.push({
      make: await timeMake(tasks),
      plain: await timeTowline(tasks, []),
      checked: await timeTowline(tasks, ['test -f "$TOWLINE_TASK"']),
    });
  }
  const seconds = (milliseconds) => (milliseconds / 1000).toFixed(1);
  const worst = (name, kind, target) => ({
    name: `${TASKS} tasks${name} against make -j${SLOTS}`,
    value: Math.max(...rounds.map((round) => round[kind].duration / round.make)),
    unit: "×",
    target,
    detail: `worst of ${rounds.map((round) => `${seconds(round[kind].duration)}/${seconds(round.make)} s`).join(", ")}`,
  });
  const memory = Math.max(...rounds.flatMap(({ plain, checked }) => [plain.memory, checked.memory]));
  return [
    worst("", "plain", 1.25),
    worst(", each with a check,", "checked", 1.25),
    { name: "controller's peak memory", value: memory, unit: " MiB", target: 120, detail: "over all those runs" },
  ];
}

export async function largeGraph() {
  const tasks = graphOf(1, 200);
  const [make, { duration }] = [await timeMake(tasks), await timeTowline(tasks, [])];
  const detail = `${(duration / 1000).toFixed(1)} s against ${(make / 1000).toFixed(1)} s`;
  return [{ name: `200 tasks against make -j${SLOTS}`, value: duration / make, unit: "×", target: 1.1, detail }];
}
