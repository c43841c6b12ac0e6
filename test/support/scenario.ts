import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { test as base } from "vitest";
import { Repo } from "./repo.ts";
import { Sandbox } from "./sandbox.ts";
import { Towline } from "./towline.ts";

export { expect } from "vitest";
export { DIAMOND, LANDINGS, Repo, WRITES_OWN_FILE } from "./repo.ts";
export { isRunning, kill, until } from "./sandbox.ts";
export { kindsOf, statuses } from "./towline.ts";

export const test = base.extend<{ sandbox: Sandbox; repo: Repo; towline: Towline }>({
  sandbox: async ({ task }, use) => {
    const sandbox = new Sandbox();
    await use(sandbox);
    const log = sandbox.path("home/controller.log");
    if (task.result?.state === "fail" && existsSync(log)) console.error(readFileSync(log, "utf8"));
    await sandbox.destroy();
  },
  repo: ({ sandbox }, use) => use(Repo.create(sandbox)),
  towline: ({ sandbox, repo }, use) => use(Towline.install(sandbox, repo.root)),
});

/** For a scenario that needs more than Node and git. It is skipped where `probe` fails, but never in CI. */
export function testWith(probe: string) {
  return test.runIf(
    process.env.CI || spawnSync("/bin/sh", ["-c", probe], { env: { PATH: "/usr/bin:/bin" } }).status === 0,
  );
}
