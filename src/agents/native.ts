import { createHash } from "node:crypto";
import type { AgentSpec, NativeKind } from "../core/definition.ts";
import type { Profile } from "./profile.ts";

export type NativeAgent = AgentSpec & { kind: NativeKind };

/** Who pays. Its sentences may name a variable or a setting, and never hold a credential's value. */
export type Payer = Pick<Profile, "account" | "billing" | "loginAdvice" | "overridingKey">;

/** Ends in enough of a hash to tell two credentials apart, and too little to find one from. */
export function accountName(kind: string, credential?: unknown): string {
  if (typeof credential !== "string" || credential === "") return kind;
  return `${kind}-${createHash("sha256").update(credential).digest("hex").slice(0, 6)}`;
}
