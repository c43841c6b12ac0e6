import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:os";
import { text } from "node:stream/consumers";
import type { AgentProcess, ShellResult, TurnControls, TurnHost } from "../../../src/agents/driver.ts";
import { NO_TOKENS, plus } from "../../../src/agents/tokens.ts";
import type { LimitReport } from "../../../src/core/provider.ts";
import type { Tokens, UsageDelta } from "../../../src/core/usage.ts";
import { endTree, identify, LAUNCH_MARKER, type ProcessId, signal } from "../../../src/system/process-tree.ts";
import { PulseHost } from "./pulse-host.ts";

const EXIT_GRACE = 5_000;

/** The least of a host that a driver needs. It keeps all that the driver tells it. */
export class TestHost extends PulseHost implements TurnHost {
  args: string[] = [];
  sessions: string[] = [];
  activities: string[] = [];
  text = "";
  /** Such as "sending packet" and "received packet", in order. */
  mail: string[] = [];
  deltas: UsageDelta[] = [];
  counters: unknown = null;
  reports: LimitReport[] = [];
  questions: string[] = [];
  given: TurnControls | undefined;
  /** These are called in the same tick as the driver's report. */
  onSession = (): void => {};
  onTranscript = (_text: string): void => {};
  answer = async (_question: string): Promise<boolean> => false;
  private readonly marker = randomUUID();
  private readonly leaders: ProcessId[] = [];
  private running?: { child: ChildProcess; exited: Promise<unknown> };

  constructor(
    private readonly worktree: string,
    private readonly env: Record<string, string>,
  ) {
    super(worktree, env);
  }

  get tokens(): Tokens {
    return this.deltas.reduce(plus, NO_TOKENS);
  }

  get cost(): number {
    return this.deltas.reduce((sum, { cost }) => sum + (cost ?? 0), 0);
  }

  async spawn(program: string, args: string[], extra?: Record<string, string>): Promise<AgentProcess> {
    this.args = args;
    const env = { ...this.env, ...extra, [LAUNCH_MARKER]: this.marker };
    const child = spawn(program, args, { cwd: this.worktree, env, detached: true });
    await once(child, "spawn");
    if (child.pid) this.leaders.push(identify(child.pid));
    let stderr = "";
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    const exited = once(child, "close").then(([code, signal]) => ({ code, signal, stderr }));
    this.running = { child, exited };
    return { stdin: child.stdin, stdout: child.stdout, exited };
  }

  async shell(command: string, input: string): Promise<ShellResult> {
    const { stdin, stdout, exited } = await this.spawn("/bin/sh", ["-c", command]);
    stdin.end(input);
    const [output, { code, signal }] = await Promise.all([text(stdout), exited]);
    this.transcript(output);
    return { exitCode: code ?? 128 + constants.signals[signal as NodeJS.Signals], output };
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
    this.onTranscript(text);
  }

  sending(id: string): void {
    this.mail.push(`sending ${id}`);
  }

  received(id: string): void {
    this.mail.push(`received ${id}`);
  }

  controls(controls: TurnControls): void {
    this.given = controls;
  }

  usage(delta: UsageDelta, counters?: unknown): void {
    this.deltas.push(delta);
    if (counters !== undefined) this.counters = JSON.parse(JSON.stringify(counters));
  }

  limits(report: LimitReport): void {
    this.reports.push(report);
  }

  permit(request: string): Promise<boolean> {
    this.questions.push(request);
    return this.answer(request);
  }

  steer(id: string, text: string): boolean {
    return this.given?.steer(id, text) ?? false;
  }

  interrupt(): void {
    this.noteInterrupt();
    if (this.given) this.given.interrupt();
    else this.kill("SIGTERM");
  }

  /** Signals the agent's process group. */
  kill(name: NodeJS.Signals): void {
    const pid = this.running?.child.pid;
    if (pid) signal(-pid, name);
  }

  /** As the real host does after a turn: close stdin, wait briefly, end what is left. */
  async end(): Promise<void> {
    const endAll = () => endTree({ marker: this.marker, leaders: this.leaders });
    const timer = setTimeout(endAll, EXIT_GRACE);
    this.running?.child.stdin?.end();
    await this.running?.exited;
    clearTimeout(timer);
    await endAll();
    await this.settled;
    this.running = undefined;
  }
}
