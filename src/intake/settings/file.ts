import type { NatsSettings } from "../../core/machine.ts";
import { decode } from "../decode.ts";
import { Faults } from "../faults.ts";
import { parseYaml } from "../formats/yaml.ts";
import { readSource, type SourceFile } from "../source.ts";
import { defineKeys, readKeys } from "../tree.ts";
import { readMapping } from "../values.ts";
import { readNats } from "./nats.ts";
import { type Layer, readLayer, SETTING_NAMES } from "./table.ts";

export const FILE_KEYS = defineKeys("a settings file", [...SETTING_NAMES, "nats"], {
  advice: Object.fromEntries(["id", "title", "brief", "tasks"].map((key) => [key, "Move it to a plan file."])),
});

export interface SettingsFile {
  layer: Layer;
  nats?: NatsSettings;
}

/** The settings in a `towline.yaml`. What has a fault is left out. Only the home's may have `nats`. */
export function readSettingsFile(
  source: SourceFile | undefined,
  faults: Faults,
  { isHome }: { isHome: boolean },
): SettingsFile {
  if (!source) return { layer: {} };
  const file = faults.in(source.path);
  const root = file.attempt(() => parseYaml(decode(source.bytes, file), file.report));
  const mapping =
    root && root.kind !== "empty" && readMapping(root, "towline.yaml", file.report, 'lines such as "setup: npm ci"');
  if (!mapping) return { layer: {} };
  const values = readKeys(mapping, FILE_KEYS, file.report);
  const nats = values.get("nats");
  if (nats && !isHome)
    file.report(
      nats.at,
      '"nats" is a setting of the home alone.',
      "Move it to the towline.yaml in TOWLINE_HOME, which is ~/.towline by default.",
    );
  return {
    layer: readLayer(values, file.report),
    nats: nats && isHome ? readNats(nats, source.path, file.report) : undefined,
  };
}

export function readProjectLayer(source: SourceFile | undefined, faults: Faults): Layer {
  return readSettingsFile(source, faults, { isHome: false }).layer;
}

/** A file that does not exist sets nothing. */
export function readHomeFile(path: string, faults: Faults): SettingsFile {
  const source = faults.in(path).attempt(() => readSource(path));
  return readSettingsFile(source, faults, { isHome: true });
}

/** Runs `read`, and throws `bad_settings` with every fault that it recorded. */
export function refusingFaults<Result>(cwd: string | null, read: (faults: Faults) => Result): Result {
  const faults = new Faults(cwd);
  const result = read(faults);
  if (faults.count > 0) throw faults.toError("bad_settings");
  return result;
}
