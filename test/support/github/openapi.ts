import { readFileSync } from "node:fs";
import { Ajv } from "ajv";

interface Schema {
  $ref?: string;
  type?: string;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

export interface Operation {
  id: string;
  method: string;
  path: string;
  query: Record<string, Schema>;
  body: Schema | null;
  responses: Record<string, Schema | null>;
}

const { operations, definitions }: { operations: Operation[]; definitions: Record<string, Schema> } = JSON.parse(
  readFileSync(new URL("fixtures/openapi.json", import.meta.url), "utf8"),
);
const ajv = new Ajv({ strict: false, inlineRefs: false, code: { optimize: false } }).addSchema(
  { definitions },
  "github",
);

export function findOperation(method: string, path: string) {
  for (const operation of operations) {
    const match = new RegExp(`^${operation.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(path);
    if (!match || operation.method !== method) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    return { operation, params: Object.fromEntries(params) as Record<string, string> };
  }
  return undefined;
}

function check(schema: Schema, value: unknown, what: string) {
  if (!ajv.validate(schema, value)) throw new Error(`${what}: ${ajv.errorsText()}`);
}

/** Stricter than GitHub, which ignores a name that it does not know. */
export function checkRequest({ id, query, body }: Operation, search: URLSearchParams, sent: object) {
  for (const [name, value] of search) {
    const schema = query[name];
    if (!schema) throw new Error(`${id} has no parameter ${name}`);
    check(schema, schema.type === "integer" ? Number(value) : value, `${id}?${name}`);
  }
  if (!body) return;
  check(body, sent, `Request to ${id}`);
  const unknown = Object.keys(sent).find((name) => !(body.anyOf?.at(-1) ?? body).properties?.[name]);
  if (unknown) throw new Error(`${id} has no field ${unknown}`);
}

/** Fills in the required fields that the stand-in has no use for, then checks the whole. */
export function checkedReply({ id, responses }: Operation, status: number, body: unknown) {
  // The description leaves out most errors, such as the 404 of a list.
  const schema = responses[status] ?? (status >= 400 ? definitions["basic-error"] : undefined);
  if (!(status in responses) && !schema) throw new Error(`${id} never gives ${status}`);
  if (!schema) return body;
  const whole = filled(schema, body);
  check(schema, whole, `Reply of ${id}`);
  return whole;
}

const BLANKS: Record<string, unknown> = { string: "", integer: 0, number: 0, boolean: false, null: null };

function filled(schema: Schema, value: unknown): unknown {
  if (value === null) return null;
  if (schema.$ref) return filled(definitions[schema.$ref.split("/").at(-1) ?? ""] ?? {}, value);
  // The token's own user is of the private kind.
  if (schema.oneOf?.[0]?.$ref?.endsWith("/private-user")) return filled(schema.oneOf[0], value);
  const { event } = Object(value);
  if (schema.anyOf && event)
    return filled(
      { $ref: event === "cross-referenced" ? "timeline-cross-referenced-event" : "state-change-issue-event" },
      value,
    );
  if (schema.anyOf) return filled(schema.anyOf.at(value === undefined ? 0 : -1) ?? {}, value);
  if (schema.type === "array") return ((value ?? []) as unknown[]).map((item) => filled(schema.items ?? {}, item));
  if (!schema.properties)
    return value ?? schema.enum?.[0] ?? (schema.type === "object" ? {} : BLANKS[schema.type ?? ""]);
  const given = (value ?? {}) as Record<string, unknown>;
  const names = [...(schema.required ?? []), ...Object.keys(given).filter((name) => given[name] !== undefined)];
  return Object.fromEntries(names.map((name) => [name, filled(schema.properties?.[name] ?? {}, given[name])]));
}
