import { decode } from "../decode.ts";
import type { Faults } from "../faults.ts";
import { parseYaml } from "../formats/yaml.ts";
import { readSource, type SourceFile } from "../source.ts";
import { defineKeys, readKeys } from "../tree.ts";
import { readMapping } from "../values.ts";
import { type Layer, readLayer, SETTING_NAMES } from "./table.ts";

const KEYS = defineKeys("a settings file", SETTING_NAMES, {
  advice: Object.fromEntries(["id", "title", "brief", "tasks"].map((key) => [key, "Move it to a plan file."])),
});

/** The layer in a `towline.yaml`. What has a fault is left out. */
export function readSettings(source: SourceFile | undefined, faults: Faults): Layer {
  if (!source) return {};
  const file = faults.in(source.path);
  const root = file.attempt(() => parseYaml(decode(source.bytes, file), file.report));
  if (!root || root.kind === "empty") return {};
  const mapping = readMapping(root, "towline.yaml", file.report, 'lines such as "setup: npm ci"');
  return mapping ? readLayer(readKeys(mapping, KEYS, file.report), file.report) : {};
}

/** A file that does not exist sets nothing. */
export function readSettingsAt(path: string, faults: Faults): Layer {
  const source = faults.in(path).attempt(() => readSource(path));
  return readSettings(source, faults);
}
