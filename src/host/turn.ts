import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentProcess, ShellResult, TurnHost, TurnResult } from "../agents/driver.ts";
import { runTurn } from "../agents/drivers.ts";
import type { TurnEnd } from "../core/attempt.ts";
import { excerptOf } from "../core/excerpt.ts";
import { formatDuration } from "../core/text.ts";
import { awakeTimeout } from "../system/awake.ts";
import type { Host, Step } from "./host.ts";
import { SHELL, startLogged } from "./job.ts";
import { boundLog, lastLine, readLog } from "./log.ts";
import { type AttemptWork, LAUNCH_FILES } from "./protocol.ts";
import { turnEnd } from "./turn-end.ts";

/** Runs `$1`, and leaves its exit code in the file `$2`. */
const RECORD_EXIT = `${SHELL} -c "$1"; code=$?; echo $code >"$2"; exit $code`;
const ACTIVITY_EVERY = 1000;
/** How long an agent whose turn has ended may take to store its session and exit. */
const EXIT_GRACE = 2000;
const KEPT_STDERR = 4000;

/** Lends a driver its processes, and ends them afterwards. */
class Lender implements TurnHost {
  readonly steps: Step[] = [];
  readonly log: string;

  constructor(private readonly host: Host) {
    this.log = join(host.folder, LAUNCH_FILES.transcript);
  }

  async spawn(program: string, args: string[], env?: Record<string, string>): Promise<AgentProcess> {
    const step = await this.host.start(program, args, "pipe", env);
    this.steps.push(step);
    const { stdin, stdout, stderr } = step.child;
    if (!stdin || !stdout || !stderr) throw new Error(`${program} has no pipes`);
    let said = "";
    stdin.on("error", () => {});
    stderr.setEncoding("utf8").on("data", (text: string) => {
      said = (said + text).slice(-KEPT_STDERR);
    });
    // What the agent left running may hold its pipes open, and its last words are still in them.
    const drained = new Promise((resolve) => stderr.once("close", resolve));
    const exited = step.exited.then(async ({ code, signal }) => {
      await step.end();
      await Promise.race([drained, sleep(100)]);
      return { code, signal, stderr: said };
    });
    return { stdin, stdout, exited };
  }

  async shell(command: string, stdin: string): Promise<ShellResult> {
    const argv = [SHELL, "-c", RECORD_EXIT, "towline", command, join(this.host.folder, LAUNCH_FILES.exit)];
    const step = await startLogged(this.host, argv, this.log, stdin);
    this.steps.push(step);
    const watch = setInterval(() => this.activity(lastLine(this.log)), ACTIVITY_EVERY);
    const { exitCode } = await step.exited;
    clearInterval(watch);
    return { exitCode, output: this.host.redact(readLog(this.log)) };
  }

  session(id: string): void {
    this.host.record({ type: "session", id });
  }

  activity(text: string): void {
    this.host.activity(text);
  }

  transcript(text: string): void {
    appendFileSync(this.log, text.endsWith("\n") ? text : `${text}\n`);
    boundLog(this.log);
  }

  async endProcesses(grace: number): Promise<void> {
    for (const step of this.steps.splice(0)) {
      step.child.stdin?.end();
      await Promise.race([step.exited, sleep(grace)]);
      await step.end();
    }
  }
}

/** Runs the agent's turn, and records how it ended. When this returns, nothing that the agent started is running. */
export async function takeTurn(
  host: Host,
  { agent, packet, resume }: NonNullable<AttemptWork["turn"]>,
): Promise<TurnEnd> {
  const lender = new Lender(host);
  const command = agent.kind === "command" ? agent.command : agent.name;
  const turn = { agent, worktree: host.spec.worktree.path, packet: host.redact(packet) };
  const converse = async (): Promise<TurnResult> => {
    const result = await runTurn({ ...turn, resume }, lender);
    if (result.outcome !== "unresumable") return result;
    await lender.endProcesses(0);
    lender.transcript(`! The session could not be resumed, so a new one takes over: ${result.message}`);
    return runTurn({ ...turn, resume: null }, lender);
  };

  host.throwIfStopped();
  host.record({ type: "turn-started", command });
  host.activity(`running ${agent.kind === "command" ? "the command" : agent.name}`);
  const { timeout } = host.spec.settings;
  const result = await new Promise<TurnResult | undefined>((resolve, reject) => {
    const timer = awakeTimeout(timeout, () => resolve(undefined));
    void converse().then(resolve, reject).finally(timer.cancel);
  });
  // A program that is asked to end may well exit with 0.
  const cutShort = host.stopped && (agent.kind === "command" || result?.outcome !== "finished");
  const end: TurnEnd = cutShort
    ? { outcome: "interrupted", message: "It was stopped." }
    : result
      ? turnEnd(result, command, lender.log, host.secrets)
      : timedOut(host, command, lender.log);
  host.record({ type: "turn-ended", turn: end });
  await lender.endProcesses(result ? EXIT_GRACE : 0);
  return end;
}

function timedOut(host: Host, command: string, log: string): TurnEnd {
  const problem = `timed out after ${formatDuration(host.spec.settings.timeout)}`;
  return {
    outcome: "failed",
    failure: { kind: "agent", command, problem, excerpt: excerptOf(host.redact(readLog(log))), log },
  };
}
