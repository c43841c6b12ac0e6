import { quote, type Report } from "../faults.ts";
import { defineKeys, foldKey, readKeys, type Value } from "../tree.ts";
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
  return [...new Set(readCommands(commandsOf(value, report), key, report))];
}

export function readSmoke(value: Value, key: string, report: Report): string | null {
  return readScript(commandsOf(value, report), key, report);
}

export const CHECK_KEYS = defineKeys("a check", ["command", "resource"], {
  aliases: { run: "command", resources: "resource" },
});

/** A check may be a mapping that names a resource. One with none of those keys is a command with ": " that lacks its quotes. */
function commandsOf(value: Value, report: Report): Value {
  const items = itemsOf(value).flatMap((item) => {
    if (item.kind !== "mapping" || !item.entries.some(({ key }) => CHECK_KEYS.spellings.has(foldKey(key)))) return item;
    const command = readKeys(item, CHECK_KEYS, report).get("command");
    if (!command || (command.kind === "text" && command.text.trim() === ""))
      report(item.at, "this check has no command.", "Write it as { command: npm test, resource: name }.");
    return command ?? [];
  });
  return { kind: "list", at: value.at, items };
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
