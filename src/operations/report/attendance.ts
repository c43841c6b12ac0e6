import { existsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TowlineError } from "../../core/errors.ts";
import type { Facts, StoredFacts } from "../../core/report/facts.ts";
import { storedFacts } from "../../store/report-facts.ts";
import { controllerPid } from "../../system/doorbell.ts";
import type { Home } from "../../system/home.ts";
import type { Context } from "../context.ts";

/** How long after a command's write its controller may still be starting. */
const STARTING = 3000;

const PATIENCE = 5000;

async function controllerOf({ home }: Context): Promise<Pick<Facts, "controllerRunning" | "hungController">> {
  try {
    return { controllerRunning: (await controllerPid(home, PATIENCE)) !== undefined };
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    return { controllerRunning: false, hungController: error.fix ?? undefined };
  }
}

function wasJustWritten({ store }: Home): boolean {
  const log = statSync(`${store}-wal`, { throwIfNoEntry: false });
  return log !== undefined && log.size > 0 && Math.abs(Date.now() - log.mtimeMs) < STARTING;
}

/**
 * The stored facts, and whether a controller was there for them. A command wakes a plan before it starts a controller,
 * and a controller settles the plan before it leaves, so neither moment may pass for a death.
 */
export async function attendedFacts(
  context: Context,
): Promise<StoredFacts & Pick<Facts, "controllerRunning" | "hungController">> {
  const { home } = context;
  for (const start = performance.now(); ; await context.waitFor(sleep(100))) {
    const controller = await controllerOf(context);
    const stored = storedFacts(context.store);
    const isWanted = stored.plans.some(
      ({ plan, watches }) => plan.moving || watches.some(({ dueAt }) => dueAt !== null),
    );
    const mayCome =
      isWanted && !existsSync(home.stopMark) && wasJustWritten(home) && performance.now() - start < STARTING;
    if (controller.controllerRunning || !mayCome) return { ...stored, ...controller };
  }
}
