import { utimesSync } from "node:fs";
import { until } from "../support/scenario.ts";

/** An agent that notes each attempt in its worktree, logs its pid as `started`, and waits for the gate `go`. */
export const waitsAtGate = (sandbox) =>
  `echo $TOWLINE_ATTEMPT >> $TOWLINE_TASK.tries; ${sandbox.log("started", "$$")}; ${sandbox.gate("go")}`;

/** Waits until that agent is at its gate and its host has nothing more to write. */
export async function atGate(sandbox) {
  await sandbox.logged("started");
  await until(() => sandbox.journals().includes('"type":"spawned"'));
}

/** The CLI, started through a program that takes something away from it and from all that it starts. */
export function through(sandbox, towline, ...wrapper: [string, ...string[]]) {
  const start = (...args: string[]) =>
    towline.spawn(wrapper[0], [...wrapper.slice(1), sandbox.path("bin/towline"), ...args]);
  const json = async (...args: string[]) => {
    const { stdout, code } = await start(...args, "--json").done;
    return { code, ...JSON.parse(stdout) };
  };
  return { start, json };
}

/** A lock as a git that was killed an hour ago has left it. */
export function leaveLock(sandbox, path: string) {
  const then = new Date(Date.now() - 3_600_000);
  utimesSync(sandbox.write(path, ""), then, then);
  return path;
}

/** Waits until no process of the test is left. */
export const allGone = (sandbox) => until(() => sandbox.processes().length === 0);
