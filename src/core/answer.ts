// For the JSON that an agent gives through a schema.

/** OpenAI's strict mode wants every property required, and no other allowed. */
export function closedObject(properties: Record<string, object>): object {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
