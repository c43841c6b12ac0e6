import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Environment } from "../core/plan.ts";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The absolute path of a program that is given by its name on PATH, or by a path. */
export function findProgram(name: string, env: Environment): string | undefined {
  if (name.includes("/")) return isProgram(name) ? resolve(name) : undefined;
  // A relative entry would mean another folder once the agent starts in its worktree.
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

/** False only for a program that is known to be missing. A relative path is looked for in a worktree that does not exist yet. */
export function mayBeInstalled(program: string | null, env: Environment): boolean {
  return program === null || /^[^/].*\//.test(program) || findProgram(program, env) !== undefined;
}
