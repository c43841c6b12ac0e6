import type { NatsSettings } from "../core/machine.ts";
import type { Thresholds } from "../core/thresholds.ts";
import { withDefaults } from "../core/thresholds.ts";
import { readHomeFile, readProjectLayer, refusingFaults, type SettingsFile } from "./settings/file.ts";
import type { SourceFile } from "./source.ts";

function readHomeSettings(file: string): SettingsFile {
  return refusingFaults(null, (faults) => readHomeFile(file, faults));
}

/** The `maxParallel` in the home's `towline.yaml`, which caps all plans together. */
export function readHomeCap(file: string): number | undefined {
  return readHomeSettings(file).layer.maxParallel;
}

export function readHomeNats(file: string): NatsSettings | undefined {
  return readHomeSettings(file).nats;
}

/** For the findings that belong to no plan. */
export function readHomeThresholds(file: string): Thresholds {
  return withDefaults(readHomeSettings(file).layer.thresholds ?? {});
}

/** Throws with every fault of one `towline.yaml`. Its `agent` may be defined elsewhere, and is not looked up. */
export function checkSettings(source: SourceFile, cwd: string): void {
  refusingFaults(cwd, (faults) => readProjectLayer(source, faults));
}
