// Copies the operations that the GitHub stand-in serves out of GitHub's OpenAPI description, which is too big to depend on.
// Usage: npm pack @octokit/openapi@24.0.0, unpack it, then node scripts/extract-github-schemas.js <its folder>
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const OPERATIONS = [
  "users/get-authenticated",
  "repos/get",
  "repos/get-branch",
  "repos/get-branch-rules",
  "repos/get-collaborator-permission-level",
  "issues/get",
  "issues/list-sub-issues",
  "issues/list-dependencies-blocked-by",
  "issues/list-comments",
  "issues/list-events-for-timeline",
  "issues/create-comment",
  "issues/update-comment",
  "pulls/list",
  "pulls/create",
  "pulls/get",
  "pulls/update",
  "pulls/merge",
  "actions/download-job-logs-for-workflow-run",
  "actions/re-run-job-for-workflow-run",
];
const PROSE = new Set(["description", "title", "example", "examples", "format", "default", "discriminator"]);

const read = (name) => readFileSync(join(process.argv[2], name), "utf8");
const api = JSON.parse(read("generated/api.github.com.json"));
const nameOf = (ref) => ref.split("/").at(-1);
const resolved = (node) => (node?.$ref ? api.components[node.$ref.split("/")[2]][nameOf(node.$ref)] : node);
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v, k)]));
const definitions = {};

/** OpenAPI 3.0 to JSON Schema, less the prose. */
function convert({ $ref, nullable, ...schema }) {
  if ($ref && !(nameOf($ref) in definitions)) {
    // Taken before it is filled, since a schema may refer to itself.
    definitions[nameOf($ref)] = null;
    definitions[nameOf($ref)] = convert(resolved({ $ref }));
  }
  const kept = Object.entries(schema).filter(([key]) => !PROSE.has(key) && !key.startsWith("x-"));
  const plain = $ref
    ? { $ref: `github#/definitions/${nameOf($ref)}` }
    : mapValues(Object.fromEntries(kept), convertPart);
  return nullable ? { anyOf: [{ type: "null" }, plain] } : plain;
}

function convertPart(value, key) {
  if (key === "properties") return mapValues(value, convert);
  if (["allOf", "anyOf", "oneOf"].includes(key)) return value.map(convert);
  return ["items", "additionalProperties"].includes(key) && typeof value === "object" ? convert(value) : value;
}

function bodyOf(message) {
  const schema = resolved(message)?.content?.["application/json"]?.schema;
  return schema ? convert(schema) : null;
}

const all = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
);
const operations = OPERATIONS.map((id) => {
  const { path, method, parameters = [], requestBody, responses } = all.find(({ operationId }) => operationId === id);
  const query = parameters.map(resolved).filter((parameter) => parameter.in === "query");
  return {
    id,
    method: method.toUpperCase(),
    path,
    query: Object.fromEntries(query.map(({ name, schema }) => [name, convert(schema)])),
    body: bodyOf(requestBody),
    responses: mapValues(responses, bodyOf),
  };
});

const { name, version } = JSON.parse(read("package.json"));
const extract = { source: `${name} ${version}`, licence: read("LICENSE"), operations, definitions };
writeFileSync(new URL("../test/support/github/fixtures/openapi.json", import.meta.url), `${JSON.stringify(extract)}\n`);
