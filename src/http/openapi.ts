import { version } from "../../package.json";
import { inputSchemaOf, remoteFields, schemaOf } from "../operations/json-input.ts";
import type { Fields } from "../operations/operation.ts";
import { type Entry, OPERATIONS } from "../operations/table.ts";
import { toolName } from "../operations/tool-name.ts";
import { FIX_FIELDS } from "./fix.ts";

/** Under `/api`. */
export function pathOf(name: string): string {
  return `/${name.replaceAll(" ", "/")}`;
}

const REPLY = {
  type: "object",
  required: ["ok"],
  properties: {
    ok: { type: "boolean" },
    data: { description: "What the command gives with --json" },
    error: {
      type: "object",
      required: ["code", "message", "fix"],
      properties: { code: { type: "string" }, message: { type: "string" }, fix: { type: ["string", "null"] } },
    },
    notes: { type: "array", items: { type: "string" }, description: "What a terminal would have shown on the way" },
    actions: { type: "object", description: "By command line, those in this reply that /api/fix can run" },
  },
};

const json = (schema: object): object => ({ "application/json": { schema } });
const reply = (description: string): object => ({ description, content: json({ $ref: "#/components/schemas/Reply" }) });
const responses = { 200: reply("Done"), 401: reply("No valid cookie"), default: reply("Not done: `error` says why") };

function post(fields: Fields): object {
  return {
    requestBody: { content: json({ ...inputSchemaOf(remoteFields(fields)), additionalProperties: false }) },
    responses,
  };
}

function get(fields: Fields): object {
  const parameters = remoteFields(fields).map(([name, field]) => ({
    name,
    in: "query",
    required: field.required === true,
    schema: schemaOf(field),
  }));
  return { parameters, responses };
}

async function routeOf([name, { summary, load }]: [string, Entry]): Promise<[string, object]> {
  const { input, details: description, effect } = await load();
  const about = { summary, description, tags: [name.split(" ")[0]] };
  return [
    `/api${pathOf(name)}`,
    {
      ...(effect === "reads" && { get: { operationId: `get_${toolName(name)}`, ...about, ...get(input) } }),
      post: { operationId: toolName(name), ...about, ...post(input) },
    },
  ];
}

const EVENTS = {
  operationId: "events",
  summary: "Follow the home, as server-sent events",
  parameters: [
    { name: "Last-Event-ID", in: "header", schema: { type: "string" } },
    { name: "after", in: "query", schema: { type: "integer" }, description: "In place of that header" },
  ],
  responses: { ...responses, 200: { description: "The stream", content: { "text/event-stream": {} } } },
};

export async function openApiDocument(cookie: string): Promise<object> {
  return {
    openapi: "3.1.0",
    info: { title: "Towline", version, description: "Each route is a command: /api/task/list is `towline task list`." },
    security: [{ cookie: [] }],
    paths: {
      ...Object.fromEntries(await Promise.all(Object.entries<Entry>(OPERATIONS).map(routeOf))),
      "/api/fix": { post: { operationId: "fix", summary: "Run a fix as those commands", ...post(FIX_FIELDS) } },
      "/api/events": { get: EVENTS },
    },
    components: {
      schemas: { Reply: REPLY },
      securitySchemes: { cookie: { type: "apiKey", in: "cookie", name: cookie } },
    },
  };
}
