import type { HostCommand, ToolCall } from "./protocol.ts";

// A host that threw over a message would take its agent with it, so it passes over one that it could not act on.

const isText = (value: unknown): boolean => typeof value === "string";

export function isWellFormedCommand(command: HostCommand): boolean {
  if (command.type === "permit") return typeof command.allowed === "boolean";
  if (command.type !== "steer") return true;
  const { message, text, expiresAt } = command;
  return isText(message) && isText(text) && (expiresAt === null || typeof expiresAt === "number");
}

export function isWellFormedCall(call: ToolCall): boolean {
  if (call.type === "ask") return isText(call.text) && Array.isArray(call.choices) && call.choices.every(isText);
  if (call.type !== "park") return call.type === "packet";
  return isText(call.parking?.kind) && (!("reason" in call.parking) || isText(call.parking.reason));
}
