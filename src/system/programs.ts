import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { closeSync, openSync, realpathSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "./home.ts";

/** What Towline's own processes need. The rest of a caller's environment belongs to its plan. */
const INHERITED = /^(PATH|HOME|USER|LOGNAME|TMPDIR|LANG|LC_\w+|XDG_\w+|DBUS_\w+|LD_LIBRARY_PATH|GIT_CONFIG_\w+)$/;

/** Towline's bundles lie side by side. */
export function scriptOf(program: "towline" | "controller" | "host" | "worker-tools" | "web" | "keeper"): string {
  return join(dirname(realpathSync(process.argv[1] ?? "")), `${program}.cjs`);
}

/** Starts one of the bundles in a session of its own, so that it outlives its parent and the terminal. */
export function spawnDetached(
  home: Home,
  program: "controller" | "host" | "web" | "keeper",
  args: string[],
  stdio: StdioOptions,
): ChildProcess {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  const child = spawn(process.execPath, [scriptOf(program), home.root, ...args], {
    cwd: home.root,
    env,
    detached: true,
    stdio,
  });
  child.unref();
  return child;
}

/** Returns once the new process has opened its socket or exited: either writes to its stdout or closes it. */
export function startService(home: Home, program: "controller" | "web", logFile: string): Promise<void> {
  const log = openSync(logFile, "a", 0o600);
  const child = spawnDetached(home, program, [], ["ignore", "pipe", log]);
  closeSync(log);
  return new Promise((resolve, reject) => {
    child.once("error", reject);
    child.stdout?.once("close", resolve).once("data", () => child.stdout?.destroy());
  });
}

/** The other end of `startService`. */
export function announceStart(): void {
  try {
    writeSync(1, "listening\n");
  } catch {
    // Whoever started this process has gone.
  }
}
