import { TowlineError } from "../core/errors.ts";
import { LAUNCH_HOME } from "../core/identity.ts";
import { oneLine, printable } from "../core/text.ts";
import { asTowlineError } from "../operations/failure.ts";
import { invoke } from "../operations/invoke.ts";
import { type Entry, OPERATIONS, type OperationName, operationIn, wordsAfter } from "../operations/table.ts";
import { Home } from "../system/home.ts";
import { parseInput, suggestion } from "./arguments.ts";
import { commandHelp, overview } from "./help.ts";
import { paint } from "./layout.ts";
import { output, writeOut } from "./output.ts";
import { terminalSurface } from "./surface.ts";
import { render } from "./views/index.ts";

const NAMES = Object.keys(OPERATIONS);
const HELP = ["--help", "-h"];

function print(text: string): void {
  if (text) writeOut(`${text}\n`);
}

/** A worker on a joined machine has no store there, so its commands run in the controller's home. */
async function isRelayed(args: string[]): Promise<boolean> {
  const launchHome = process.env[LAUNCH_HOME];
  const home = launchHome ? Home.of(process.env).joined : undefined;
  if (!home || home.root !== launchHome) return false;
  const { stdout, stderr, code } = await (await import("../system/relay.ts")).relay(home, args, process.env);
  writeOut(stdout);
  output("stderr").write(stderr);
  process.exitCode = code;
  return true;
}

/** Runs one command line, and sets the exit code. */
export async function runCommand(args: string[], version: string): Promise<void> {
  if (await isRelayed(args)) return;
  const flags = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const json = flags.includes("--json");
  const words = args.filter((word, index) => index >= flags.length || ![...HELP, "--json"].includes(word));
  const wantsHelp = flags.some((word) => HELP.includes(word)) || (words[0] === "help" && words.shift() !== undefined);
  const name = operationIn(words);
  const answer = (data: unknown, text: string): void => print(json ? JSON.stringify({ ok: true, data }) : text);
  const answerHelp = (help: string): void => answer({ help }, help);

  try {
    if (words.join() === "--version") return answer({ version }, version);
    if (!name) return answerHelp(helpWithoutCommand(words, wantsHelp));
    const entry: Entry = OPERATIONS[name];
    const operation = await entry.load();
    if (wantsHelp) return answerHelp(commandHelp(name, operation));
    const input = parseInput(name, operation, words.slice(name.split(" ").length));
    const emit = json ? undefined : async (result: unknown): Promise<void> => print(await render(name, result));
    const surface = { ...terminalSurface(json), emit };
    const data = await invoke(name, operation, input, { cwd: process.cwd(), variables: process.env, surface });
    answer(data, json ? "" : await render(name, data));
  } catch (error) {
    await report(name, asTowlineError(error), json);
  }
}

function helpWithoutCommand(words: string[], wantsHelp: boolean): string {
  const wrong = words.findIndex((word, index) => !wordsAfter(words.slice(0, index)).includes(word));
  const group = words.slice(0, wrong < 0 ? undefined : wrong);
  const prefix = group.map((word) => `${word} `).join("");
  if (wrong < 0 && (wantsHelp || words.length === 0)) return overview(group.join(" "));
  if (wrong < 0)
    throw new TowlineError("usage", `\`towline ${group.join(" ")}\` needs a command.\n\n${overview(group.join(" "))}`);
  const typed = prefix + oneLine(words[wrong] ?? "", 80);
  const longer = NAMES.find((name) => name.endsWith(` ${typed}`));
  const hint = longer
    ? ` Did you mean "${longer}"?`
    : suggestion(
        typed,
        wordsAfter(group).map((word) => prefix + word),
      );
  throw new TowlineError("usage", `There is no command "${typed}".${hint}`, `towline ${prefix}--help`);
}

async function report(name: OperationName | undefined, error: TowlineError, json: boolean): Promise<void> {
  const { code, message, fix, data } = error;
  process.exitCode = error.isBadInput ? 2 : 1;
  if (json) return print(JSON.stringify({ ok: false, error: { code, message, fix }, data }));
  // These come with the command's usual result, whose view says all that the error does.
  if (name && (code === "unfinished" || code === "unhealthy") && data) {
    // An upgrade may have taken the view's file away, and then the error itself will do.
    const view = await render(name, data).catch(() => undefined);
    if (view !== undefined) return print(view);
  }
  const stderr = output("stderr");
  stderr.write(`${printable(message)}\n${fix ? `${paint("bold", "Fix:", stderr)} ${printable(fix)}\n` : ""}`);
}
