// Run by scripts/freeze.js. It is written as tests, since the scenarios' support needs their runner.
import { mkdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { connect as connectToNats } from "@nats-io/transport-node";
import { LEASE_BUCKET } from "../../../src/machines/nats/wire.ts";
import { connect } from "../../../src/store/sqlite.ts";
import { test as clusterTest } from "../../support/nats.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { expect, test, until, WRITES_OWN_FILE } from "../../support/scenario.ts";
import { launchesIn } from "./journals.ts";
import { oneOfEach } from "./shape.ts";
import { tellStory } from "./story.ts";

const FOLDER = process.env.TOWLINE_FREEZE_INTO;
const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url));

const scrubbed = (sandbox: Sandbox, text: string) =>
  text
    .replaceAll(sandbox.root, "/frozen")
    .replaceAll(CHECKOUT, "/frozen/package/")
    .replaceAll(process.execPath, "/frozen/node");

function write(sandbox: Sandbox, name: string, text: string) {
  const clean = scrubbed(sandbox, text);
  expect(clean).not.toContain(sandbox.root.split("/").at(-1));
  expect(clean).not.toContain(`"${hostname()}"`);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, name), clean, { flag: "wx" });
}

const jsonLines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** As text, which can be read in a diff and searched for paths. The triggers come last, so that no row counts twice. */
function dump(file: string) {
  const connection = connect(file, 1000);
  const column = (sql: string) => connection.prepare(sql).pluck().all();
  const schema = (where: string) => column(`SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL AND ${where}`);
  const rows = column("SELECT name FROM sqlite_schema WHERE type = 'table'").flatMap((table) => {
    const values = column(`SELECT 'quote("' || name || '")' FROM pragma_table_info('${table}')`).join(" || ',' || ");
    return column(`SELECT 'INSERT INTO ${table} VALUES (' || ${values} || ')' FROM ${table} NOT INDEXED`);
  });
  const statements = [
    "PRAGMA journal_mode = WAL",
    "PRAGMA foreign_keys = OFF",
    "BEGIN",
    ...schema("type = 'table' AND name NOT LIKE 'sqlite_%'"),
    ...rows,
    ...schema("type != 'table'"),
    `PRAGMA user_version = ${column("PRAGMA user_version")}`,
    "COMMIT",
  ];
  connection.close();
  return statements.map((statement) => `${statement};\n`).join("");
}

test("the store, the hosts' protocol and the commands' JSON", async ({ sandbox, repo, towline }) => {
  const { outputs, lines } = await tellStory(sandbox, repo, towline, () => {
    write(sandbox, "store.sql", dump(sandbox.path("home/towline.db")));
    const launches = launchesIn(sandbox).map(({ id, journal, claim }) => ({
      id,
      claim: { ...JSON.parse(claim), boot: "frozen" },
      journal,
    }));
    write(sandbox, "launches.jsonl", jsonLines(launches));
  });
  // A slow command is a fact about the machine.
  const report = outputs["report --full"].data;
  report.findings = report.findings.filter(({ kind }) => !kind.startsWith("slow"));
  write(sandbox, "host-socket.jsonl", jsonLines(oneOfEach(lines)));
  write(sandbox, "outputs.jsonl", jsonLines(Object.entries(outputs).map(([command, output]) => ({ command, output }))));
});

clusterTest("the messages on NATS", async ({ sandbox, repo, towline, cluster }) => {
  const messages: { subject: string; body: object }[] = [];
  const listener = await connectToNats({ servers: cluster.server.url });
  for (const subject of ["towline.>", `$KV.${LEASE_BUCKET}.>`]) {
    listener.subscribe(subject, {
      callback: (_error, message) => {
        const body = message.data.length > 0 ? message.json() : undefined;
        if (body?.base64)
          body.base64 = Buffer.from(scrubbed(sandbox, Buffer.from(body.base64, "base64").toString())).toString(
            "base64",
          );
        if (body) messages.push({ subject: message.subject, body });
      },
    });
  }
  await listener.flush();
  await cluster.join("mini", { flags: ["--label", "gpu"] });
  const tasks = [
    { id: "a", run: `towline task show p/a; ${WRITES_OWN_FILE}`, checks: ["true"], env: { PORT: "{{port}}" } },
    { id: "b", run: `${sandbox.log("started")}; ${sandbox.gate("never")}`, needs: ["a"] },
  ];
  await towline.run(repo.plan({ tasks }), "--detach");
  await sandbox.logged("started");
  await towline.ok("task", "cancel", "b");
  await towline.settled();
  await until(async () => !(await towline.controllerPid()));
  await listener.drain();

  // These maps have ids and file names as keys, which make no new shape.
  const kinds = messages.map((message) => ({ ...message.body, shipping: 0, sizes: 0, toJSON: () => message }));
  write(sandbox, "nats.jsonl", jsonLines(oneOfEach(kinds)));
});
