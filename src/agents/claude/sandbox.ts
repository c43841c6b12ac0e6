import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import type { Environment } from "../../core/plan.ts";
import { findProgram } from "../installed.ts";

const PROBE = ["--ro-bind", "/", "/", "--dev", "/dev", "--unshare-all", "--proc", "/proc", "/bin/sh", "-c", ":"];
const PROBE_TIMEOUT = 10_000;

const working = new Set<string>();

/** Containers and some distributions forbid the namespaces that an installed bubblewrap needs, so it is tried. */
function bubblewrapWorks(path: string): boolean {
  if (working.has(path)) return true;
  if (spawnSync(path, PROBE, { stdio: "ignore", env: {}, timeout: PROBE_TIMEOUT }).status === 0) working.add(path);
  return working.has(path);
}

/** Why Claude Code's sandbox cannot run here, as the end of a sentence. Null when it can. */
export function sandboxObstacle(environment: Environment): string | null {
  if (process.platform === "darwin") return existsSync("/usr/bin/sandbox-exec") ? null : "sandbox-exec is missing";
  const bubblewrap = findProgram("bwrap", environment);
  if (!bubblewrap || !findProgram("socat", environment)) return "it needs bubblewrap and socat to be installed";
  return bubblewrapWorks(bubblewrap) ? null : "this system does not let bubblewrap create namespaces";
}
