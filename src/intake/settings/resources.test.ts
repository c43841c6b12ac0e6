import { expect, test } from "vitest";
import { read, refusal } from "../fixtures/folder.ts";

test("a task that takes no resource has the settings that it would have with none declared", async () => {
  const tasks = "checks: [test]\ntasks: [a, { title: b, resource: db }]";
  const [plain, declared] = await Promise.all(
    [tasks, `resources: { db: { reset: wipe } }\n${tasks}`].map((plan) => read({ "p.yaml": plan })),
  );
  expect(JSON.stringify(declared.tasks[0].settings)).toBe(JSON.stringify(plain.tasks[0].settings));
  expect(JSON.stringify(plain.tasks[0].settings)).not.toMatch(/resource|reset/i);
  expect(declared.tasks[1].settings).toMatchObject({ resource: ["db"], resets: [{ resource: "db", command: "wipe" }] });
});

test("checks stay commands, and their resources stand beside them", async () => {
  const { tasks, lead } = await read({
    "p.yaml": `resource: DB, phone
resources: { db: , phone: { reset: [] } }
checks: [unit, { run: e2e, resource: lab }]
tasks:
  - { title: a, resource: [], smoke: [one, { command: two, resource: [db] }] }
  - b`,
    "home/towline.yaml": "resources: { db: { reset: [stop, start] }, phone: { reset: wipe } }",
  });
  expect(tasks[0].contract).toMatchObject({ checks: ["unit", "e2e"], smoke: "one && two" });
  expect(tasks[0].settings).not.toHaveProperty("resource");
  expect(tasks[0].settings.checkResources).toEqual([
    { command: "e2e", resources: ["lab"] },
    { command: "one && two", resources: ["db"] },
  ]);
  expect(tasks[1].settings).toMatchObject({ resource: ["db", "phone"], resets: [{ command: "stop && start" }] });
  expect(JSON.stringify(lead.settings)).not.toMatch(/resource|reset/i);
});

test.each([
  ["resources: { staging: { reset: x } }\nresource: stagign", 'Did you mean "staging"?'],
  ["resource: my db", "must be a resource's name"],
  ["resource: { db: { reset: x } }", 'under "resources"'],
  ["resources: [db]", 'name it with "resource"'],
  ["resources: { db: { rest: x } }", 'Did you mean "reset"?'],
  ["checks: [{ resource: db }]", "has no command"],
  ["checks: [{ run: x, resorce: db }]", 'Did you mean "resource"?'],
  ["checks:\n  - echo a: b", "in quotes"],
  ["checkResources: x", "is not a key"],
])("%s is refused once", async (settings, advice) => {
  const { message } = await refusal({ "p.yaml": `${settings}\ntasks: [a, b]` });
  expect(message.split(advice)).toHaveLength(2);
});
