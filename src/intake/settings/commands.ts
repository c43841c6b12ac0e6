import { quote, type Report } from "../faults.ts";
import type { Value } from "../tree.ts";
import { itemsOf, readText } from "../values.ts";

/**
 * One shell command that stops at the first of `commands` to fail. A command with `;`, `||`, a comment or the like
 * goes in braces, where it can neither hide an earlier failure nor swallow what follows.
 */
export function joinCommands(commands: readonly string[]): string | null {
  if (commands.length < 2) return commands[0] ?? null;
  const isPlain = (command: string): boolean => !/[;|&#\n]/.test(command.replaceAll(" && ", " "));
  return commands.map((command) => (isPlain(command) ? command : `{ ${command}\n}`)).join(" && ");
}

export function readScript(value: Value, key: string, report: Report): string | null {
  return joinCommands(readCommands(value, key, report));
}

export function readChecks(value: Value, key: string, report: Report): string[] {
  return [...new Set(readCommands(value, key, report))];
}

function readCommands(value: Value, key: string, report: Report): string[] {
  return itemsOf(value).flatMap((item) => {
    const command = readText(item, key, report);
    // To YAML, `[ -f done ]` is a list that holds "-f done".
    if (command?.startsWith("-")) {
      report(item.at, `${quote(command)} is not a command.`, 'Put a command that starts with "[" in quotes.');
    }
    return command || [];
  });
}
