import { readFileSync } from "node:fs";
import { join } from "node:path";

// For an agent's own files, such as its settings, which may be missing or hold anything.

export type Fields = Record<string, unknown>;

/** With no folder there is no file: the current folder must not stand in for a missing HOME. */
export function under(folder: string | undefined, name: string): string | undefined {
  return folder ? join(folder, name) : undefined;
}

/** Empty when the file cannot be read. The agent reports a broken file of its own better than Towline could. */
export function readText(path: string | undefined): string {
  try {
    return path ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? { ...value } : {};
}

export function readFields(path: string | undefined): Fields {
  try {
    return fieldsOf(JSON.parse(readText(path)));
  } catch {
    return {};
  }
}
