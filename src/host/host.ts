import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { LAUNCH_HOME } from "../core/identity.ts";
import type { HostEvent } from "../core/launch.ts";
import type { Environment } from "../core/plan.ts";
import { redact, secretsOf } from "../core/secrets.ts";
import { WorktreeFolder } from "../git/worktree.ts";
import { effect } from "../system/effect.ts";
import type { Home } from "../system/home.ts";
import { endTree, identify, LAUNCH_MARKER, type ProcessId, WORKTREE_MARKER } from "../system/process-tree.ts";
import { Inbox } from "./inbox.ts";
import type { LaunchSpec } from "./protocol.ts";

/** Unwinds the work of a host that was told to stop. */
export class Stopped extends Error {}

/** One child, in a process group of its own. */
export interface Step {
  child: ChildProcess;
  /** `exitCode` is as a shell gives it: 128 plus the number, after a signal. */
  exited: Promise<{ code: number | null; signal: string | null; exitCode: number }>;
  /** Ends the child and all that it started. */
  end(): Promise<void>;
}

/** What every part of a launch's work shares: its worktree, its journal and its processes. */
export class Host {
  readonly worktree: WorktreeFolder;
  readonly secrets: string[];
  readonly folder: string;
  readonly inbox: Inbox;
  stopped = false;
  onActivity: (() => void) | undefined;
  readonly environment: Environment;
  private readonly leaders: ProcessId[] = [];
  private lastActivity = "";

  constructor(
    readonly spec: LaunchSpec,
    readonly home: Home,
    readonly record: (event: HostEvent) => void,
  ) {
    this.environment = {
      ...spec.environment,
      ...spec.variables,
      [LAUNCH_MARKER]: spec.id,
      [LAUNCH_HOME]: home.root,
      [WORKTREE_MARKER]: spec.worktree.name,
    };
    this.worktree = new WorktreeFolder(spec.worktree, this.environment);
    this.secrets = secretsOf(this.environment);
    this.folder = home.launch(spec.id);
    this.inbox = new Inbox(record, (text) => this.redact(text));
  }

  redact(text: string): string {
    return redact(text, this.secrets);
  }

  activity(text: string): void {
    if (text && text !== this.lastActivity) this.record({ type: "activity", text: this.redact(text) });
    this.lastActivity = text;
    this.onActivity?.();
  }

  throwIfStopped(): void {
    if (this.stopped) throw new Stopped();
  }

  async start(program: string, args: string[], stdio: StdioOptions, env: Environment = {}): Promise<Step> {
    this.throwIfStopped();
    const marker = `${this.spec.id}.${this.leaders.length}`;
    const cwd = this.spec.worktree.path;
    const child = effect("host.spawn", () =>
      spawn(program, args, {
        cwd,
        stdio,
        detached: true,
        env: { ...this.environment, ...this.virtualEnv(), PWD: cwd, ...env, [LAUNCH_MARKER]: marker },
      }),
    );
    if (child.pid === undefined) await once(child, "spawn");
    const leader = identify(child.pid ?? 0);
    this.leaders.push(leader);
    this.record({ type: "spawned", ...leader });
    const exited: Step["exited"] = new Promise((resolve) => {
      child.once("exit", (code, signal) =>
        resolve({ code, signal, exitCode: code ?? 128 + (signal ? constants.signals[signal] : 0) }),
      );
    });
    return { child, exited, end: () => endTree({ marker, leaders: [leader] }) };
  }

  /** Ends every process of the launch, git's too. */
  endProcesses(): Promise<void> {
    return endTree({ marker: this.spec.id, leaders: this.leaders });
  }

  stop(): Promise<void> {
    this.stopped = true;
    return this.endProcesses();
  }

  /** The user's own virtual environment was dropped, so the one that `setup` made takes its place. */
  private virtualEnv(): Environment {
    const root = [".venv", "venv"]
      .map((name) => this.worktree.file(name))
      .find((path) => existsSync(join(path, "pyvenv.cfg")));
    return root ? { VIRTUAL_ENV: root, PATH: `${join(root, "bin")}:${this.environment.PATH ?? "/usr/bin:/bin"}` } : {};
  }
}
