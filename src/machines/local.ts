import { existsSync, readdirSync, statfsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { profileOf } from "../agents/profiles.ts";
import type { Worktree } from "../core/launch.ts";
import { looseRef } from "../git/delivery.ts";
import { type Git, GitError } from "../git/git.ts";
import { WorktreeFolder, type WorktreeSpec } from "../git/worktree.ts";
import type { LaunchSpec } from "../host/protocol.ts";
import { DOORBELL } from "../system/doorbell.ts";
import type { Home } from "../system/home.ts";
import { spawnDetached } from "../system/programs.ts";
import { LocalHost } from "./local-host.ts";
import type { Follower, HostHandle, Machine } from "./machine.ts";

export class LocalMachine implements Machine {
  readonly profileOf = profileOf;

  constructor(private readonly home: Home) {}

  /** Returns once the host is listening, or has exited. */
  launch(spec: LaunchSpec): Promise<void> {
    return new Promise((resolve) => {
      const child = spawnDetached(this.home, "host", [spec.id], ["pipe", "pipe", "inherit"]);
      child.once("error", () => resolve());
      child.stdin?.on("error", () => {}).end(JSON.stringify(spec));
      child.stdout?.once("close", resolve).once("data", () => child.stdout?.destroy());
    });
  }

  follow(launch: string, offset: number, follower: Follower): HostHandle {
    return new LocalHost(this.home, launch, offset, follower);
  }

  hosts(): string[] {
    return readdirSync(join(this.home.root, this.home.socket(""))).filter((name) => name !== DOORBELL);
  }

  async collect(worktree: Worktree, ref: string, mirror: Git, mirrorRef: string): Promise<string | undefined> {
    const gitDir = join(worktree.path, ".git");
    if (!existsSync(gitDir)) return undefined;
    try {
      await mirror.fetch(gitDir, [`+${ref}:${mirrorRef}`]);
    } catch (error) {
      if (error instanceof GitError && error.result.stderr.includes("couldn't find remote ref")) return undefined;
      throw error;
    }
    return mirror.commitOf(mirrorRef);
  }

  peek({ path }: Worktree, branch: string): string | undefined {
    return looseRef(join(path, ".git"), branch);
  }

  async discard(worktree: WorktreeSpec): Promise<void> {
    await new WorktreeFolder(worktree, {}).remove();
  }

  forget(launch: string): Promise<void> {
    return rm(this.home.launch(launch), { recursive: true, force: true });
  }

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
