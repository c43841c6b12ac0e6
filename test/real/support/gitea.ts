import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, copyFileSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { listen } from "../../support/github/http.ts";
import { until } from "../../support/sandbox.ts";

const VERSION = "1.25.5";
const PREFIX = fileURLToPath(new URL(`../../../node_modules/.cache/gitea-${VERSION}`, import.meta.url));
const INSTALLED = join(PREFIX, "bin/gitea");
const run = promisify(execFile);

export const canRunGitea = () => existsSync(INSTALLED) || spawnSync("micromamba", ["--version"]).status === 0;

/** Gitea refuses to run as root. */
function ordinaryUser() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

const settings = (url: string, root: string) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${new URL(url).port}
ROOT_URL = ${url}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${root}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[api]
; So that every list has several pages.
MAX_RESPONSE_ITEMS = 1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
`;

/** A real Gitea on loopback, with the users `maintainer` and `visitor`. It is installed from conda-forge on first use. */
export async function startGitea() {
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
    writeFileSync(ini, settings(url, root));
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
