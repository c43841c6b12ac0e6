import { TowlineError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import type { Field, Fields, Input } from "./operation.ts";

/** Those that a surface other than the command line takes. */
export function remoteFields(fields: Fields): [string, Field][] {
  return Object.entries(fields).filter(([, { isLocal }]) => !isLocal);
}

export function schemaOf({ type, help, choices, range }: Field): object {
  const kind = type === "list" ? { type: "array", items: { type: "string" } } : { type };
  const bounds = range && {
    type: "integer",
    minimum: range.least,
    ...(range.most < Number.MAX_SAFE_INTEGER && { maximum: range.most }),
  };
  return { ...kind, ...bounds, ...(choices && { enum: choices }), description: help };
}

export function inputSchemaOf(fields: readonly [string, Field][]): {
  type: "object";
  properties: Record<string, object>;
  required?: string[];
} {
  const required = fields.flatMap(([key, field]) => (field.required ? key : []));
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([key, field]) => [key, schemaOf(field)])),
    ...(required.length > 0 && { required }),
  };
}

/** Models and forms give null or "" for what they leave out, a number for a question's id, and one text for a list. */
function lenient(value: unknown, type: Field["type"]): unknown {
  if (value === null || value === "" || (value === false && type === "boolean")) return undefined;
  if (Array.isArray(value) && value.length === 0) return undefined;
  if (typeof value === "number" && type !== "number") return lenient(String(value), type);
  return type === "list" && typeof value === "string" ? [value] : value;
}

/** Checks input that came as JSON. `label` is what the caller calls the operation. */
export function readJsonInput<Shape extends Fields>(
  shape: Shape,
  given: Record<string, unknown>,
  { label, fix, offered = remoteFields(shape) }: { label: string; fix?: string; offered?: readonly [string, Field][] },
): Input<Shape> {
  const fields = remoteFields(shape);
  const refuse = (message: string): TowlineError => new TowlineError("usage", message, fix);
  const unknown = Object.keys(given).find((key) => !fields.some(([known]) => known === key));
  if (unknown !== undefined) {
    const known = offered.map(([key]) => key).join(", ");
    throw refuse(`${label} has no argument "${oneLine(unknown, 80)}". It takes ${known || "none"}.`);
  }
  const read = (key: string, field: Field): unknown => {
    const value = lenient(given[key], field.type);
    if (field.accepts(value)) return value;
    throw refuse(
      value === undefined
        ? `${label} needs "${key}". ${field.help}.`
        : `"${key}" must be ${field.expected}, not ${oneLine(JSON.stringify(value), 80)}.`,
    );
  };
  return Object.fromEntries(fields.map(([key, field]) => [key, read(key, field)])) as Input<Shape>;
}
