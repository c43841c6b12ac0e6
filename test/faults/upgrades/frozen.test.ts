import { mkdirSync } from "node:fs";
import { describe } from "vitest";
import { advance } from "../../../src/core/launch.ts";
import { adoptOrVoid } from "../../../src/host/claim.ts";
import { readJournal } from "../../../src/host/journal.ts";
import { ANSWERS, COMMAND, decode, EVENT, LEASE, ROLL, STATUS } from "../../../src/machines/nats/wire.ts";
import { launches } from "../../../src/store/launches.ts";
import { connect } from "../../../src/store/sqlite.ts";
import { emptyStore, openStore, type Store } from "../../../src/store/store.ts";
import { Home } from "../../../src/system/home.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { expect, statuses, test } from "../../support/scenario.ts";
import { FROZEN } from "./frozen.ts";
import { lostFields } from "./shape.ts";
import { READS, tellStory } from "./story.ts";

/** Makes the sandbox's home the frozen one, as its release left it. */
function thaw(sandbox: Sandbox, { store, launches }: (typeof FROZEN)[number]) {
  const home = new Home(sandbox.env.TOWLINE_HOME);
  home.create();
  const connection = connect(home.store, 0);
  const here = (text: string) => text.replaceAll("/frozen", sandbox.root);
  connection.exec(here(store));
  const worktrees = connection.prepare("SELECT path FROM worktrees WHERE task IS NOT NULL AND NOT removed").pluck();
  for (const path of worktrees.all()) mkdirSync(path, { recursive: true });
  connection.close();
  for (const { id, claim, journal } of launches) {
    sandbox.write(`home/launches/${id}/claim`, JSON.stringify(claim));
    sandbox.write(`home/launches/${id}/journal.jsonl`, here(journal));
  }
  return home;
}

function withStore<Result>(store: Store, work: (store: Store) => Result) {
  try {
    return work(store);
  } finally {
    store.close();
  }
}

const schemaOf = (store: Store) => store.all("SELECT name, sql FROM sqlite_schema ORDER BY name");

describe.for(FROZEN)("of release $release", (frozen) => {
  test("the store is upgraded to just what a new one is, so no migration has been edited", ({ sandbox }) => {
    withStore(openStore(thaw(sandbox, frozen)), (store) => {
      expect(schemaOf(store)).toEqual(withStore(emptyStore(), schemaOf));
      expect(store.all("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
      expect(store.all("PRAGMA foreign_key_check")).toEqual([]);
    });
  });

  test("the store says what it said then, and takes new work", async ({ sandbox, repo, towline }) => {
    thaw(sandbox, frozen);
    const now = {};
    for (const command of READS) now[command] = await towline.json(...command.split(" "));

    for (const command of READS) expect(lostFields(frozen.outputs[command], now[command], command)).toEqual([]);
    const facts = ({ data }) => data.tasks.map(({ id, status, branch, head }) => ({ id, status, branch, head }));
    expect(facts(now["plan show p"])).toEqual(facts(frozen.outputs["plan show p"]));
    expect(now.usage.data.total).toMatchObject(frozen.outputs.usage.data.total);
    expect(statuses(await towline.run(repo.plan({ tasks: ["a"] }, "later")))).toEqual({ a: "delivered" });
  });

  test("each host's claim and journal are read as they were then", ({ sandbox }) => {
    const home = thaw(sandbox, frozen);
    withStore(openStore(home), (store) => {
      for (const { id, claim } of frozen.launches) {
        const progress = readJournal(home.launch(id), 0).events.reduce(advance, { jobs: [] });
        expect(progress).toMatchObject(launches.get(store, id).progress);
        expect(progress.ended).toBeDefined();
        expect(adoptOrVoid(home.launch(id))).toEqual(claim);
      }
    });
  });

  test("each message on NATS is read whole", () => {
    const schemas = { roll: ROLL, status: STATUS, commands: COMMAND, events: EVENT, "towline-leases": LEASE };
    const requests = new Map(frozen.nats.flatMap(({ body }) => (body.request ? [[body.id, body.request.type]] : [])));
    for (const { subject, body } of frozen.nats) {
      expect(decode(schemas[subject.split(".")[1]], { string: () => JSON.stringify(body) })).toMatchObject(body);
      if (body.type !== "answer" || !requests.has(body.id)) continue;
      expect({ value: ANSWERS[requests.get(body.id)].parse(body.value) }).toMatchObject({ value: body.value });
    }
  });
});

test("commands and hosts' sockets still give each field of every release", { timeout: 600_000 }, async ({
  sandbox,
  repo,
  towline,
}) => {
  const { outputs, lines } = await tellStory(sandbox, repo, towline);

  for (const frozen of FROZEN) {
    expect(lostFields(frozen.outputs, outputs)).toEqual([]);
    for (const line of frozen.hostSocket) {
      const alike = lines.filter(({ type }) => type === line.type);
      expect(lostFields([line], alike, line.type)).toEqual([]);
    }
  }
});

test.for([
  [{ a: 1, b: null }, { a: 2, b: "now known", added: true }, []],
  [{ a: { b: null } }, { a: {} }, [".a.b is gone"]],
  [{ a: 1 }, { a: "1" }, [".a was number, and is string"]],
  [{ a: [] }, { a: null }, [".a was array, and is null"]],
  [[{ a: 1 }, { b: 1 }], [{ b: 2 }], ["[].a is gone"]],
  [{ a: [1] }, { a: [] }, [".a is empty"]],
])("the comparison of %j with %j", ([frozen, now, lost]) => {
  expect(lostFields(frozen, now)).toEqual(lost);
});
