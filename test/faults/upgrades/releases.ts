import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

function copyFromCheckout(folder: string, names: string[]) {
  const filter = (path: string) => !path.endsWith(".test.ts");
  for (const name of names) cpSync(join(ROOT, name), join(folder, name), { recursive: true, filter });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
}

function edit(file: string, pattern: RegExp, replacement: string) {
  const text = readFileSync(file, "utf8");
  expect(text).toMatch(pattern);
  writeFileSync(file, text.replace(pattern, replacement));
}

/** Puts the checkout's build in a folder of its own, as a package whose files may be replaced. */
export function installThisRelease(folder: string) {
  copyFromCheckout(folder, ["dist", "skills", "package.json"]);
}

/** Builds a release that has one more migration, the next version of the hosts' protocol, and no chunk of today's. */
export async function buildNextRelease(folder: string) {
  copyFromCheckout(folder, ["src", "scripts", "package.json", "tsconfig.json"]);
  mkdirSync(join(folder, "web"));
  writeFileSync(join(folder, "web/index.html"), "<!doctype html>");
  edit(join(folder, "src/host/protocol.ts"), /PROTOCOL_VERSION = /, "$&1 + ");
  edit(join(folder, "src/store/migrations.ts"), /^\];$/m, '"ALTER TABLE launches ADD ofNextRelease TEXT"];');
  edit(join(folder, "scripts/bundle.js"), /\[hash\]/g, "$&-next");
  await promisify(execFile)(process.execPath, ["scripts/build.js"], { cwd: folder });
}
