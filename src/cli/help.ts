import { kebabCase } from "../core/text.ts";
import type { Field, Operation } from "../operations/operation.ts";
import { OPERATIONS, type OperationName } from "../operations/table.ts";
import { table, wrap } from "./layout.ts";

const indent = (rows: string[][]): string[] => table(rows).map((line) => `  ${line}`);

/** With a `group`, only its commands. */
export function overview(group?: string): string {
  const entries = Object.entries(OPERATIONS).filter(([name]) => !group || name.startsWith(`${group} `));
  return [
    ...(group
      ? []
      : [
          "Towline runs coding agents on a plan's tasks in parallel, checks their work,",
          "and leaves one verified branch per task.",
          "",
        ]),
    `Usage: towline ${group ? `${group} ` : ""}<command> [--json] [--help]`,
    "",
    ...indent(entries.map(([name, { summary }]) => [name, summary])),
    "",
    "Example:",
    `  towline ${group ? `${entries[0]?.[0]} --help` : "run plan.yaml --dry-run"}`,
  ].join("\n");
}

function placeholder({ type, choices }: Field): string {
  if (type === "boolean") return "";
  return choices && choices.length <= 3 ? ` ${choices.join("|")}` : type === "number" ? " N" : " VALUE";
}

export function commandHelp(name: OperationName, { input, positionals = [], details, example }: Operation): string {
  const fields = Object.entries(input);
  const argument = ([key, { required }]: [string, Field]): string => (required ? `<${key}>` : `[${key}]`);
  const byPosition = fields.filter(([key]) => positionals.includes(key));
  const flags = fields.filter(([key]) => !positionals.includes(key));
  const help = ({ help, choices }: Field): string =>
    choices && choices.length > 3 ? `${help}: ${choices.join(", ")}` : help;
  return [
    `Usage: towline ${[name, ...byPosition.map(argument)].join(" ")} [flags]`,
    "",
    ...wrap(`${OPERATIONS[name].summary}. ${details ?? ""}`, 100),
    "",
    ...indent([
      ...byPosition.map((field) => [argument(field), help(field[1])]),
      ...flags.map(([key, field]) => [`--${kebabCase(key)}${placeholder(field)}`, help(field)]),
      ["--json", "Print one JSON document"],
    ]),
    "",
    "Example:",
    `  ${example}`,
  ].join("\n");
}
