import { printable } from "../core/text.ts";
import type { Surface } from "../operations/context.ts";
import { createDisplay } from "./display.ts";
import { paint } from "./layout.ts";

async function confirm(question: string, details: string): Promise<boolean> {
  const prompts = await import("@clack/prompts");
  prompts.log.message(printable(details).trimEnd());
  return (await prompts.confirm({ message: printable(question) })) === true;
}

/** With `json`, stdout is kept for the one document, and nothing prompts. */
export function terminalSurface(json: boolean): Surface {
  const { stdin, stdout, stderr } = process;
  return {
    note: (text) => void (json || stdout.write(`${printable(text)}\n`)),
    warn: (text) => void stderr.write(`${paint("yellow", "Warning:", stderr)} ${printable(text)}\n`),
    confirm: !json && stdout.isTTY && stdin.isTTY ? confirm : undefined,
    display: () => createDisplay(json ? "none" : stdout.isTTY && process.env.TERM !== "dumb" ? "live" : "lines"),
  };
}
