import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { TowlineError } from "../../../../src/core/errors.ts";
import { readHomeNats } from "../../../../src/intake/home-settings.ts";
import { readPlan } from "../../../../src/intake/read-plan.ts";
import { type FakeTracker, read } from "../../../../src/intake/tracker/fixtures/forge.ts";
import { list } from "../../../../src/operations/task/list.ts";
import { world } from "../../../support/store-world.ts";

/** Only bad input may be refused, and in words that a person can read to their end. */
async function unlessRefused(work: () => unknown) {
  try {
    await work();
    return "read";
  } catch (error) {
    if (!(error instanceof TowlineError && error.isBadInput)) throw error;
    assert(error.message.length < 50_000, `The refusal has ${error.message.length} characters`);
    return "refused";
  }
}

function checkGraph(tasks: readonly { id: string; needs: readonly { task: string }[] }[]) {
  const ids = new Set(tasks.map(({ id }) => id));
  assert.equal(ids.size, tasks.length, "Two tasks have one id");
  for (const { id, needs } of tasks)
    for (const { task } of needs) assert(ids.has(task) && task !== id, `${id} needs ${task}`);
}

export function plan({ name, bytes }: { name: string; bytes: string }) {
  const cwd = process.cwd();
  const file = `${cwd}/${name}`;
  writeFileSync(file, bytes, "latin1");
  return unlessRefused(async () => {
    const { tasks } = await readPlan({
      file,
      cwd,
      flags: {},
      homeSettingsFile: `${cwd}/none.yaml`,
      project: { root: cwd, settings: undefined },
      openProject: async () => undefined,
      installed: ["codex"],
    });
    checkGraph(tasks);
  });
}

export function settings(bytes: string) {
  writeFileSync("towline.yaml", bytes, "latin1");
  return unlessRefused(() => readHomeNats(`${process.cwd()}/towline.yaml`));
}

export function tracker(given: FakeTracker) {
  return unlessRefused(async () => checkGraph((await read(given)).tasks));
}

const catalog = world();
for (const id of "abcde") catalog.addTask(id);
const page = (input: object) =>
  list.run(input, { store: catalog.store, home: { root: "/home" }, cwd: "/", identity: { role: "user" } });

/** `$1` to `$4` stand for the parts of a true cursor. With `isRaw`, the text is not encoded. */
export async function cursor({ text, isRaw }: { text: string; isRaw: boolean }) {
  const parts = Buffer.from((await page({ limit: 2 })).nextCursor, "base64url")
    .toString()
    .split(" ");
  const filled = text.replace(/\$([1-4])/g, (_, number) => parts[number - 1]);
  return unlessRefused(async () => {
    const ids = (await page({ cursor: isRaw ? filled : Buffer.from(filled).toString("base64url") })).tasks.map(
      ({ id }) => id,
    );
    assert.deepEqual(ids, [...new Set(ids)].sort());
  });
}
