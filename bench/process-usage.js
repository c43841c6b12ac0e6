import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** Linux counts CPU time in hundredths of a second, whatever its own clock. */
const TICKS = 100;

/**
 * A process's own CPU time in seconds, that of the children which it has waited for, and its peak resident size in MiB.
 * Outside Linux there is only its own time and its present size.
 */
export function usageOf(pid) {
  if (process.platform !== "linux") {
    const [clock, kib] = execFileSync("ps", ["-o", "time=,rss=", "-p", `${pid}`])
      .toString()
      .trim()
      .split(/\s+/);
    return { cpu: clock.split(":").reduce((sum, part) => 60 * sum + Number(part), 0), children: 0, memory: kib / 1024 };
  }
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  const [user, system, childUser, childSystem] = fields.slice(11, 15).map((ticks) => ticks / TICKS);
  const [, kib] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return { cpu: user + system, children: childUser + childSystem, memory: kib / 1024 };
}
