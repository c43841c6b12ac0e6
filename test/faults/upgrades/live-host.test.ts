import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { type HostNotice, PROTOCOL_VERSION } from "../../../src/host/protocol.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import { dial } from "../../../src/system/channel.ts";
import { Home } from "../../../src/system/home.ts";
import { acpAgent, call, HOLD } from "../../support/acp-agent.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import {
  test as base,
  expect,
  isRunning,
  kill,
  kindsOf,
  statuses,
  until,
  WRITES_OWN_FILE,
} from "../../support/scenario.ts";
import { Towline } from "../../support/towline.ts";
import { buildNextRelease, installThisRelease } from "./releases.ts";

let next: string;
beforeAll(() => {
  next = mkdtempSync(join(tmpdir(), "towline-next-"));
  return buildNextRelease(next);
});
afterAll(() => rmSync(next, { recursive: true }));

const test = base.extend<{ towline: Towline }>({
  towline: ({ sandbox, repo }, use) => {
    installThisRelease(sandbox.path("package"));
    return use(Towline.install(sandbox, repo.root, sandbox.path("package/dist/towline.cjs")));
  },
});

function upgrade(sandbox: Sandbox) {
  rmSync(sandbox.path("package/dist"), { recursive: true });
  cpSync(join(next, "dist"), sandbox.path("package/dist"), { recursive: true });
}

/** What each live host says that it speaks. */
function versionsOfHosts(sandbox: Sandbox) {
  const home = new Home(sandbox.env.TOWLINE_HOME);
  const hosts = readdirSync(sandbox.path("home/sockets")).filter((name) => /^[0-9a-f]+$/.test(name));
  return Promise.all(
    hosts.map(async (id) => {
      const line = await dial<HostNotice, never>(home, id);
      if (!line) return undefined;
      const version = await new Promise((resolve) => {
        line.onMessage = (notice) => notice.type === "hello" && resolve(notice.version);
        void line.closed.then(resolve);
      });
      line.close();
      return version;
    }),
  );
}

test("a host of the previous version keeps its agent, and itself starts the new controller", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = `${sandbox.log("started", "$$")}; ${sandbox.gate("$TOWLINE_TASK")}; ${WRITES_OWN_FILE}`;
  await towline.run(repo.plan({ run, tasks: ["a", { id: "b", needs: ["a"] }] }), "--detach");
  const agent = Number((await sandbox.logged("started"))[0]);
  const [hosts, controller] = [towline.hostPids(), await towline.controllerPid()];

  upgrade(sandbox);
  await kill(controller);

  await until(() => existsSync(sandbox.path(`home/backups/version-${MIGRATIONS.length}.db`)));
  await until(() => towline.controllerPid());
  expect([isRunning(agent), towline.hostPids()]).toEqual([true, hosts]);
  expect(await versionsOfHosts(sandbox)).toEqual([PROTOCOL_VERSION]);
  sandbox.open("a");
  await sandbox.logged("started", 2);
  expect(await versionsOfHosts(sandbox)).toContain(PROTOCOL_VERSION + 1);
  sandbox.open("b");
  expect(statuses(await towline.settled())).toEqual({ a: "delivered", b: "delivered" });
  expect(sandbox.lines("started")).toHaveLength(2);

  const older = await Towline.install(sandbox, repo.root).json("report");
  expect(older).toMatchObject({ code: 1, error: { code: "store", message: expect.stringContaining("newer Towline") } });
});

test("hosts that are in a setup or a check need none of the files that an upgrade removes", async ({
  sandbox,
  repo,
  towline,
}) => {
  // The baseline runs these too, before any task starts.
  const isBaseline = `test -z "$(git branch --show-current)" -a ! -e checked.txt`;
  const pause = `${isBaseline} || { ${sandbox.log("paused")}; ${sandbox.gate("go")}; }`;
  const steps = [call("w", "completed"), { ask: { kind: "fetch", title: "Fetch" } }, ...HOLD];
  const tasks = [
    { id: "talks", setup: pause },
    { id: "checked", run: WRITES_OWN_FILE, checks: [`${pause}; echo '# tests 3'; echo '# pass 3'`] },
  ];
  const waiting = towline.start("run", repo.plan({ ...acpAgent(sandbox, steps), network: false, tasks }), "--yes");
  await sandbox.logged("paused", 2);

  upgrade(sandbox);
  await towline.ok("controller", "stop");
  const { stderr } = await waiting.done;
  await towline.ok("controller", "start");
  sandbox.open("go");

  expect(stderr).toContain("Fix: towline");
  expect(stderr).not.toContain("Require stack");
  await until(() => /"type":"(question|obstacle)"/.test(sandbox.journals()));
  expect(sandbox.journals()).not.toContain("Cannot find module");
  expect(kindsOf(await towline.reaches("checked", "delivered"))).toEqual(["work"]);
  // The old host still takes the new controller's commands, and passes them on to its agent.
  const question = await until(async () => (await towline.ok("question", "list")).questions[0]);
  await towline.ok("answer", String(question.id), "allow");
  await until(() => sandbox.read("heard").includes("id of allow_once"));
  expect(kindsOf(await towline.task("talks"))).toEqual(["work"]);
});
