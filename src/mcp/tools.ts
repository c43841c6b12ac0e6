import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { TowlineError } from "../core/errors.ts";
import type { Identity } from "../core/identity.ts";
import { oneLine } from "../core/text.ts";
import { mayCall, USERS_FLAGS } from "../operations/access/admit.ts";
import { inputSchemaOf, readJsonInput, remoteFields } from "../operations/json-input.ts";
import type { Field, Operation } from "../operations/operation.ts";
import { type Entry, OPERATIONS } from "../operations/table.ts";
import { toolName } from "../operations/tool-name.ts";

/** The server itself is no tool. */
const ENTRIES: [string, Entry][] = Object.entries(OPERATIONS).filter(([name]) => name !== "mcp");

function offeredFields(operation: Operation): [string, Field][] {
  return remoteFields(operation.input).filter(([key]) => !Object.hasOwn(USERS_FLAGS, key));
}

function toolOf(name: string, summary: string, operation: Operation): Tool {
  const { details, effect } = operation;
  return {
    name: toolName(name),
    description: details ? `${summary}. ${details}` : `${summary}.`,
    inputSchema: inputSchemaOf(offeredFields(operation)),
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

export function readArguments(
  name: string,
  operation: Operation,
  given: Record<string, unknown>,
): Record<string, unknown> {
  return readJsonInput(operation.input, given, {
    label: toolName(name),
    fix: `towline ${name} --help`,
    offered: offeredFields(operation),
  });
}
