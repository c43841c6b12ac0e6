import type { ForgeRig, Judge } from "../support/forge/scenario.ts";
import { until } from "../support/sandbox.ts";
import { WRITES_OWN_FILE } from "../support/scenario.ts";
import type { Towline } from "../support/towline.ts";

export const CHAIN = ["a", { id: "b", needs: ["a"] }];

export const GREEN: Judge = () => ({});

/** Makes `command` the agent of plans that come from issues. */
export function useAgent(forge: ForgeRig, command = WRITES_OWN_FILE, settings: Record<string, unknown> = {}) {
  forge.settings({ agent: "script", agents: { script: { kind: "command", command } }, ...settings });
}

/** Issues #1 and on, one for each body, and after them a tracker that lists them. Gives its number. */
export async function addTracker(forge: ForgeRig, bodies: string[]) {
  for (const [index, body] of bodies.entries()) await forge.addIssue({ title: `Part ${index + 1}`, body });
  const rows = bodies.map((_, index) => `- [ ] #${index + 1}`);
  return String(await forge.addIssue({ title: "Tracker", body: rows.join("\n") }));
}

/** The pull request of a task, by the end of its branch's name. */
export async function pullOf(forge: ForgeRig, task: string) {
  const pull = (await forge.pulls()).findLast(({ headBranch }) => headBranch.endsWith(`/${task}`));
  if (!pull) throw new Error(`${task} has no pull request.`);
  return pull;
}

/** Waits until the task matches, and gives it. The watch takes seconds, so it looks seldom. */
export function becomes(towline: Towline, id: string, test: (task: Awaited<ReturnType<Towline["task"]>>) => unknown) {
  return until(() => towline.task(id).then((task) => test(task) && task), 400);
}

/** Has the forge read at once, and waits for all that follows. */
export async function wake(towline: Towline, plan = "p") {
  await towline.ok("plan", "start", plan);
  return towline.settled(plan);
}

export const closingReferences = (body: string) => body.match(/\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? #\d+/gi) ?? [];
