import { TowlineError } from "../core/errors.ts";
import type { Environment } from "../core/plan.ts";

export function shellOf(env: Environment): string[] {
  return [env.SHELL || "/bin/sh"];
}

export function editorOf(env: Environment, fix: string): string[] {
  const command = env.VISUAL || env.EDITOR;
  if (command) return ["/bin/sh", "-c", `exec ${command} .`];
  throw new TowlineError(
    "usage",
    "Set VISUAL or EDITOR to an editor that waits until it is closed, such as `code --wait`.",
    fix,
  );
}
