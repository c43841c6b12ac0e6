import type { AgentSpec, Reach, TaskSettings } from "../core/definition.ts";
import type { HostEvent, Worktree } from "../core/launch.ts";
import type { AgentFacts } from "../core/machine.ts";
import type { Environment } from "../core/plan.ts";
import type { Git } from "../git/git.ts";
import type { WorktreeSpec } from "../git/worktree.ts";
import type { HostCommand, LaunchSpec } from "../host/protocol.ts";
import type { Folders } from "../system/home.ts";

export interface Follower {
  /** New events, and the offset just past them. The last that a launch ever has is `ended`. */
  events(events: HostEvent[], offset: number): void;
  /** The host answered, and holds this environment. A joined machine's holds none of the plan's. */
  reached(environment: Environment | undefined): void;
  /** The host is gone, and all its events have been given. */
  gone(): void;
}

export interface HostHandle {
  /** Gets there once the host can be reached, however often it is sent. A host that does not obey a `stop` is killed. */
  send(command: HostCommand): void;
  /** On a joined machine: ends the launch here with no word from its host, which is stopped once it can be reached. */
  letGo?(): void;
}

/** `at` is a commit of it that the mirror has. */
export type Collectable = WorktreeSpec & { at: string | null };

/** The controller's only way to a worktree or a host. */
export interface Machine {
  /** Never rejects: following the launch tells whether a host took it up. */
  launch(spec: LaunchSpec): Promise<void>;
  /** If the host dies, its processes are ended and its journal is brought to an end. */
  follow(launch: string, offset: number, follower: Follower): HostHandle;
  /** Brings a ref of a worktree into the mirror, and gives its commit. Undefined when the worktree has no such ref. */
  collect(worktree: Collectable, ref: string, mirror: Git, mirrorRef: string): Promise<string | undefined>;
  /** Where a branch of a worktree is, if that can be told cheaply. */
  peek(worktree: Worktree, branch: string): string | undefined;
  /** Removes a check worktree that has no `teardown`, with no host. */
  discard(worktree: WorktreeSpec): Promise<void>;
  /** Undefined until a joined machine has answered. `environment` is the plan's, which only the local one goes by. */
  agentFacts(
    agent: AgentSpec,
    settings: Reach & Pick<TaskSettings, "env">,
    environment: Environment,
  ): AgentFacts | undefined;
  readonly folders: Folders;
  isPortFree(port: number): Promise<boolean>;
}
