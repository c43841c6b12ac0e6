import { TowlineError } from "../core/errors.ts";
import type { Environment } from "../core/plan.ts";
import { shellWord } from "../core/text.ts";

export function shellOf(env: Environment): string[] {
  return [env.SHELL || "/bin/sh"];
}

export function editorOf(env: Environment, fix: string, path = "."): string[] {
  const command = env.VISUAL || env.EDITOR;
  if (command) return ["/bin/sh", "-c", `exec ${command} ${shellWord(path)}`];
  throw new TowlineError(
    "usage",
    "Set VISUAL or EDITOR to an editor that waits until it is closed, such as `code --wait`.",
    fix,
  );
}
