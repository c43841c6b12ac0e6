import { isDeepStrictEqual } from "node:util";
import { keyOfGate } from "../../core/gate.ts";
import { keyOf } from "../../core/issue.ts";
import { hasStarted, isClosed } from "../../core/task.ts";
import type { Gate } from "../../core/work.ts";
import { choicesOf } from "../../intake/tracker/agreed.ts";
import { changeDelivery, deliveryOf, ensureDelivery } from "../../store/deliveries.ts";
import { namePull } from "../../store/delivery-turns.ts";
import { replaceGates } from "../../store/gates.ts";
import { askQuestion, questions, questionsOnIssues } from "../../store/questions.ts";
import { readings, storeReading } from "../../store/readings.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import type { LoadedIssues } from "./load.ts";

/** Stores what was agreed of a plan's issues, asks what they leave in doubt, and gives each unstarted task its gates. */
export function wireIssues(store: Store, plan: string, issues: LoadedIssues, edited: string | undefined): void {
  const { selection, identity, work, approved, inference, sights } = issues;
  const before = readings.find(store, plan);
  const added = before?.added.filter((ref) => !work.tasks.some(({ issue }) => keyOf(issue) === keyOf(ref))) ?? [];
  storeReading(store, { id: plan, selection, identity, work, approved, inference, added });

  const open = questionsOnIssues(store, plan).filter(({ state }) => state === "open");
  for (const { id, key } of open)
    if (!work.questions.some((each) => each.key === key)) questions.update(store, id, { state: "withdrawn" });
  const asked = work.questions.map((question) => {
    const { key, holds, text, evidence } = question;
    const task = `${plan}/${holds[0] ?? work.tasks[0]?.id}`;
    const choices = choicesOf(question).map(({ label }) => label);
    const whole = [text, ...evidence.map((line) => `> ${line}`)].join("\n");
    const { id } =
      open.find((each) => each.key === key) ??
      askQuestion(store, { plan, task, key, text: whole, choices, askedBy: "towline", permit: null });
    return { holds, wanted: { key, gate: { kind: "question", id, text }, seen: null } as const };
  });

  for (const entry of work.tasks) {
    const task = tasks.get(store, `${plan}/${entry.id}`);
    const isAgreed = !isDeepStrictEqual(
      entry,
      before?.work.tasks.find(({ id }) => id === entry.id),
    );
    if (isAgreed && task.drift) tasks.update(store, task.id, { drift: null });
    if (hasStarted(task) && task.id !== edited) continue;
    // In a plan that is under way, only the watch may open a gate, since it also has the task built on that commit.
    const isOpened = (gate: Gate): boolean => before !== undefined && sights.get(keyOfGate(gate))?.state === "in-base";
    const own = entry.gates.map((gate) => ({
      key: keyOfGate(gate),
      gate,
      seen: isOpened(gate) ? null : (sights.get(keyOfGate(gate)) ?? null),
    }));
    replaceGates(store, task, [
      ...own,
      ...asked.flatMap(({ holds, wanted }) => (holds.includes(entry.id) ? wanted : [])),
    ]);
  }
}

/** A `pr` in the plan's file counts once, so that it does not undo what the user has chosen since. */
export function wireNamedPull(store: Store, id: string, number: number): void {
  const task = tasks.get(store, id);
  if (isClosed(task.status) || deliveryOf(store, task)?.named === number) return;
  if (deliveryOf(store, task)?.number !== number) namePull(store, task, number);
  changeDelivery(store, ensureDelivery(store, task).id, { named: number });
}
