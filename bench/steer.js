import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { CLI, inScratch, median, time } from "./support.js";

const PAIRS = 31;
const AGENT = fileURLToPath(new URL("listening-agent.js", import.meta.url));

export function steer() {
  return inScratch(async ({ root, options }) => {
    const [file, arrivals] = [join(root, "bench.json"), join(root, "arrivals")];
    const towline = (...args) => time(process.execPath, [CLI, ...args], options);
    const arrival = async (index) => {
      for (let tries = 0; tries < 1000; tries++) {
        const line = readFileSync(arrivals, "utf8").split("\n")[index];
        if (line) return BigInt(line);
        await sleep(10);
      }
      throw new Error(`Line ${index + 1} did not reach the agent`);
    };
    const agents = { claude: { command: AGENT } };
    writeFileSync(arrivals, "");
    writeFileSync(
      file,
      JSON.stringify({ agent: "claude", agents, permissions: "full", env: { ARRIVALS: arrivals }, tasks: ["a"] }),
    );
    await towline("run", file, "--yes", "--detach");
    try {
      await arrival(0);
      const [bare, own] = [[], []];
      for (let pair = 1; pair <= PAIRS; pair++) {
        // The controller is still noting the last receipt, and would slow the yardstick.
        await sleep(100);
        bare.push(await time(process.execPath, ["-e", "0"], options));
        const start = process.hrtime.bigint();
        await towline("send", "a", `Message ${pair}`, "--steer");
        own.push(Number((await arrival(pair)) - start) / 1e6);
      }
      const detail = `${median(own).toFixed(1)} ms against ${median(bare).toFixed(1)} ms`;
      return [
        {
          name: "send --steer to the agent's stdin against node -e 0",
          value: median(own) / median(bare),
          unit: "×",
          target: 4,
          detail,
        },
      ];
    } finally {
      await towline("plan", "stop", "--now");
    }
  });
}
