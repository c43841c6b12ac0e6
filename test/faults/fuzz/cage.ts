import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

export interface Caps {
  /** Of the processor's time for one input, in milliseconds, so that a busy machine does not count. */
  time: number;
  /** In milliseconds on the clock, for an input that never ends. */
  patience: number;
  /** In MiB. Buffers lie outside the heap, so the whole process is held to twice this. */
  heap: number;
}

export const CAPS: Caps = { time: 10_000, patience: 120_000, heap: 512 };

/** `outcome` is the subject's word for what became of the input. */
export type Verdict = { outcome?: string; error?: string; time: number; memory: number };

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** Runs inputs in a process of its own, which a hang, a crash or a lack of memory can end without ending the test. */
export class Cage {
  private readonly folder = mkdtempSync(join(tmpdir(), "towline-fuzz-"));
  private child: ChildProcess | undefined;
  private stderr = "";

  async build() {
    symlinkSync(here("../../../node_modules"), join(this.folder, "node_modules"));
    await build({
      input: here("caged.ts"),
      platform: "node",
      external: ["better-sqlite3", "bindings", /\.node$/],
      output: { file: join(this.folder, "caged.cjs"), format: "cjs", codeSplitting: false },
    });
  }

  /** Gives the outcome, and throws for a fault or a broken cap. */
  async run(subject: string, input: unknown, caps = CAPS): Promise<string> {
    const child = this.child ?? this.start(caps);
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), caps.patience);
    try {
      child.send({ subject, input });
      const verdict: Verdict = await Promise.race([
        once(child, "message", over).then(([message]) => message),
        once(child, "close", over).then(() => ({ error: `It crashed: ${this.stderr}` })),
      ]).catch(() => ({ error: `It gave no answer in ${caps.patience} ms` }));
      if (verdict.error) throw new Error(verdict.error);
      if (verdict.time > caps.time) throw new Error(`It took ${verdict.time} ms of the processor's time`);
      if (verdict.memory > 2 * caps.heap) throw new Error(`It took ${verdict.memory} MiB of memory`);
      return verdict.outcome;
    } catch (error) {
      await this.stop();
      throw error;
    } finally {
      clearTimeout(timer);
      over.abort();
    }
  }

  async stop() {
    const { child } = this;
    this.child = undefined;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  async destroy() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  private start({ heap }: Caps) {
    this.stderr = "";
    this.child = fork(join(this.folder, "caged.cjs"), {
      cwd: this.folder,
      env: {},
      execArgv: [`--max-old-space-size=${heap}`],
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.child.stderr.on("data", (text) => {
      this.stderr = (this.stderr + text).slice(-4000);
    });
    return this.child;
  }
}
