import { parseArgs } from "node:util";
import { closest, distance } from "fastest-levenshtein";
import { TowlineError } from "../core/errors.ts";
import { kebabCase, oneLine } from "../core/text.ts";
import type { Field, Operation } from "../operations/operation.ts";

/** " Did you mean x?", if one of the known words is near. */
export function suggestion(word: string, known: readonly string[]): string {
  const nearest = known.length > 0 ? closest(word, known) : "";
  return nearest && distance(word, nearest) <= Math.max(2, word.length / 3) ? ` Did you mean "${nearest}"?` : "";
}

/** Turns the words after a command's name into its operation's input. */
export function parseInput(
  name: string,
  { input: fields, positionals = [] }: Operation,
  args: string[],
): Record<string, unknown> {
  const refuse = (message: string): TowlineError => new TowlineError("usage", message, `towline ${name} --help`);
  const flags = new Map(
    Object.entries(fields).flatMap(([key, field]) =>
      positionals.includes(key) ? [] : [[kebabCase(key), { key, field }] as const],
    ),
  );
  const options = Object.fromEntries(
    [...flags].map(([flag, { field }]) => [
      flag,
      {
        type: field.type === "boolean" ? ("boolean" as const) : ("string" as const),
        ...(flag === "yes" && { short: "y" }),
      },
    ]),
  );

  const given = new Map<string, string | true | unknown[]>();
  const free = [...positionals];
  // No flag has a space in its name, so a text that starts with a dash, as a list does, is hidden from the parser.
  const masked = args.map((word) => (/^-[^=]*\s/.test(word) ? "text" : word));
  for (const token of parseArgs({ args: masked, options, strict: false, tokens: true }).tokens) {
    if (token.kind === "positional") {
      const key = free.shift();
      if (!key)
        throw refuse(
          `"${oneLine(args[token.index] ?? "", 80)}" is one argument too many for \`towline ${name}\`. Put words that belong together in quotes.`,
        );
      given.set(key, args[token.index] ?? "");
    } else if (token.kind === "option" && token.name !== "json") {
      const flag = flags.get(token.name);
      const raw = oneLine(token.rawName, 80);
      if (!flag)
        throw refuse(
          `\`towline ${name}\` has no flag ${raw}.${suggestion(
            raw,
            [...flags.keys(), "json"].map((each) => `--${each}`),
          )}`,
        );
      if (flag.field.type === "boolean" && token.value !== undefined) throw refuse(`${raw} takes no value.`);
      if (
        flag.field.type !== "boolean" &&
        (token.value === undefined || (!token.inlineValue && token.value.startsWith("--")))
      ) {
        throw refuse(`${raw} needs a value: ${flag.field.expected}.`);
      }
      const value = token.inlineValue === false ? args[token.index + 1] : token.value;
      given.set(flag.key, flag.field.type === "list" ? [given.get(flag.key) ?? [], value].flat() : (value ?? true));
    }
  }

  const read = (key: string, field: Field): unknown => {
    const word = given.get(key);
    const label = positionals.includes(key) ? `<${key}>` : `--${kebabCase(key)}`;
    const value = field.type === "number" && /^\d+$/.test(String(word)) ? Number(word) : word;
    if (field.accepts(value)) return value;
    throw refuse(
      word === undefined
        ? `\`towline ${name}\` needs ${label}. ${field.help}.`
        : `${label} must be ${field.expected}, not "${oneLine(String(word), 80)}".`,
    );
  };
  return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, read(key, field)]));
}
