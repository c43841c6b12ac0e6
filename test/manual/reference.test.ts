import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { withDefaults } from "../../src/core/thresholds.ts";
import { Faults } from "../../src/intake/faults.ts";
import { read, refusal } from "../../src/intake/fixtures/folder.ts";
import { readSettingsFile } from "../../src/intake/settings/file.ts";
import { DEFAULTS } from "../../src/intake/settings/table.ts";
import { commandsPage, settingsPage } from "../../src/reference/pages.ts";
import { THRESHOLD_NOTES } from "../../src/reference/parts.ts";
import { PLAN_SCHEMA, SETTINGS_SCHEMA } from "../../src/reference/schemas.ts";
import { SETTING_NOTES } from "../../src/reference/settings.ts";

const json = (schema) => `${JSON.stringify(schema, null, 2)}\n`;
const ajv = new Ajv({ allowUnionTypes: true, strictRequired: false });
const [isPlan, isSettings] = [PLAN_SCHEMA, SETTINGS_SCHEMA].map((schema) => ajv.compile(JSON.parse(json(schema))));

function layerOf(settings) {
  const faults = new Faults(null);
  const source = { path: "towline.yaml", bytes: Buffer.from(JSON.stringify(settings)) };
  const { layer } = readSettingsFile(source, faults, { isHome: true });
  if (faults.count > 0) throw faults.toError("bad_settings");
  return layer;
}

const valuesOf = (notes) =>
  Object.fromEntries(
    Object.entries(notes).flatMap(([name, { value }]) => (value === undefined ? [] : [[name, value]])),
  );

test("the generated files are as `npm run docs` writes them", async () => {
  await expect(await commandsPage()).toMatchFileSnapshot("../../docs/commands.md");
  await expect(settingsPage()).toMatchFileSnapshot("../../docs/settings.md");
  await expect(json(PLAN_SCHEMA)).toMatchFileSnapshot("../../schemas/plan.json");
  await expect(json(SETTINGS_SCHEMA)).toMatchFileSnapshot("../../schemas/settings.json");
});

test("each default that the reference gives is the real one", () => {
  const given = valuesOf(SETTING_NOTES);
  expect(Object.keys(layerOf(given)).sort()).toEqual(Object.keys(given).sort());
  expect(DEFAULTS).toMatchObject(layerOf(given));
  expect(layerOf({ thresholds: valuesOf(THRESHOLD_NOTES) }).thresholds).toEqual(withDefaults({}));
  expect(isSettings(given), ajv.errorsText(isSettings.errors)).toBe(true);
});

test("the reader takes each choice that the schema offers, and has no other", () => {
  const choices = Object.entries(SETTING_NOTES).filter(([, { shape }]) => shape.enum);
  expect(choices.length).toBeGreaterThan(4);
  for (const [name, { shape }] of choices) {
    const all = `${shape.enum.slice(0, -1).join(", ")} or ${shape.enum.at(-1)}`;
    expect(() => layerOf({ [name]: "?" })).toThrow(`"${name}" must be ${all}, not`);
  }
});

test.each([
  readFileSync(new URL("../../examples/notes/plan.yaml", import.meta.url), "utf8"),
  "{ $schema: ./plan.json, tasks: [A, { title: B, depends_on: A }] }",
  "{ lead: on, base: , checks: true, tasks: { id: 1.10, goal: A, budget: $5 } }",
  "{ resources: { db: , pi: { reset: [a, b] } }, smoke: { command: x, resource: db }, tasks: [A] }",
  "tasks: [A, { title: B, needs: [{ task: A, provenance: inferred, evidence: why }] }]",
  "tasks:\n  - &a { title: A, repairs: 0 }\n  - { <<: *a, id: b }",
])("the schema and the reader both take %j", async (text) => {
  expect((await read({ "plan.yaml": text })).tasks.length).toBeGreaterThan(0);
  expect(isPlan(parse(text)), ajv.errorsText(isPlan.errors)).toBe(true);
});

test.each([
  "title: No tasks",
  "{ chekcs: x, tasks: [A] }",
  "{ nats: { url: nats://127.0.0.1 }, tasks: [A] }",
  "{ layout: tree, tasks: [A] }",
  "{ repairs: -1, tasks: [A] }",
  "{ agents: { x: { kind: robot } }, tasks: [A] }",
  "tasks: [{ title: A, maxParallel: 2 }]",
  "tasks: [{ id: a }]",
])("the schema and the reader both refuse %j", async (text) => {
  expect((await refusal({ "plan.yaml": text })).code).toBe("bad_plan");
  expect(isPlan(parse(text))).toBe(false);
});
