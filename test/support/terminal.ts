import type { Towline } from "./towline.ts";

/** The pseudo-terminal comes from util-linux's `script`. */
export function inTerminal(towline: Towline, command: string) {
  return towline
    .with({ env: { TERM: "xterm" } })
    .spawn("script", ["--quiet", "--return", "--command", `stty cols 120 rows 40; ${command}`, "/dev/null"]);
}
