// Makes a fresh clone ready: installs what is missing, here and in each folder given, and builds.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const succeeds = (program, ...args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;

function npm(...args) {
  const { status } = spawnSync("npm", args, { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

function isInstalled(folder) {
  if (!succeeds("npm", "ls", "--depth=0", "--include=dev", "--prefix", folder)) return false;
  // The SQLite library for Node 20 is compiled, and stops loading when Node is changed.
  const sqlite = Number(process.versions.napi) >= 10 ? "better-sqlite3" : "better-sqlite3-12";
  return folder !== "." || succeeds(process.execPath, "-e", `new (require("${sqlite}"))(":memory:")`);
}

for (const folder of [".", ...process.argv.slice(2)]) {
  if (isInstalled(folder)) continue;
  console.log(`Installing the dependencies of ${folder === "." ? "Towline" : folder}. This can take a few minutes.`);
  npm("ci", "--include=dev", "--no-audit", "--no-fund", "--prefix", folder);
}
npm("run", "--silent", "build");
