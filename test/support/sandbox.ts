import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { vi } from "vitest";
import { shellWord } from "../../src/core/text.ts";
import { isInside } from "../../src/system/home.ts";
import { processTable } from "../../src/system/process-table.ts";
import { signal } from "../../src/system/process-tree.ts";

/** Waits until `probe` gives something. It looks again rather than waiting for a time, so a slow machine only takes longer. */
export function until<Value>(probe: () => Value | Promise<Value>, interval = 20) {
  return vi.waitUntil(probe, { timeout: 60_000, interval });
}

export const isRunning = (pid: number) => processTable.row(pid) !== undefined;

/** A folder that holds all of one test's world: a HOME, a PATH with no real agent on it, and files that signal. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "towline-")));
  readonly env: Record<string, string> = {
    HOME: this.path("user"),
    PATH: [this.path("bin"), "/usr/bin", "/bin"].join(delimiter),
    TOWLINE_HOME: this.path("home"),
    GIT_CONFIG_NOSYSTEM: "1",
    LANG: "C.UTF-8",
  };

  constructor() {
    this.write("user/.gitconfig", "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n");
    mkdirSync(this.path("signals"));
    this.program("node", `exec ${shellWord(process.execPath)} "$@"`);
    // Stands in for the system's power manager, which a test must not hold awake.
    for (const name of ["systemd-inhibit", "caffeinate"])
      this.program(name, `${this.log("awake", "held")}; cat; ${this.log("awake", "freed")}`);
  }

  path(...parts: string[]) {
    return join(this.root, ...parts);
  }

  write(name: string, content: string | Buffer, mode = 0o644) {
    const file = name.startsWith("/") ? name : this.path(name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  read(name: string) {
    return readFileSync(this.path(name), "utf8");
  }

  /** Puts a shell script on PATH. */
  program(name: string, script: string) {
    return this.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  }

  /** A shell command that adds a line to the signal `name`. The shell expands `text`. */
  log(name: string, text = "$TOWLINE_TASK") {
    return `echo "${text}" >> ${shellWord(this.path("signals", name))}`;
  }

  lines(name: string) {
    const file = this.path("signals", name);
    return existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  }

  /** Waits until the signal has `count` lines, and gives them. */
  async logged(name: string, count = 1) {
    await until(() => this.lines(name).length >= count);
    return this.lines(name);
  }

  /** A shell command that waits until `open(name)`. The shell expands `name`. */
  gate(name: string) {
    return `until [ -e "${this.path("signals")}/${name}.open" ]; do sleep 0.05; done`;
  }

  open(...names: string[]) {
    for (const name of names) this.write(`signals/${name}.open`, "");
  }

  /** All the home's journals, for a fact that no command shows. */
  journals() {
    const files = readdirSync(this.path("home/launches")).map((id) => this.path("home/launches", id, "journal.jsonl"));
    return files.map((file) => (existsSync(file) ? readFileSync(file, "utf8") : "")).join("");
  }

  /** The processes that work in this folder, all of which the test started. */
  processes(folder = this.root) {
    const rows = processTable.rows();
    const directories = processTable.directories(rows.map(({ pid }) => pid));
    return rows.filter(({ pid }) => isInside(folder, directories.get(pid) ?? ""));
  }

  async destroy() {
    await until(() => {
      const left = this.processes();
      for (const { pid } of left) signal(pid, "SIGKILL");
      return left.length === 0;
    });
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function kill(...pids: (number | string)[]) {
  for (const pid of pids) process.kill(Number(pid), "SIGKILL");
  await until(() => !pids.map(Number).some(isRunning));
}
