import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "./home.ts";

/** What Towline's own processes need. The rest of a caller's environment belongs to its plan. */
const INHERITED = /^(PATH|HOME|USER|LOGNAME|TMPDIR|LANG|LC_\w+|XDG_\w+|DBUS_\w+|LD_LIBRARY_PATH|GIT_CONFIG_\w+)$/;

/** Towline's bundles lie side by side. */
export function scriptOf(program: "towline" | "controller" | "host" | "worker-tools"): string {
  return join(dirname(realpathSync(process.argv[1] ?? "")), `${program}.cjs`);
}

/** Starts the controller or a host in a session of its own, so that it outlives its parent and the terminal. */
export function spawnDetached(
  home: Home,
  program: "controller" | "host",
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
