import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, copyFileSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { GiteaApi } from "../../support/forge/gitea-api.ts";
import { startProxy } from "../../support/forge/gitea-proxy.ts";
import { GiteaRig } from "../../support/forge/gitea-rig.ts";
import type { ForgeRig } from "../../support/forge/rig.ts";
import { type ForgeTest, testOn } from "../../support/forge/scenario.ts";
import { listen } from "../../support/github/http.ts";
import { until } from "../../support/sandbox.ts";

const VERSION = "1.25.5";
const PREFIX = fileURLToPath(new URL(`../../../node_modules/.cache/gitea-${VERSION}`, import.meta.url));
const INSTALLED = join(PREFIX, "bin/gitea");
const run = promisify(execFile);

/** For `describe.runIf`. In CI nothing is skipped. */
export function canRunGitea() {
  if (process.env.CI || existsSync(INSTALLED) || spawnSync("micromamba", ["--version"]).status === 0) return true;
  console.warn("Skipping the Gitea tests: they need micromamba, to install Gitea from conda-forge.");
  return false;
}

/** Gitea refuses to run as root. */
function ordinaryUser() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

const settings = (url: string, root: string, publicUrl: string, pageSize: number) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${new URL(url).port}
ROOT_URL = ${publicUrl}/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
PATH = ${root}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
`;

/** A real Gitea on loopback, with the users `maintainer` and `visitor`. It is installed from conda-forge on first use. */
export async function startGitea({ publicUrl = "", pageSize = 50 } = {}) {
  if (!existsSync(INSTALLED))
    await run("micromamba", [
      "create",
      "-y",
      "-p",
      PREFIX,
      "--override-channels",
      "-c",
      "conda-forge",
      `gitea=${VERSION}`,
    ]);

  const root = mkdtempSync(join(tmpdir(), "towline-gitea-"));
  const remove = () => rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  const [program, ini] = [join(root, "gitea"), join(root, "app.ini")];
  const user = ordinaryUser();
  // The system's git, not the one that the package brings.
  const options = { ...user, cwd: root, env: { HOME: root, PATH: "/usr/bin:/bin", USER: "gitea" } };
  const place = ["-c", ini, "-w", root];
  const gitea = async (...args: string[]) => (await run(program, [...place, ...args], options)).stdout.trim();

  async function addUser(name: string) {
    const account = ["--username", name, "--password", randomUUID(), "--email", `${name}@example.invalid`];
    await gitea("admin", "user", "create", ...account, "--must-change-password=false");
    return gitea("admin", "user", "generate-access-token", "-u", name, "-t", "test", "--scopes", "all", "--raw");
  }

  let stopServer = async () => {};
  const stop = () => stopServer().finally(remove);
  try {
    const { url, close } = await listen();
    await close();
    // A copy, since that user may have no way into the checkout.
    copyFileSync(INSTALLED, program);
    writeFileSync(ini, settings(url, root, publicUrl || url, pageSize));
    if (user) for (const path of [root, ini]) chownSync(path, user.uid, user.gid);
    await gitea("migrate");
    const tokens = { maintainer: await addUser("maintainer"), visitor: await addUser("visitor") };

    const server = spawn(program, [...place, "web"], { ...options, stdio: "ignore" });
    const exited = once(server, "exit");
    stopServer = async () => {
      server.kill();
      await exited;
    };
    await until(() => {
      if (server.exitCode !== null) throw new Error(`Gitea exited with ${server.exitCode}.`);
      return fetch(`${url}/api/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    }, 100);
    return { url, tokens, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** A scenario's `test` on Gitea. Its tests take turns on one server, each with a new repository. */
export function giteaTest(): ForgeTest {
  const stops: (() => Promise<unknown>)[] = [];
  async function start() {
    const proxy = await startProxy();
    stops.push(proxy.close);
    const gitea = await startGitea({ publicUrl: proxy.url });
    stops.push(gitea.stop);
    return { api: new GiteaApi(gitea), proxy };
  }
  let started: ReturnType<typeof start> | undefined;
  afterAll(async () => {
    await started?.catch(() => {});
    for (const stop of stops) await stop();
  });
  return testOn<ForgeRig>(async (sandbox) => {
    started ??= start();
    const { api, proxy } = await started;
    return GiteaRig.open(sandbox, api, proxy);
  });
}
