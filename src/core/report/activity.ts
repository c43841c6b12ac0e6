import { isNativeKind } from "../definition.ts";
import type { OpenCall, Pulse } from "../pulse.ts";
import type { Instant } from "../task.ts";
import { oneLine } from "../text.ts";
import type { Standing, Turn } from "./facts.ts";
import { sentence } from "./finding.ts";

/** A turn that was held for a permit could do nothing until the answer. */
export function lastActivity({ task, questions }: Standing, turn: Turn | undefined): Instant {
  if (!turn) return task.since;
  const { id, progress, startedAt } = turn.launch;
  const answers = questions.flatMap(({ permit, answeredAt }) => (permit?.launch === id ? (answeredAt ?? 0) : []));
  return Math.max(progress.pulse?.lastActiveAt ?? progress.pulse?.since ?? startedAt, ...answers);
}

/** The call that explains a silence, if one does. */
export function excusingCall({ launch }: Turn): OpenCall | undefined {
  const { open = [], exit } = launch.progress.pulse ?? {};
  return exit ? undefined : open.findLast(({ state }) => state === "running");
}

export function awaitsPermit({ questions }: Standing): boolean {
  return questions.some(({ suspends }) => suspends);
}

export function describeExit({ code, signal }: NonNullable<Pulse["exit"]>): string {
  if (signal) return `was ended by ${signal}`;
  return code === null ? "is gone, with an unknown exit code" : `exited with ${code}`;
}

/** With a space before it, or empty. An exit code of 0 must not pass for a clean end. */
export function describeKilling({ turn }: Standing): string {
  const { exit } = turn?.launch.progress.pulse ?? {};
  return exit?.killed
    ? ` Towline ended its process, which ${describeExit(exit)}: ${sentence(oneLine(exit.killed, 200))}`
    : "";
}

export function nameOfCall({ label }: { label: string }): string {
  return `\`${oneLine(label, 120)}\``;
}

/** Whether a message is known to enter its running turn. An ACP agent may turn that down. */
export function takesSteer({ agent, launch }: Turn): boolean {
  return launch.purpose === "attempt" && isNativeKind(agent.kind);
}
