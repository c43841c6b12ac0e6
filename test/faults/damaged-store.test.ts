import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { connect } from "../../src/store/sqlite.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { expect, statuses, test, until, WRITES_OWN_FILE } from "../support/scenario.ts";

const PAGE = 4096;

/** The store opens as ever, and the fault shows only when a task is read. */
function spoilTasks(file: string) {
  const connection = connect(file, 0);
  const pages = connection.prepare("SELECT rootpage FROM sqlite_schema WHERE tbl_name = 'tasks' AND rootpage").pluck();
  const bytes = readFileSync(file);
  for (const page of pages.all()) bytes.fill(0xff, (page - 1) * PAGE, page * PAGE);
  connection.close();
  writeFileSync(file, bytes);
}

const DAMAGE: [string, string, (file: string) => void][] = [
  ["overwritten", "damaged", (file) => writeFileSync(file, "Not a database.\n".repeat(1000))],
  ["cut short", "damaged", (file) => truncateSync(file, 5 * PAGE)],
  ["spoiled deep inside", "damaged", spoilTasks],
  ["cut to one byte", "empty", (file) => truncateSync(file, 1)],
  ["cut to nothing", "empty", (file) => truncateSync(file)],
  ["deleted", "missing", (file) => rmSync(file)],
];

const bytesOf = (file: string) => (existsSync(file) ? readFileSync(file, "latin1") : undefined);
const allGone = (sandbox: Sandbox) => until(() => sandbox.processes().length === 0);

test.for(DAMAGE)(
  "a store that is %s is refused, and the fix restores its backup",
  async ([, what, spoil], { sandbox, repo, towline }) => {
    const plan = repo.plan({ run: `${sandbox.log("ran")}; ${WRITES_OWN_FILE}`, tasks: ["a"] });
    const { tasks } = await towline.run(plan);
    await allGone(sandbox);
    const store = sandbox.path("home/towline.db");
    spoil(store);
    const spoiled = bytesOf(store);

    const refusals = [await towline.json("task", "show", "a"), await towline.json("run", plan)];

    for (const { code, error } of refusals) {
      expect([code, error.code]).toEqual([1, "store"]);
      expect(error.message).toContain(`${store} is ${what}`);
      expect(error.message).toContain(sandbox.path("home/backups/recent.db"));
    }
    expect(bytesOf(store) === spoiled).toBe(true);

    const { fix } = refusals[0].error;
    await towline.paste(fix);

    const aside = readdirSync(sandbox.path("home")).find((name) => name.startsWith("damaged-"));
    expect(bytesOf(sandbox.path("home", aside, "towline.db")) === spoiled).toBe(true);
    expect((await towline.run(plan)).tasks).toMatchObject([{ status: "delivered", head: tasks[0].head }]);
    expect(sandbox.lines("ran")).toEqual(["a"]);
    expect((await towline.spawn("/bin/sh", ["-c", fix]).done).code).not.toBe(0);
  },
);

test("with no backup, the fix leaves the home as it is and takes another", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  await allGone(sandbox);
  for (const name of ["backups", "towline.db"]) rmSync(sandbox.path("home", name), { recursive: true });

  const { error } = await towline.json("report");

  expect(error.message).toContain("There is no backup");
  await towline.paste(`${error.fix} && towline run ${repo.plan({ tasks: ["b"] }, "q")}`);
  expect(repo.branches()).toEqual(["towline/p/a", "towline/q/b"]);
  expect(existsSync(sandbox.path("home/towline.db"))).toBe(false);
});

test("a backup from the middle of a turn takes its agent up again", async ({ sandbox, repo, towline }) => {
  const run = `${sandbox.log("ran")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  await towline.run(repo.plan({ run, tasks: ["a", { id: "b", needs: ["a"] }] }), "--detach");
  await sandbox.logged("ran");
  await towline.ok("controller", "stop");
  await towline.ok("controller", "start");
  const controller = await towline.controllerPid();
  rmSync(sandbox.path("home/towline.db"));

  await towline.paste((await towline.json("report")).error.fix);

  expect(await towline.controllerPid()).not.toBe(controller);
  sandbox.open("go");
  await towline.ok("controller", "start");
  expect(statuses(await towline.settled())).toEqual({ a: "delivered", b: "delivered" });
  expect(sandbox.lines("ran")).toEqual(["a", "b"]);
});
