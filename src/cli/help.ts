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

const argument = (key: string, { required }: Field): string => (required ? `<${key}>` : `[${key}]`);

export function usageOf(name: string, { input, positionals = [] }: Operation): string {
  const words = Object.entries(input).flatMap(([key, field]) =>
    positionals.includes(key) ? argument(key, field) : [],
  );
  return ["towline", name, ...words].join(" ");
}

/** The arguments and then the flags, each with its help. */
export function inputRows({ input, positionals = [] }: Operation): [string, string][] {
  const fields = Object.entries(input);
  const row = (label: string, { help, choices }: Field): [string, string] => [
    label,
    choices && choices.length > 3 ? `${help}: ${choices.join(", ")}` : help,
  ];
  return [
    ...fields.filter(([key]) => positionals.includes(key)).map(([key, field]) => row(argument(key, field), field)),
    ...fields
      .filter(([key]) => !positionals.includes(key))
      .map(([key, field]) => row(`--${kebabCase(key)}${placeholder(field)}`, field)),
  ];
}

export function commandHelp(name: OperationName, operation: Operation): string {
  return [
    `Usage: ${usageOf(name, operation)} [flags]`,
    "",
    ...wrap(`${OPERATIONS[name].summary}. ${operation.details ?? ""}`, 100),
    "",
    ...indent([...inputRows(operation), ["--json", "Print one JSON document"]]),
    "",
    "Example:",
    `  ${operation.example}`,
  ].join("\n");
}
