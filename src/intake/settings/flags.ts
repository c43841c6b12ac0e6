import type { SettingFlags } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Report } from "../faults.ts";
import { readId } from "../ids.ts";
import type { Value } from "../tree.ts";
import { type Layer, readLayer } from "./table.ts";

/** A flag has no file or line, so its fault is a usage error. */
const refuse: Report = (_at, message, suggestion) => {
  const advice = typeof suggestion === "string" ? suggestion : suggestion();
  throw new TowlineError("usage", `On the command line, ${message}\n  ${advice}`);
};

/** Flags are held to the same rules as a file. */
export function readFlags(flags: SettingFlags): { id: string | undefined; layer: Layer } {
  const values = new Map<string, Value>();
  for (const [name, value] of Object.entries(flags)) {
    if (value !== undefined) values.set(name, { kind: "text", at: 0, text: String(value) });
  }
  const id = values.get("id");
  return { id: id && readId(id, "id", refuse), layer: readLayer(values, refuse) };
}
