import { stringify } from "yaml";
import { inputRows, usageOf } from "../cli/help.ts";
import { listOf } from "../core/text.ts";
import { PLAN_WIDE_NAMES } from "../intake/settings/table.ts";
import { EVERYONE, type Operation } from "../operations/operation.ts";
import { type Entry, OPERATIONS } from "../operations/table.ts";
import { THRESHOLD_NOTES } from "./parts.ts";
import { PLAN_NOTES, TASK_NOTES } from "./schemas.ts";
import { HOME_NOTES, SETTING_NOTES } from "./settings.ts";
import type { Key } from "./shapes.ts";

const GENERATED = "<!-- `npm run docs` writes this page from src/reference. -->";

const page = (...blocks: string[]): string => `${[GENERATED, ...blocks].filter(Boolean).join("\n\n")}\n`;

function table(header: readonly string[], rows: readonly string[][]): string {
  if (rows.length === 0) return "";
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

/** Help is plain text, in which Markdown would take `<task>` for a tag. */
function prose(text: string): string {
  return text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

function keyTable(keys: readonly [string, Key][]): string {
  const shown = ({ value, otherwise = "None" }: Key): string =>
    value === undefined
      ? otherwise
      : `\`${typeof value === "object" ? stringify(value, { collectionStyle: "flow" }).trim() : value}\``;
  return table(
    ["Key", "Default", "Meaning"],
    keys.map(([name, key]) => [`\`${name}\``, shown(key), key.meaning]),
  );
}

export function settingsPage(): string {
  const settings = Object.entries(SETTING_NOTES);
  const isPlanWide = ([name]: [string, Key]): boolean => PLAN_WIDE_NAMES.some((wide) => wide === name);
  return page(
    "# Keys and settings",
    "[Plans and settings](plans.md) has the file formats, how values are written, and which file beats which.",
    "## Plan keys",
    keyTable(Object.entries(PLAN_NOTES)),
    "## Task keys",
    keyTable(Object.entries(TASK_NOTES)),
    "## Settings that a task may override",
    "These may stand in a task, a plan, or the `towline.yaml` of a project or of the home.",
    keyTable(settings.filter((each) => !isPlanWide(each))),
    "## Settings for the whole plan",
    "These may stand anywhere but in a task.",
    keyTable(settings.filter(isPlanWide)),
    "## Settings of the home alone",
    keyTable(Object.entries(HOME_NOTES)),
    "## Thresholds",
    "The keys under `thresholds`. A plan takes them when it is run. The two for slow operations are read from the home's `towline.yaml`.",
    keyTable(Object.entries(THRESHOLD_NOTES)),
  );
}

function commandBlocks(name: string, summary: string, operation: Operation): string[] {
  const { details, example, roles } = operation;
  const who = roles.length === EVERYONE.length ? "every role" : `the ${listOf(roles)}`;
  return [
    `## ${name}`,
    `\`${usageOf(name, operation)}\`, for ${who}.`,
    prose(`${summary}. ${details ?? ""}`.trim()),
    table(
      ["Argument or flag", "Meaning"],
      inputRows(operation).map(([label, help]) => [`\`${label}\``, prose(help)]),
    ),
    `\`\`\`sh\n${example}\n\`\`\``,
  ];
}

export async function commandsPage(): Promise<string> {
  const entries: [string, Entry][] = Object.entries(OPERATIONS);
  const sections = entries.map(async ([name, { summary, load }]) => commandBlocks(name, summary, await load()));
  return page(
    "# Commands",
    "Every command also takes `--help`, and `--json` for [one JSON document](running.md#scripts). The exit code is 0 when it is done, 1 when it has failed or needs a person, and 2 for bad input. [Roles](operators.md#who-may-do-what) say who is calling.",
    table(
      ["Command", "Job"],
      entries.map(([name, { summary }]) => [`[\`${name}\`](#${name.replaceAll(" ", "-")})`, summary]),
    ),
    ...(await Promise.all(sections)).flat(),
  );
}
