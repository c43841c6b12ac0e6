import { isAbsolute } from "node:path";
import { parseInput } from "../cli/arguments.ts";
import { splitCommands } from "../core/command-line.ts";
import type { Call } from "../operations/access/call.ts";
import { type Entry, OPERATIONS, type OperationName, operationIn } from "../operations/table.ts";

/** One of the commands of a fix. */
export interface Step extends Call {
  name: OperationName;
  /** Where an earlier `cd` has led. */
  cwd: string | undefined;
}

const FOR_A_TERMINAL: readonly OperationName[] = [
  "task open",
  "plan open",
  "init",
  "mcp",
  "web",
  "completion",
  "machine join",
];

/** Reads a command line as calls of the table. Undefined if any part of it needs a shell or a terminal. */
export async function stepsOf(command: string): Promise<Step[] | undefined> {
  const steps: Step[] = [];
  let cwd: string | undefined;
  for (const [program, ...words] of splitCommands(command) ?? []) {
    if (program === "cd" && words.length === 1 && isAbsolute(words[0] ?? "")) {
      [cwd] = words;
      continue;
    }
    const name = program === "towline" ? operationIn(words) : undefined;
    if (!name || FOR_A_TERMINAL.includes(name)) return undefined;
    const entry: Entry = OPERATIONS[name];
    const operation = await entry.load();
    const input = parseInput(name, operation, words.slice(name.split(" ").length));
    if (name === "operator" && !input.detach) return undefined;
    steps.push({ name, operation, input, cwd });
  }
  return steps.length > 0 ? steps : undefined;
}
