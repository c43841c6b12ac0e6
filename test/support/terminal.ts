import { spawnSync } from "node:child_process";
import type { Towline } from "./towline.ts";

/** A pseudo-terminal comes from util-linux's `script`. CI must have it. */
export const hasTerminal = Boolean(process.env.CI) || spawnSync("script", ["--version"]).status === 0;

export function inTerminal(towline: Towline, command: string) {
  return towline
    .with({ env: { TERM: "xterm" } })
    .spawn("script", ["--quiet", "--return", "--command", `stty cols 120 rows 40; ${command}`, "/dev/null"]);
}
