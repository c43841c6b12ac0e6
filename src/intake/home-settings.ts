import { Faults } from "./faults.ts";
import { readSettings, readSettingsAt } from "./settings/file.ts";
import type { SourceFile } from "./source.ts";

/** The `maxParallel` in the home's `towline.yaml`, which caps all plans together. */
export function readHomeCap(file: string): number | undefined {
  const faults = new Faults(null);
  const { maxParallel } = readSettingsAt(file, faults);
  if (faults.count > 0) throw faults.toError("bad_settings");
  return maxParallel;
}

/** Throws with every fault of one `towline.yaml`. Its `agent` may be defined elsewhere, and is not looked up. */
export function checkSettings(source: SourceFile, cwd: string): void {
  const faults = new Faults(cwd);
  readSettings(source, faults);
  if (faults.count > 0) throw faults.toError("bad_settings");
}
