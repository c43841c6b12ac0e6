import { render } from "../cli/views/index.ts";
import { isFields } from "../core/answer.ts";
import { TowlineError } from "../core/errors.ts";
import { invoke } from "../operations/invoke.ts";
import { flag, type Input, type Outcome, requiredText, text } from "../operations/operation.ts";
import { notingSurface, replyTo } from "../operations/reply.ts";
import { hashOf } from "../system/hash.ts";
import type { Shell } from "../system/web-control.ts";
import { hasPreview } from "./actions.ts";
import { type Step, stepsOf } from "./steps.ts";

export const FIX_FIELDS = {
  command: requiredText("A command line from a `fix`, made only of `towline` commands and `cd`. No shell runs it"),
  dryRun: flag("Only preview a land, an archive or a cancel"),
  previewed: text("Refuse unless its preview still has this `digest`"),
  reason: text("Why, for a command that records that"),
};

/** `message` is what a terminal would have shown. */
export type FixResult = Outcome & { digest: string };

function nextOf(result: unknown): string | null {
  return isFields(result) && typeof result.next === "string" ? result.next : null;
}

async function runSteps(steps: readonly Step[], shell: Shell, extra: Record<string, unknown>): Promise<FixResult> {
  const lines: string[] = [];
  // Plans go on by themselves, and the page follows them.
  const surface = notingSurface(lines, Promise.resolve());
  let next: string | null = null;
  for (const { name, operation, input, cwd = shell.cwd } of steps) {
    const reply = await replyTo(invoke(name, operation, { ...input, ...extra }, { ...shell, cwd, surface }));
    const { error, data } = reply;
    if (error && error.code !== "unhealthy")
      throw new TowlineError(error.code, [...lines, error.message].join("\n"), error.fix);
    next = nextOf(data);
    lines.push((await render(name, data)).replace(/\n*^Next: .*$(?!\n)/m, ""));
  }
  const message = lines.join("\n");
  return { message, next, digest: hashOf(message) };
}

/** Runs a fix as its user would by pasting it, and stops at the first command that fails. */
export async function runFix(
  { command, dryRun, previewed, reason }: Input<typeof FIX_FIELDS>,
  shell: Shell,
): Promise<FixResult> {
  const steps = await stepsOf(command);
  if (!steps) throw new TowlineError("usage", "That command needs a terminal. Paste it into one.");
  if ((dryRun || previewed) && !steps.every(hasPreview))
    throw new TowlineError("usage", "That command has no preview.");
  if (reason && !steps.every(({ operation }) => "reason" in operation.input))
    throw new TowlineError("usage", "That command takes no reason.");
  if (dryRun || previewed) {
    const preview = await runSteps(steps, shell, { dryRun: true });
    if (dryRun) return preview;
    if (preview.digest !== previewed)
      throw new TowlineError(
        "stale_digest",
        "Things have changed since the preview, so nothing was done. Look at it again.",
      );
  }
  return runSteps(steps, shell, reason ? { reason } : {});
}
