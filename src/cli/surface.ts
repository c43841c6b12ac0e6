import { fstatSync, readFileSync } from "node:fs";
import { printable } from "../core/text.ts";
import type { Surface } from "../operations/context.ts";
import { paint } from "./layout.ts";
import { output, terminal } from "./output.ts";

async function confirm(question: string, details: string, initialValue = true): Promise<boolean> {
  const prompts = await import("@clack/prompts");
  prompts.log.message(printable(details).trimEnd());
  return (await prompts.confirm({ message: printable(question), initialValue })) === true;
}

async function choose(question: string, choices: readonly string[]): Promise<number | undefined> {
  const prompts = await import("@clack/prompts");
  const options = choices.map((label, value) => ({ value, label: printable(label) }));
  const picked = await prompts.select({ message: printable(question), options });
  return typeof picked === "number" ? picked : undefined;
}

async function ask(question: string): Promise<string | undefined> {
  const words = await (await import("@clack/prompts")).text({ message: printable(question) });
  return (typeof words === "string" && words.trim()) || undefined;
}

const handOver: Surface["handOver"] = async ([program = "", ...args], { cwd, env, started }) => {
  const { spawn } = await import("node:child_process");
  return new Promise((resolve, reject) => {
    // Ctrl-C is now the program's, and Towline must outlive it to take the work back.
    const ignore = (): void => {};
    process.on("SIGINT", ignore).on("SIGQUIT", ignore);
    const child = spawn(program, args, { cwd, env, stdio: "inherit" });
    child.once("error", reject).once("exit", () => resolve());
    child.once("close", () => process.off("SIGINT", ignore).off("SIGQUIT", ignore));
    if (child.pid) started(child.pid);
  });
};

/**
 * With `json`, stdout is kept for the one document, and nothing prompts. Streams and modules are touched only when
 * they are used, since each costs a quick command milliseconds.
 */
export function terminalSurface(json: boolean): Surface {
  return {
    note: (text) => void (json || output("stdout").write(`${printable(text)}\n`)),
    warn(text) {
      const stderr = output("stderr");
      stderr.write(`${paint("yellow", "Warning:", stderr)} ${printable(text)}\n`);
    },
    ...(!json && terminal() && process.stdin.isTTY && { confirm, choose, ask }),
    handOver,
    serve: async (service) => (await import("../mcp/server.ts")).serve(service),
    readInput: () => (fstatSync(0).isCharacterDevice() ? "" : readFileSync(0, "utf8")),
    async display() {
      const { createDisplay } = await import("./display.ts");
      return createDisplay(json ? "none" : terminal() && process.env.TERM !== "dumb" ? "live" : "lines");
    },
  };
}
