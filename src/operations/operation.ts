import type { Role } from "../core/identity.ts";
import type { Context } from "./context.ts";

/** Who may call an operation. Each has the roles of the one before. */
export const USER_ONLY: readonly Role[] = ["user"];
export const OPERATING: readonly Role[] = [...USER_ONLY, "operator"];
export const STEERING: readonly Role[] = [...OPERATING, "lead"];
export const EVERYONE: readonly Role[] = [...STEERING, "worker", "reviewer"];

/** One input of an operation, with what a surface needs to ask for it. */
export interface Field<Value = unknown> {
  /** Plain code, since loading a schema library would be a fifth of what a quick command costs. */
  accepts(value: unknown): value is Value;
  type: "boolean" | "string" | "number" | "list";
  help: string;
  /** Reads on from "must be". */
  expected: string;
  required?: boolean;
  choices?: readonly string[];
  range?: { least: number; most: number };
  /** It makes sense only on a command line, so no tool has it. */
  isLocal?: boolean;
}

export type Fields = Record<string, Field>;
export type Input<Shape extends Fields> = {
  [Key in keyof Shape]: Shape[Key] extends Field<infer Value> ? Value : never;
};

export interface Operation<Shape extends Fields = Fields, Result = unknown> {
  input: Shape;
  /** The fields that the command line takes by position. */
  positionals?: readonly string[];
  /** Follows the summary in help. */
  details?: string;
  example: string;
  roles: readonly Role[];
  /** Without this it changes something, in a way that another command can take back or that only adds. */
  effect?: "reads" | "destroys";
  run(input: Input<Shape>, context: Context): Promise<Result> | Result;
}

/** The result of an operation that changes something. */
export interface Outcome {
  message: string;
  /** A command line that the user may want next. */
  next: string | null;
}

export function operation<Shape extends Fields, Result>(
  definition: Operation<Shape, Result>,
): Operation<Shape, Result> {
  return definition;
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

function optional<Value>(accepts: (value: unknown) => value is Value): Field<Value | undefined>["accepts"] {
  return (value): value is Value | undefined => value === undefined || accepts(value);
}

export function flag(help: string): Field<boolean | undefined> {
  return { accepts: optional((value) => typeof value === "boolean"), type: "boolean", help, expected: "true or false" };
}

export function text(help: string): Field<string | undefined> {
  return { accepts: optional(isText), type: "string", help, expected: "some text" };
}

export function requiredText(help: string): Field<string> {
  return { accepts: isText, type: "string", help, expected: "some text", required: true };
}

/** A flag that may be given several times. */
export function list(help: string): Field<string[] | undefined> {
  const isList = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
  return { accepts: optional(isList), type: "list", help, expected: "some text" };
}

export function count(help: string, least: number, most = Number.MAX_SAFE_INTEGER): Field<number | undefined> {
  const expected = `a whole number ${most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of ${least} or more`}`;
  const isInRange = (value: unknown): value is number =>
    typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
  return { accepts: optional(isInRange), type: "number", help, expected, range: { least, most } };
}

export function choice<const Choice extends string>(
  help: string,
  choices: readonly Choice[],
): Field<Choice | undefined> {
  return {
    accepts: optional((value): value is Choice => choices.some((each) => each === value)),
    type: "string",
    help,
    expected: `one of ${choices.join(", ")}`,
    choices,
  };
}
