import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type AgentProcess,
  PACKET,
  type ShellResult,
  type ToolCall,
  type TurnControls,
  type TurnHost,
} from "../agents/driver.ts";
import type { HostEvent } from "../core/launch.ts";
import type { LimitReport } from "../core/provider.ts";
import type { KillReason } from "../core/pulse.ts";
import { oneLine } from "../core/text.ts";
import type { UsageDelta } from "../core/usage.ts";
import type { Stopwatch } from "../system/awake.ts";
import { Calls } from "./calls.ts";
import type { Host, Step } from "./host.ts";
import { SHELL, startLogged } from "./job.ts";
import { boundLog, lastLine, lastLineOf, readLog } from "./log.ts";
import { LAUNCH_FILES } from "./protocol.ts";

/** Runs `$1`, and leaves its exit code in the file `$2`. */
const RECORD_EXIT = `${SHELL} -c "$1"; code=$?; echo $code >"$2"; exit $code`;
const ACTIVITY_EVERY = 1000;
const KEPT_STDERR = 4000;
/** How long the end of a turn waits for a fact that is only for the report. */
const REPORT_GRACE = 1000;

interface Lent {
  step: Step;
  /** Settles once its exit is in the journal. */
  recorded: Promise<unknown>;
}

interface Ending {
  /** Why the turn was cut short. */
  reason: KillReason | null;
  isParked?: boolean;
}

/** Lends a driver its processes and the journal, and takes them back afterwards. */
export class Lender implements TurnHost {
  readonly log: string;
  /** Whether anything was written to the agent. If not, it cannot have used a token. */
  hasSent = false;
  /** The transcript's last line is Towline's own. */
  private endsWithNotice = false;
  private readonly lent: Lent[] = [];
  private readonly calls: Calls;
  /** Set when the turn has ended. An interrupt that comes later is not why the agent went. */
  private ending: Ending | undefined;
  private readonly lingering = new Set<Step>();
  private isOver = false;

  constructor(
    private readonly host: Host,
    private readonly stopwatch: Stopwatch,
    private readonly isReviewer = false,
  ) {
    this.log = join(host.folder, LAUNCH_FILES.transcript);
    this.calls = new Calls({
      git: host.worktree.git,
      record: (event) => this.record(event),
      redact: (text) => host.redact(text),
      isInterrupted: () => host.inbox.interrupted,
    });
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
    const exited = this.lend(step, async () => {
      await step.end();
      await Promise.race([drained, sleep(100)]);
      return lastLineOf(said, this.host.secrets, said.length === KEPT_STDERR);
    }).then(({ code, signal }) => ({ code, signal, stderr: said }));
    return { stdin, stdout, exited };
  }

  async shell(command: string, stdin: string): Promise<ShellResult> {
    const argv = [SHELL, "-c", RECORD_EXIT, "towline", command, join(this.host.folder, LAUNCH_FILES.exit)];
    const step = await this.own(() => startLogged(this.host, argv, this.log, stdin));
    let before = "";
    const watch = setInterval(() => {
      const line = lastLine(this.log, this.host.secrets);
      this.activity(line);
      // The same line over again is a heartbeat.
      if (line !== before) this.record({ type: "call-output" });
      before = line;
    }, ACTIVITY_EVERY);
    const { exitCode } = await this.lend(step, async () => "");
    clearInterval(watch);
    return { exitCode, output: this.host.redact(readLog(this.log)) };
  }

  session(id: string): void {
    this.record({ type: "session", id });
  }

  activity(text: string): void {
    if (!this.isOver) this.host.activity(text);
  }

  callBegan(call: ToolCall): void {
    if (!this.ending) this.calls.callBegan(call);
  }

  callEnded(id: string, succeeded: boolean): void {
    // A program that is asked to end may well exit with 0.
    if (!this.ending && !this.host.stopped) this.calls.callEnded(id, succeeded);
  }

  callDenied(id: string): void {
    this.calls.callDenied(id);
  }

  callAwaited(id: string): void {
    this.calls.callAwaited(id);
  }

  responseBegan(by?: string): void {
    this.calls.responseBegan(by);
  }

  transcript(text: string): void {
    this.endsWithNotice = text.startsWith("! ");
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
    for (const { step, recorded } of this.lent.splice(0)) {
      step.child.stdin?.end();
      await Promise.race([step.exited, sleep(grace)]);
      this.lingering.add(step);
      await step.end();
      await Promise.race([recorded, sleep(REPORT_GRACE)]);
    }
  }

  /** A driver that has not returned by now can start and report nothing more. */
  async takeBack(grace: number, ending: Ending = { reason: null }): Promise<void> {
    this.ending = ending;
    this.host.inbox.close();
    await this.endProcesses(grace);
    await Promise.race([this.calls.settled, sleep(REPORT_GRACE)]);
    this.isOver = true;
    await this.endProcesses(0);
  }

  private async own(start: () => Promise<Step>): Promise<Step> {
    if (this.isOver) throw new Error("The turn is over");
    return start();
  }

  /** Keeps the process to be taken back, and records its exit. */
  private lend(step: Step, lastError: () => Promise<string>): Step["exited"] {
    const recorded = step.exited.then(async (exit) => {
      const [at, killed] = [Date.now(), this.whyKilled(step)];
      const logged = this.endsWithNotice ? "" : lastLine(this.log, this.host.secrets);
      const said = await lastError();
      // Unless it failed by itself, its stderr ends with some warning from long before.
      const line = exit.code && !killed ? said || logged : logged || said;
      this.record({ type: "exited", code: exit.code, signal: exit.signal, lastLine: line, killed, at });
      return exit;
    });
    this.lent.push({ step, recorded });
    return recorded;
  }

  private whyKilled(step: Step): KillReason | null {
    const { stopped, inbox } = this.host;
    const reason = this.ending ? this.ending.reason : inbox.reason;
    if (reason || stopped) return reason ?? "stopped";
    // An agent that is slow to exit is ended after any turn, which is ordinary. A parked one may have had more in hand.
    return this.ending?.isParked && this.lingering.has(step) ? "parked and lingering" : null;
  }

  private record(event: HostEvent): void {
    if (!this.isOver) this.host.record(event);
  }
}
