import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { AgentProcess, TurnHost } from "../../../src/agents/driver.ts";
import { hasCode } from "../../../src/core/errors.ts";

const EXIT_GRACE = 5_000;

/** The least of a host that a driver needs. It keeps all that the driver tells it. */
export class TestHost implements TurnHost {
  args: string[] = [];
  sessions: string[] = [];
  activities: string[] = [];
  text = "";
  /** Called in the same tick as the driver's report. */
  onSession = (): void => {};
  private running?: { child: ChildProcess; exited: Promise<unknown> };

  constructor(
    private readonly worktree: string,
    private readonly env: Record<string, string>,
  ) {}

  async spawn(program: string, args: string[], env?: Record<string, string>): Promise<AgentProcess> {
    this.args = args;
    const child = spawn(program, args, { cwd: this.worktree, env: { ...this.env, ...env }, detached: true });
    await once(child, "spawn");
    let stderr = "";
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    const exited = once(child, "close").then(([code, signal]) => ({ code, signal, stderr }));
    this.running = { child, exited };
    return { stdin: child.stdin, stdout: child.stdout, exited };
  }

  shell(): never {
    throw new Error("Only a command agent uses the shell.");
  }

  session(id: string): void {
    this.sessions.push(id);
    this.onSession();
  }

  activity(text: string): void {
    this.activities.push(text);
  }

  transcript(text: string): void {
    this.text += text;
  }

  /** Signals the agent's process group. */
  kill(signal: NodeJS.Signals): void {
    const pid = this.running?.child.pid;
    try {
      if (pid) process.kill(-pid, signal);
    } catch (error) {
      if (!hasCode(error, "ESRCH", "EPERM")) throw error;
    }
  }

  /** As the real host does after a turn: close stdin, wait briefly, end what is left. */
  async end(): Promise<void> {
    const timer = setTimeout(() => this.kill("SIGKILL"), EXIT_GRACE);
    this.running?.child.stdin?.end();
    await this.running?.exited;
    clearTimeout(timer);
    this.kill("SIGKILL");
    this.running = undefined;
  }
}
