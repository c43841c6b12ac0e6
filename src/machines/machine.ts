import type { Profiler } from "../agents/profile.ts";
import type { HostEvent, Worktree } from "../core/launch.ts";
import type { Environment } from "../core/plan.ts";
import type { Git } from "../git/git.ts";
import type { WorktreeSpec } from "../git/worktree.ts";
import type { HostCommand, LaunchSpec } from "../host/protocol.ts";

export interface Follower {
  /** New events, and the offset just past them. The last that a launch ever has is `ended`. */
  events(events: HostEvent[], offset: number): void;
  /** The host answered, and holds this environment. */
  reached(environment: Environment): void;
  /** The host is gone, and all its events have been given. */
  gone(): void;
}

export interface HostHandle {
  /** Gets there once the host can be reached, however often it is sent. A host that does not obey a `stop` is killed. */
  send(command: HostCommand): void;
}

/** The controller's only way to a worktree or a host. */
export interface Machine {
  /** Never rejects: following the launch tells whether a host took it up. */
  launch(spec: LaunchSpec): Promise<void>;
  /** If the host dies, its processes are ended and its journal is brought to an end. */
  follow(launch: string, offset: number, follower: Follower): HostHandle;
  /** The launches that may still have a host. */
  hosts(): string[];
  /** Brings a ref of a worktree into the mirror, and gives its commit. Undefined when the worktree has no such ref. */
  collect(worktree: Worktree, ref: string, mirror: Git, mirrorRef: string): Promise<string | undefined>;
  /** Where a branch of a worktree is, if that can be told cheaply. */
  peek(worktree: Worktree, branch: string): string | undefined;
  /** Removes a check worktree that has no `teardown`, with no host. */
  discard(worktree: WorktreeSpec): Promise<void>;
  /** Removes an ended launch's journal and logs. */
  forget(launch: string): Promise<void>;
  /** In bytes, where the worktrees are. */
  freeSpace(): number;
  profileOf: Profiler;
  isPortFree(port: number): Promise<boolean>;
}
