// Freezes this release's store, wire protocols and JSON output as fixtures that every later release must read.
// It needs a build and nats-server.
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startVitest } from "vitest/node";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const frozen = `test/faults/upgrades/fixtures/${version}`;
if (existsSync(frozen)) {
  console.error(`${frozen} is frozen already. Raise the version in package.json to freeze another release.`);
  process.exit(1);
}

// Only a whole set is frozen.
const draft = mkdtempSync(join(tmpdir(), "towline-freeze-"));
try {
  const vitest = await startVitest("test", [], {
    config: false,
    watch: false,
    include: ["test/faults/upgrades/freeze.ts"],
    testTimeout: 300_000,
    env: { TOWLINE_FREEZE_INTO: draft },
  });
  await vitest.close();
  if (!process.exitCode) cpSync(draft, frozen, { recursive: true, force: false, errorOnExist: true });
} finally {
  rmSync(draft, { recursive: true });
}
