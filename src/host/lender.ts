import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type AgentProcess, PACKET, type ShellResult, type TurnControls, type TurnHost } from "../agents/driver.ts";
import type { HostEvent } from "../core/launch.ts";
import type { LimitReport } from "../core/provider.ts";
import { oneLine } from "../core/text.ts";
import type { UsageDelta } from "../core/usage.ts";
import type { Stopwatch } from "../system/awake.ts";
import type { Host, Step } from "./host.ts";
import { SHELL, startLogged } from "./job.ts";
import { boundLog, lastLine, readLog } from "./log.ts";
import { LAUNCH_FILES } from "./protocol.ts";

/** Runs `$1`, and leaves its exit code in the file `$2`. */
const RECORD_EXIT = `${SHELL} -c "$1"; code=$?; echo $code >"$2"; exit $code`;
const ACTIVITY_EVERY = 1000;
const KEPT_STDERR = 4000;

/** Lends a driver its processes and the journal, and takes them back afterwards. */
export class Lender implements TurnHost {
  readonly log: string;
  /** Whether anything was written to the agent. If not, it cannot have used a token. */
  hasSent = false;
  private readonly steps: Step[] = [];
  private isOver = false;

  constructor(
    private readonly host: Host,
    private readonly stopwatch: Stopwatch,
    private readonly isReviewer = false,
  ) {
    this.log = join(host.folder, LAUNCH_FILES.transcript);
  }

  async spawn(program: string, args: string[], env?: Record<string, string>): Promise<AgentProcess> {
    // A virtual environment in the commit would otherwise come first, and could supply the reviewer's program.
    const path: Record<string, string> = this.isReviewer ? { PATH: this.host.environment.PATH ?? "/usr/bin:/bin" } : {};
    const step = await this.own(() => this.host.start(program, args, "pipe", { ...path, ...env }));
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
    const step = await this.own(() => startLogged(this.host, argv, this.log, stdin));
    const watch = setInterval(() => this.activity(lastLine(this.log)), ACTIVITY_EVERY);
    const { exitCode } = await step.exited;
    clearInterval(watch);
    return { exitCode, output: this.host.redact(readLog(this.log)) };
  }

  session(id: string): void {
    this.record({ type: "session", id });
  }

  activity(text: string): void {
    if (!this.isOver) this.host.activity(text);
  }

  transcript(text: string): void {
    appendFileSync(this.log, text.endsWith("\n") ? text : `${text}\n`);
    boundLog(this.log);
  }

  sending(id: string): void {
    this.hasSent = true;
    this.record({ type: "sending", message: id === PACKET ? undefined : id });
  }

  received(id: string): void {
    this.record({ type: "received", message: id === PACKET ? undefined : id });
    if (id === PACKET) this.host.inbox.open();
    else this.transcript(`! Took the message ${id}.`);
  }

  controls(controls: TurnControls): void {
    this.host.inbox.attach(controls);
  }

  usage(delta: UsageDelta, counters?: unknown): void {
    this.record({ type: "usage", delta, counters });
  }

  limits(report: LimitReport): void {
    this.record({ type: "limits", report });
  }

  async permit(request: string): Promise<boolean> {
    const text = oneLine(request, 2000);
    const allowed = await this.stopwatch.pausedFor(this.host.inbox.permit(`May the worker do this? ${text}`));
    this.transcript(`! ${allowed ? "Allowed" : "Denied"}: ${text}`);
    return allowed;
  }

  /** Gives each process `grace` milliseconds to exit by itself once its input is closed. */
  async endProcesses(grace: number): Promise<void> {
    for (const step of this.steps.splice(0)) {
      step.child.stdin?.end();
      await Promise.race([step.exited, sleep(grace)]);
      await step.end();
    }
  }

  /** A driver that has not returned by now can start and report nothing more. */
  async takeBack(grace: number): Promise<void> {
    this.host.inbox.close();
    await this.endProcesses(grace);
    this.isOver = true;
    await this.endProcesses(0);
  }

  private async own(start: () => Promise<Step>): Promise<Step> {
    if (this.isOver) throw new Error("The turn is over");
    const step = await start();
    this.steps.push(step);
    return step;
  }

  private record(event: HostEvent): void {
    if (!this.isOver) this.host.record(event);
  }
}
