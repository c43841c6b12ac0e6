import type { ChildProcess } from "node:child_process";
import { existsSync, readdirSync, statfsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { mayBeInstalled } from "../agents/installed.ts";
import { profileOf } from "../agents/profiles.ts";
import type { AgentSpec, Reach, TaskSettings } from "../core/definition.ts";
import type { Worktree } from "../core/launch.ts";
import type { AgentFacts } from "../core/machine.ts";
import type { Environment } from "../core/plan.ts";
import { looseRef, readRef } from "../git/delivery.ts";
import { type Git, GitError } from "../git/git.ts";
import { WorktreeFolder, type WorktreeSpec } from "../git/worktree.ts";
import type { LaunchSpec } from "../host/protocol.ts";
import type { Folders, Home } from "../system/home.ts";
import { spawnDetached } from "../system/programs.ts";
import { LocalHost } from "./local-host.ts";
import type { Follower, HostHandle, Machine } from "./machine.ts";
import { Standby } from "./standby.ts";

interface HostOptions {
  /** Where hosts write their errors, if not where this process does. */
  errors?: number;
  /** How many to keep on standby. */
  standby?: number;
}

export class LocalMachine implements Machine {
  private readonly standby: Standby;

  constructor(
    private readonly home: Home,
    { errors, standby = 0 }: HostOptions = {},
  ) {
    const startHost = (label: string): ChildProcess => {
      const host = spawnDetached(home, "host", [label], ["pipe", "pipe", errors ?? "inherit"]);
      host.stdin?.on("error", () => {});
      return host;
    };
    this.standby = new Standby(startHost, standby);
  }

  get folders(): Folders {
    return this.home.folders;
  }

  agentFacts(agent: AgentSpec, settings: Reach & Pick<TaskSettings, "env">, environment: Environment): AgentFacts {
    const env = { ...environment, ...settings.env };
    const { program, account, loginAdvice, confined, overridingKey } = profileOf(agent, settings, env);
    return { isInstalled: mayBeInstalled(program, env), account, loginAdvice, confined, overridingKey };
  }

  /** Returns once the host is listening, or has exited. */
  launch(spec: LaunchSpec): Promise<void> {
    return new Promise((resolve) => {
      const child = this.standby.take(spec.id);
      child.once("error", () => resolve());
      child.stdin?.end(JSON.stringify(spec));
      // A host that waited may have died just now.
      if (child.stdout?.destroyed) resolve();
      child.stdout?.once("close", resolve).once("data", () => child.stdout?.destroy());
    });
  }

  follow(launch: string, offset: number, follower: Follower): HostHandle {
    return new LocalHost(this.home, launch, offset, follower);
  }

  /** The launches that may still have a host. */
  hosts(): string[] {
    return readdirSync(join(this.home.root, this.home.socket(""))).filter((name) => /^[0-9a-f]+$/.test(name));
  }

  /** The folders of the check worktrees that are there. */
  checkWorktrees(): string[] {
    const folder = this.folders.checkWorktree("");
    return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  }

  async collect(worktree: { path: string }, ref: string, mirror: Git, mirrorRef: string): Promise<string | undefined> {
    const gitDir = join(worktree.path, ".git");
    if (!existsSync(gitDir)) return undefined;
    try {
      await mirror.fetch(gitDir, [`+${ref}:${mirrorRef}`]);
    } catch (error) {
      if (error instanceof GitError && error.result.stderr.includes("couldn't find remote ref")) return undefined;
      throw error;
    }
    return readRef(mirror, mirrorRef);
  }

  peek({ path }: Worktree, branch: string): string | undefined {
    return looseRef(join(path, ".git"), branch);
  }

  async discard(worktree: WorktreeSpec): Promise<void> {
    await new WorktreeFolder(worktree, {}).remove();
  }

  /** Removes an ended launch's journal and logs, or the copies of a joined machine's. */
  forget(launch: string): Promise<void> {
    return rm(this.home.launch(launch), { recursive: true, force: true });
  }

  /** In bytes, where the worktrees are. */
  freeSpace(): number {
    const { bavail, bsize } = statfsSync(this.home.root);
    return bavail * bsize;
  }

  isPortFree(port: number): Promise<boolean> {
    return new Promise((resolve) => {
      const server = createServer().once("error", () => resolve(false));
      server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
    });
  }
}
