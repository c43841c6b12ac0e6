import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { acpDriver } from "../../../src/agents/acp/driver.ts";
import type { AcpAgent } from "../../../src/agents/acp/presets.ts";
import type { AgentProcess, Turn, TurnControls, TurnHost } from "../../../src/agents/driver.ts";
import { hasCode } from "../../../src/core/errors.ts";
import type { UsageDelta } from "../../../src/core/usage.ts";
import { PulseHost } from "./pulse-host.ts";

const EXIT_GRACE = 5_000;

/** The least of a host that the ACP driver needs. It keeps all that the driver tells it. */
export class AcpHost extends PulseHost implements TurnHost {
  sessionId: string | undefined;
  /** Such as "sending packet" and "received m1", in order. */
  mail: string[] = [];
  activities: string[] = [];
  text = "";
  deltas: UsageDelta[] = [];
  counters: unknown = null;
  questions: string[] = [];
  answer = async (_request: string): Promise<boolean> => false;
  private given?: TurnControls;
  private readonly events = new EventEmitter();
  private running?: { child: ChildProcess; exited: Promise<unknown> };

  constructor(
    private readonly worktree: string,
    private readonly env: Record<string, string>,
  ) {
    super(worktree, env);
  }

  async spawn(program: string, args: string[], env?: Record<string, string>): Promise<AgentProcess> {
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
    this.sessionId = id;
  }

  activity(text: string): void {
    this.activities.push(text);
    this.events.emit("change");
  }

  transcript(text: string): void {
    this.text += text;
  }

  sending(id: string): void {
    this.mail.push(`sending ${id}`);
  }

  received(id: string): void {
    this.mail.push(`received ${id}`);
    this.events.emit("change");
  }

  controls(controls: TurnControls): void {
    this.given = controls;
    this.events.emit("change");
  }

  usage(delta: UsageDelta, counters?: unknown): void {
    this.deltas.push(delta);
    this.counters = JSON.parse(JSON.stringify(counters ?? null));
  }

  limits(): void {}

  permit(request: string): Promise<boolean> {
    this.questions.push(request);
    this.events.emit("change");
    return this.answer(request);
  }

  /** The turn's controls, once it has some and the fact holds. */
  async when(fact = (): unknown => true): Promise<TurnControls> {
    while (!this.given || !fact()) await once(this.events, "change");
    return this.given;
  }

  /** Kills the agent's process group. */
  kill(): void {
    const pid = this.running?.child.pid;
    try {
      if (pid) process.kill(-pid, "SIGKILL");
    } catch (error) {
      if (!hasCode(error, "ESRCH", "EPERM")) throw error;
    }
  }

  /** As the real host does after a turn: close stdin, wait briefly, end what is left. */
  async end(): Promise<void> {
    const timer = setTimeout(() => this.kill(), EXIT_GRACE);
    this.running?.child.stdin?.end();
    await this.running?.exited;
    clearTimeout(timer);
    this.kill();
    this.running = undefined;
  }
}

export type TurnOptions = Partial<Omit<Turn, "agent">> & { attempt?: number; model?: string };

/** A fresh HOME and a worktree for one test of an ACP agent. All are gone when the test ends. */
export function acpRig(spec: Pick<AcpAgent, "command" | "preset">, prepare: (home: string) => Record<string, string>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "towline-acp-")));
  const home = join(root, "home");
  const worktree = join(root, "work tree");
  const hosts: AcpHost[] = [];
  onTestFinished(async () => {
    await Promise.all(hosts.map((host) => host.end()));
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  });

  const environment = { ...prepare(home), TMPDIR: join(root, "tmp") };
  mkdirSync(environment.TMPDIR);
  execFileSync("git", ["init", "--quiet", worktree], { env: environment });
  const agent: AcpAgent = { name: "mine", kind: "acp", model: null, ...spec };

  function newHost(): AcpHost {
    const host = new AcpHost(worktree, environment);
    hosts.push(host);
    return host;
  }

  /** `result` settles once the turn is over and its process is gone. */
  function start({ attempt = 1, model, ...rest }: TurnOptions = {}) {
    const host = newHost();
    const turn: Turn<AcpAgent> = {
      agent: { ...agent, model: model ?? null },
      worktree,
      environment,
      packet: `# Task plan/a, attempt ${attempt} (${attempt === 1 ? "work" : "repair"})\n\nDo it.`,
      permissions: "workspace",
      network: false,
      resume: null,
      counters: null,
      tools: null,
      costLimit: null,
      ...rest,
    };
    return { host, result: acpDriver.run(turn, host).finally(() => host.end()) };
  }

  function readBack(session: string, marks: string[]): Promise<string[] | null> {
    const host = newHost();
    return acpDriver.readBack({ agent, worktree, environment }, session, marks, host).finally(() => host.end());
  }

  return { root, home, worktree, start, readBack };
}
