import { existsSync, readFileSync, rmSync } from "node:fs";
import { expect, vi } from "vitest";
import { type Boundary, EFFECTS, type Effect } from "../../../src/core/effects.ts";
import { CRASH_FOLDER } from "../../../src/system/crash-points.ts";
import { isRunning, type Sandbox, until } from "../../support/sandbox.ts";

/** A point may lie a whole plan ahead. */
const PATIENCE = { timeout: 150_000 };

/** Arms the crash points of one boundary, and proves that each was hit. */
export class Crashes {
  private armed: readonly Effect[] = [];

  constructor(
    private readonly sandbox: Sandbox,
    readonly boundary: Boundary,
  ) {}

  arm(effects: readonly Effect[]) {
    this.armed = effects;
    for (const effect of effects) {
      rmSync(`${this.fileOf(effect)}.hit`, { force: true });
      this.sandbox.write(this.fileOf(effect), "");
    }
  }

  /** Waits until every armed point has killed the process that the table names. `nudge` runs between the looks. */
  async struck(nudge?: () => Promise<unknown>) {
    const missed = () => this.armed.filter((effect) => !this.victimOf(effect));
    await vi.waitUntil(() => missed().length === 0 || nudge?.().then(() => false), PATIENCE).catch(() => {});
    expect(missed(), `never hit ${this.boundary} the act`).toEqual([]);
    for (const effect of this.armed) {
      const [program, pid] = this.victimOf(effect).split(" ");
      expect(program, effect).toBe(EFFECTS[effect][0]);
      await until(() => !isRunning(Number(pid)));
    }
  }

  private victimOf(effect: Effect) {
    const proof = `${this.fileOf(effect)}.hit`;
    return existsSync(proof) ? readFileSync(proof, "utf8") : "";
  }

  private fileOf(effect: Effect) {
    return this.sandbox.path("home", CRASH_FOLDER, `${effect}.${this.boundary}`);
  }
}
