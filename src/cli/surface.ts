import { spawn } from "node:child_process";
import { printable } from "../core/text.ts";
import type { Surface } from "../operations/context.ts";
import { createDisplay } from "./display.ts";
import { paint } from "./layout.ts";

async function confirm(question: string, details: string, initialValue = true): Promise<boolean> {
  const prompts = await import("@clack/prompts");
  prompts.log.message(printable(details).trimEnd());
  return (await prompts.confirm({ message: printable(question), initialValue })) === true;
}

const handOver: Surface["handOver"] = ([program = "", ...args], { cwd, env, started }) =>
  new Promise((resolve, reject) => {
    // Ctrl-C is now the program's, and Towline must outlive it to take the work back.
    const ignore = (): void => {};
    process.on("SIGINT", ignore).on("SIGQUIT", ignore);
    const child = spawn(program, args, { cwd, env, stdio: "inherit" });
    child.once("error", reject).once("exit", () => resolve());
    child.once("close", () => process.off("SIGINT", ignore).off("SIGQUIT", ignore));
    if (child.pid) started(child.pid);
  });

/** With `json`, stdout is kept for the one document, and nothing prompts. */
export function terminalSurface(json: boolean): Surface {
  const { stdin, stdout, stderr } = process;
  return {
    note: (text) => void (json || stdout.write(`${printable(text)}\n`)),
    warn: (text) => void stderr.write(`${paint("yellow", "Warning:", stderr)} ${printable(text)}\n`),
    confirm: !json && stdout.isTTY && stdin.isTTY ? confirm : undefined,
    handOver,
    display: () => createDisplay(json ? "none" : stdout.isTTY && process.env.TERM !== "dumb" ? "live" : "lines"),
  };
}
