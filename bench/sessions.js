import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { usageOf } from "./process-usage.js";
import { inScratch, median, towlineIn, until } from "./support.js";

const SESSIONS = 100;
/** In seconds. Even a quiet session reports its time twice in that. */
const QUIET = 60;
const AGENT = fileURLToPath(new URL("listening-agent.js", import.meta.url));

/** In MiB: what no other process shares, and so what one more costs. Only Linux tells. */
function privateMemoryOf(pid) {
  const sizes = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").matchAll(/^Private_\w+:\s+(\d+)/gm);
  return [...sizes].reduce((sum, [, kib]) => sum + Number(kib), 0) / 1024;
}

export function sessions() {
  return inScratch(async (scratch) => {
    const { root, options } = scratch;
    const towline = towlineIn(scratch);
    const [file, arrivals] = [join(root, "bench.json"), join(root, "arrivals")];
    const tasks = Array.from({ length: SESSIONS }, (_, at) => `t${at}`);
    const settings = {
      agent: "claude",
      agents: { claude: { command: AGENT } },
      permissions: "full",
      maxParallel: SESSIONS,
    };
    writeFileSync(arrivals, "");
    writeFileSync(file, JSON.stringify({ ...settings, env: { ARRIVALS: arrivals }, tasks }));
    towline("run", file, "--yes", "--detach");
    try {
      await until("every packet", () => readFileSync(arrivals, "utf8").split("\n").length > SESSIONS, {
        patience: 300_000,
        every: 500,
      });
      const { pid } = towline("controller", "status");
      const launches = join(options.env.TOWLINE_HOME, "launches");
      const ofEach = (file) => readdirSync(launches).map((id) => readFileSync(join(launches, id, file), "utf8"));
      // A draft follows a session's last activity. Only then is it quiet.
      await until("every draft", () => ofEach("journal.jsonl").every((text) => text.includes('"draft"')), {
        patience: 120_000,
        every: 500,
      });
      await sleep(3000);
      const before = usageOf(pid);
      await sleep(QUIET * 1000);
      const after = usageOf(pid);
      const hosts = ofEach("claim").map((claim) => JSON.parse(claim).pid);
      if (towline("plan", "show").counts.working !== SESSIONS) throw new Error("Not every session is live");
      const rows = [
        {
          name: `controller's peak memory with ${SESSIONS} sessions`,
          value: after.memory,
          unit: " MiB",
          target: 150,
          detail: "resident",
        },
        {
          name: "its CPU while they are quiet",
          value: (100 * (after.cpu - before.cpu)) / QUIET,
          unit: "%",
          target: 1,
          detail: `of one core, over ${QUIET} s`,
        },
      ];
      if (process.platform !== "linux") return rows;
      const sizes = hosts.map(privateMemoryOf);
      const detail = `median; the largest has ${Math.max(...sizes).toFixed(1)} MiB`;
      return [...rows, { name: "private memory of a host", value: median(sizes), unit: " MiB", target: 15, detail }];
    } finally {
      towline("plan", "stop", "--now");
    }
  });
}
