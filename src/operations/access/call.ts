import { kebabCase, shellWord } from "../../core/text.ts";
import type { Operation } from "../operation.ts";

/** One use of an operation, on any surface. */
export interface Call {
  name: string;
  operation: Operation;
  input: Record<string, unknown>;
}

export function onlyReads({ operation, input }: Call): boolean {
  return operation.effect === "reads" || input.dryRun === true;
}

/** The call as it is typed in a shell. */
export function commandLineOf({ name, operation: { positionals = [] }, input }: Call): string {
  const words = positionals.flatMap((key) => (input[key] === undefined ? [] : String(input[key])));
  const flags = Object.entries(input).flatMap(([key, given]) => {
    if (positionals.includes(key) || given === undefined || given === false) return [];
    const flag = `--${kebabCase(key)}`;
    if (given === true) return flag;
    return [given]
      .flat()
      .map((value) => `${flag}${String(value).startsWith("-") ? "=" : " "}${shellWord(String(value))}`);
  });
  const quoted = words.map(shellWord);
  const rest = words.some((word) => word.startsWith("-")) ? [...flags, "--", ...quoted] : [...quoted, ...flags];
  return ["towline", name, ...rest].join(" ");
}
