import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "rolldown";
import { PLANTED } from "./planted.ts";
import type { Outcome } from "./story.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const ROOT = resolve(HERE, "../../..");

/** What the product gets in place of a module that would reach outside. */
const SUBSTITUTES = {
  "node:child_process": "node/child-process.ts",
  "node:crypto": "node/crypto.ts",
  "node:fs": "node/fs.ts",
  "node:fs/promises": "node/fs-promises.ts",
  "node:net": "node/net.ts",
  "node:timers/promises": "node/timers-promises.ts",
  "src/agents/drivers.ts": "stand-ins/drivers.ts",
  "src/forges/open.ts": "stand-ins/forge.ts",
  "src/machines/standby.ts": "stand-ins/standby.ts",
  "src/store/recent-backup.ts": "stand-ins/recent-backup.ts",
  "src/store/sqlite.ts": "stand-ins/sqlite.ts",
  "src/system/process-table.ts": "stand-ins/process-table.ts",
};

const START = [/^void main\(/m, "export const start = () => main("];
const OWN_MAP = [/^(const \w+) = (new Map<.*>\(\));$/m, "$1 = perProcess(() => $2);"];

/** These let many processes, each with its own variables, share one copy of the code. */
const PATCHES = [
  ["src/controller/main.ts", ...START],
  ["src/host/main.ts", ...START],
  ["src/controller/forge/reread.ts", ...OWN_MAP],
  ["src/controller/rules.ts", ...OWN_MAP],
  ["src/controller/verify/inspect.ts", ...OWN_MAP],
  ["src/controller/worktrees.ts", /^let portCursor = (.*);$/m, "const own = perProcess(() => ({ cursor: $1 }));"],
  ["src/controller/worktrees.ts", /portCursor/g, "own.cursor"],
  ...Object.entries(PLANTED).map(([name, { file, good, bad }]) => [
    file,
    good,
    () => `(simulated.planted === ${JSON.stringify(name)} ? (${bad}) : (${good}))`,
  ]),
];

const PRELUDE = [
  `import { process } from ${JSON.stringify(join(HERE, "node/globals.ts"))};`,
  `import { perProcess } from ${JSON.stringify(join(HERE, "machine/processes.ts"))};`,
  `import { world as simulated } from ${JSON.stringify(join(HERE, "world.ts"))};`,
].join("");

const isProduct = (path = "") => path.startsWith(join(ROOT, "src/"));

function patch(source: string, file: string) {
  let text = source;
  for (const [, pattern, replacement] of PATCHES.filter(([patched]) => patched === file)) {
    const before = text;
    text = text.replace(pattern, replacement);
    if (text === before) throw new Error(`${file} no longer has ${pattern}`);
  }
  // It opens the real SQLite, by the real Node's version.
  return file === "src/store/sqlite.ts" ? text : PRELUDE + text;
}

const plugin = {
  name: "simulation",
  resolveId(source: string, importer?: string) {
    if (!isProduct(importer)) return null;
    const substitute =
      SUBSTITUTES[source.startsWith(".") ? relative(ROOT, resolve(dirname(importer), source)) : source];
    return substitute ? join(HERE, substitute) : null;
  },
  transform: (source: string, path: string) => (isProduct(path) ? patch(source, relative(ROOT, path)) : null),
};

/** Towline and the simulated world as one program, in a scratch folder. */
export class SimulationBuild {
  private readonly root = mkdtempSync(join(tmpdir(), "towline-simulation-"));
  readonly program = join(this.root, "simulation.cjs");

  async make() {
    symlinkSync(join(ROOT, "node_modules"), join(this.root, "node_modules"));
    await build({
      input: join(HERE, "main.ts"),
      platform: "node",
      external: [/^better-sqlite3/],
      plugins: [plugin],
      // What a substitute lacks is undefined, and fails the seed that calls it.
      shimMissingExports: true,
      logLevel: "silent",
      output: { file: this.program, format: "cjs", codeSplitting: false },
    });
  }

  /** With a planted fault, it stops at the first seed that fails. */
  async run(first: number, last: number, { planted = "", signal = undefined } = {}): Promise<Outcome[]> {
    const args = [this.program, String(first), String(last), planted];
    const { stdout } = await promisify(execFile)(process.execPath, args, { maxBuffer: 2 ** 28, signal });
    return stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true });
  }
}
