import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentSpec, NativeKind } from "../core/definition.ts";
import type { Profile } from "./profile.ts";

export type NativeAgent = AgentSpec & { kind: NativeKind };

/** Who pays. Its sentences may name a variable or a setting, and never hold a credential's value. */
export type Payer = Pick<Profile, "account" | "billing" | "loginAdvice" | "overridingKey">;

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

/** Ends in enough of a hash to tell two credentials apart, and too little to find one from. */
export function accountName(kind: string, credential?: unknown): string {
  if (typeof credential !== "string" || credential === "") return kind;
  return `${kind}-${createHash("sha256").update(credential).digest("hex").slice(0, 6)}`;
}
