import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Role } from "../core/identity.ts";
import { scriptOf } from "./programs.ts";

/** It is in the package, beside the built programs. */
export function skillFile(role: Exclude<Role, "user">): string {
  return join(dirname(scriptOf("towline")), "..", "skills", `towline-${role}`, "SKILL.md");
}

/** Without its front matter. */
export function readSkill(role: Exclude<Role, "user">): string {
  return readFileSync(skillFile(role), "utf8")
    .replace(/^---\n.*?\n---\n/s, "")
    .trim();
}
