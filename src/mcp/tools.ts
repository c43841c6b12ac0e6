import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { TowlineError } from "../core/errors.ts";
import type { Identity } from "../core/identity.ts";
import { oneLine } from "../core/text.ts";
import { mayCall, USERS_FLAGS } from "../operations/access/admit.ts";
import type { Field, Operation } from "../operations/operation.ts";
import { type Entry, OPERATIONS } from "../operations/table.ts";
import { toolName } from "../operations/tool-name.ts";

/** The server itself is no tool. */
const ENTRIES: [string, Entry][] = Object.entries(OPERATIONS).filter(([name]) => name !== "mcp");

function schemaOf({ type, help, choices, range }: Field): object {
  const kind = type === "list" ? { type: "array", items: { type: "string" } } : { type };
  const bounds = range && {
    type: "integer",
    minimum: range.least,
    ...(range.most < Number.MAX_SAFE_INTEGER && { maximum: range.most }),
  };
  return { ...kind, ...bounds, ...(choices && { enum: choices }), description: help };
}

function offeredFields({ input }: Operation): [string, Field][] {
  return Object.entries(input).filter(([key, { isLocal }]) => !isLocal && !Object.hasOwn(USERS_FLAGS, key));
}

function toolOf(name: string, summary: string, operation: Operation): Tool {
  const { details, effect } = operation;
  const fields = offeredFields(operation);
  const required = fields.flatMap(([key, field]) => (field.required ? key : []));
  return {
    name: toolName(name),
    description: details ? `${summary}. ${details}` : `${summary}.`,
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(fields.map(([key, field]) => [key, schemaOf(field)])),
      ...(required.length > 0 && { required }),
    },
    annotations: { readOnlyHint: effect === "reads", destructiveHint: effect === "destroys" },
  };
}

/** One tool for each operation that the caller may call. */
export async function toolsFor(identity: Identity): Promise<Tool[]> {
  const tools = ENTRIES.map(async ([name, { summary, load }]) => {
    const operation = await load();
    return mayCall(identity, operation) ? [toolOf(name, summary, operation)] : [];
  });
  return (await Promise.all(tools)).flat();
}

/** Also one that is not offered, so that its refusal can give the command for the user. */
export async function operationOfTool(tool: string): Promise<{ name: string; operation: Operation }> {
  const [name, entry] = ENTRIES.find(([each]) => toolName(each) === tool) ?? [];
  if (name && entry) return { name, operation: await entry.load() };
  throw new TowlineError("usage", `There is no tool "${oneLine(tool, 80)}". Tools are named like task_list.`);
}

/** Models give null or "" for what they leave out, a number for a question's id, and one text for a list. */
function lenient(value: unknown, type: Field["type"]): unknown {
  if (value === null || value === "" || (value === false && type === "boolean")) return undefined;
  if (Array.isArray(value) && value.length === 0) return undefined;
  if (typeof value === "number" && type !== "number") return lenient(String(value), type);
  return type === "list" && typeof value === "string" ? [value] : value;
}

export function readArguments(
  name: string,
  operation: Operation,
  given: Record<string, unknown>,
): Record<string, unknown> {
  const fields = Object.entries(operation.input).filter(([, { isLocal }]) => !isLocal);
  const refuse = (message: string): TowlineError => new TowlineError("usage", message, `towline ${name} --help`);
  const unknown = Object.keys(given).find((key) => !fields.some(([known]) => known === key));
  if (unknown !== undefined) {
    const known = offeredFields(operation).map(([key]) => key);
    throw refuse(
      `${toolName(name)} has no argument "${oneLine(unknown, 80)}". It takes ${known.join(", ") || "none"}.`,
    );
  }
  const read = (key: string, field: Field): unknown => {
    const value = lenient(given[key], field.type);
    if (field.accepts(value)) return value;
    throw refuse(
      value === undefined
        ? `${toolName(name)} needs "${key}". ${field.help}.`
        : `"${key}" must be ${field.expected}, not ${oneLine(JSON.stringify(value), 80)}.`,
    );
  };
  return Object.fromEntries(fields.map(([key, field]) => [key, read(key, field)]));
}
