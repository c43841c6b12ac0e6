import type { Effect } from "../../../src/core/effects.ts";
import type { WriteKind } from "../../support/forge/traffic.ts";
import type { World } from "./world.ts";

export interface Scene {
  /** Each kills its process the first time that the scene comes to it. */
  crashes: Effect[];
  play(world: World): Promise<unknown>;
}

/** What a story comes to, with crashes as without. */
export interface Ending {
  statuses: Record<string, string>;
  /** How many turns each task's worker finishes. */
  turns: Record<string, number>;
  /** How often Towline moves the base. */
  landings?: number;
  /** The writes that the forge is meant to turn down. */
  refusals?: WriteKind[];
}

export interface Story {
  name: string;
  onForge?: true;
  scenes: Scene[];
  ending: Ending;
}
