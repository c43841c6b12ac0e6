import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { shellWord } from "../../src/core/text.ts";
import { isRunning, type Sandbox, until } from "./sandbox.ts";

export const BUILT_CLI = fileURLToPath(new URL("../../dist/towline.cjs", import.meta.url));

/** The built CLI, as a user in one folder would run it. */
export class Towline {
  constructor(
    private readonly sandbox: Sandbox,
    readonly cwd: string,
    private readonly extraEnv: Record<string, string> = {},
  ) {}

  static install(sandbox: Sandbox, cwd: string, cli = BUILT_CLI) {
    sandbox.program("towline", `exec ${shellWord(process.execPath)} ${shellWord(cli)} "$@"`);
    return new Towline(sandbox, cwd);
  }

  /** The same, from another folder or with more in the environment. */
  with({ cwd = this.cwd, env = {} }: { cwd?: string; env?: Record<string, string> }) {
    return new Towline(this.sandbox, cwd, { ...this.extraEnv, ...env });
  }

  get env() {
    return { ...this.sandbox.env, ...this.extraEnv };
  }

  spawn(program: string, args: string[]) {
    const child = spawn(program, args, { cwd: this.cwd, env: this.env });
    const seen = { stdout: "", stderr: "", output: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        seen[name] += text;
        seen.output += text;
      });
    }
    const done = new Promise<typeof seen & { code: number | null }>((resolve) =>
      child.on("close", (code) => resolve({ ...seen, code })),
    );
    return { child, seen, done };
  }

  start(...args: string[]) {
    return this.spawn(this.sandbox.path("bin/towline"), args);
  }

  exec(...args: string[]) {
    return this.start(...args).done;
  }

  /** The JSON document, with the exit code as `code`. */
  async json(...args: string[]) {
    const { stdout, code } = await this.exec(...args, "--json");
    return { code, ...JSON.parse(stdout) };
  }

  /** The `data` of a command that must succeed. */
  async ok(...args: string[]) {
    const { code, error, data } = await this.json(...args);
    expect({ code, error, stuck: error && data?.tasks }).toEqual({ code: 0 });
    return data;
  }

  /** Runs a plan that must finish. */
  run(plan: string, ...flags: string[]) {
    return this.ok("run", plan, ...flags);
  }

  /** Runs a plan that must end up needing a person, and gives its `data`. */
  async runStuck(plan: string, ...flags: string[]) {
    const result = await this.json("run", plan, ...flags);
    expect(result).toMatchObject({ code: 1, ok: false, error: { code: "unfinished" } });
    return result.data;
  }

  task(id: string) {
    return this.ok("task", "show", id);
  }

  /** Waits until nothing more in the plan can move. */
  settled(plan = "p") {
    return this.ok("plan", "show", plan, "--watch");
  }

  /** Waits until the task has the status, and gives it. */
  reaches(id: string, status: string) {
    return until(() => this.task(id).then((task) => task.status === status && task), 100);
  }

  /** Runs a `fix` as a user would paste it. It must succeed. */
  async paste(fix: string) {
    const result = await this.spawn("/bin/sh", ["-c", fix]).done;
    expect(result, result.output).toMatchObject({ code: 0 });
    return result;
  }

  async controllerPid(): Promise<number | null> {
    return (await this.ok("controller", "status")).pid;
  }

  /** The hosts of this home that are alive. */
  hostPids(): number[] {
    const launches = join(this.env.TOWLINE_HOME, "launches");
    return readdirSync(launches).flatMap((id) => {
      try {
        const { pid } = JSON.parse(readFileSync(join(launches, id, "claim"), "utf8"));
        return isRunning(pid) ? [pid] : [];
      } catch {
        return [];
      }
    });
  }
}

/** `{a: "delivered", …}` from a plan's `data`. */
export function statuses(plan: { tasks: { id: string; status: string }[] }) {
  return Object.fromEntries(plan.tasks.map(({ id, status }) => [id.split("/")[1], status]));
}

/** `["work", "repair"]` from a task's `data`. */
export function kindsOf(task: { attempts: { kind: string }[] }) {
  return task.attempts.map(({ kind }) => kind);
}
