import type { Sandbox } from "../sandbox.ts";
import { test as base } from "../scenario.ts";
import type { ForgeRig } from "./rig.ts";
import { StandInRig } from "./stand-in-rig.ts";

export { expect } from "vitest";
export { until } from "../sandbox.ts";
export type { Judge } from "./ci.ts";
export type { ForgeRig, Pull } from "./rig.ts";
export type { WriteKind } from "./traffic.ts";

/** A scenario's `test`, with a `forge` that the user's `repo` is a clone of. */
export function testOn<Rig extends ForgeRig>(open: (sandbox: Sandbox) => Promise<Rig>) {
  return base.extend<{ forge: Rig }>({
    forge: async ({ sandbox, repo }, use) => {
      const forge = await open(sandbox);
      try {
        await forge.attach(repo);
        await use(forge);
      } finally {
        await forge.close();
      }
    },
  });
}

/** What scenarios that run on both forges take. */
export type ForgeTest = ReturnType<typeof testOn<ForgeRig>>;

export const test = testOn(StandInRig.open);
/** The same, typed for scenarios that run on both forges. */
export const standInTest: ForgeTest = testOn<ForgeRig>(StandInRig.open);
