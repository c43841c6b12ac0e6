import { isDeepStrictEqual } from "node:util";
import { TowlineError } from "../../core/errors.ts";
import { describeDrift } from "../../core/explain-forge.ts";
import { keyOfGate } from "../../core/gate.ts";
import type { Issue, IssueRef, NativeList, TaskIssue } from "../../core/issue.ts";
import { keyOf } from "../../core/issue.ts";
import type { Instant, Task } from "../../core/task.ts";
import { isWorkDone } from "../../core/task.ts";
import type { DriftChange, IssueGate } from "../../core/work.ts";
import { driftOf, gateInPlaceOf, withAnswers } from "../../intake/tracker/agreed.ts";
import type { WorkReader } from "../../intake/tracker/selection.ts";
import { deliveryOf } from "../../store/deliveries.ts";
import { bypassNeed } from "../../store/edges.ts";
import { recordEvent } from "../../store/events.ts";
import { addGate } from "../../store/gates.ts";
import { bases, nudgePlan } from "../../store/plans.ts";
import { answersOnIssues } from "../../store/questions.ts";
import { readings } from "../../store/readings.ts";
import { cancelTask } from "../../store/redirect.ts";
import type { Store } from "../../store/store.ts";
import { dependentsOf, tasks, tasksOfPlan } from "../../store/tasks.ts";
import { moveTask, refreshReadiness } from "../../store/transitions.ts";
import { hurryWatch } from "../../store/watches.ts";
import type { Controller } from "../controller.ts";
import type { ForgeSite } from "./site.ts";
import { requireToken } from "./site.ts";

/** How long another task's issue is taken from memory. */
const FRESH = 10 * 60_000;

/** By plan. Reading a large tracker whole before each attempt would run into the forge's limits. */
const remembered = new Map<string, Map<string, { at: Instant; answer: unknown }>>();

function forgetIssues(plan: string): void {
  remembered.delete(plan);
}

function readerOf({ forge, base }: ForgeSite, now: Instant, anew: readonly IssueRef[]): WorkReader {
  const memory = remembered.get(base.plan) ?? new Map<string, { at: Instant; answer: unknown }>();
  remembered.set(base.plan, memory);
  const stale = new Set(anew.map(keyOf));
  const recall = async <Answer>(what: string, key: string, read: () => Promise<Answer>): Promise<Answer> => {
    const known = memory.get(`${what} ${key}`);
    if (known && now - known.at < FRESH && !stale.has(key)) return known.answer as Answer;
    const answer = await read();
    memory.set(`${what} ${key}`, { at: now, answer });
    return answer;
  };
  // A list holds copies of its issues, which must not be older than what was just read.
  const withFresh = async (list: NativeList): Promise<NativeList> => {
    if (list.state === "unread") return list;
    const fresh = async (issue: Issue): Promise<Issue> => {
      const found = stale.has(keyOf(issue)) ? await forge.issue(issue) : memory.get(`issue ${keyOf(issue)}`)?.answer;
      return found && typeof found === "object" && "title" in found ? (found as Issue) : issue;
    };
    return { ...list, issues: await Promise.all(list.issues.map(fresh)) };
  };
  return {
    repository: () => recall("repository", "", () => forge.repository()),
    issue: (ref) => recall("issue", keyOf(ref), () => forge.issue(ref)),
    subIssues: (ref) => recall("children", keyOf(ref), () => forge.subIssues(ref)),
    blockedBy: async (ref) => withFresh(await recall("blockers", keyOf(ref), () => forge.blockedBy(ref))),
    comments: (ref) => recall("comments", keyOf(ref), () => forge.comments(ref)),
    boardItems: (board) => forge.boardItems(board),
  };
}

/** Reads the plan's issues again: the task's own and the tracker, or with no task all. It marks drift, and stops what was closed. */
export async function rereadIssues(controller: Controller, site: ForgeSite, task?: Task): Promise<void> {
  const { store } = controller;
  const { plan } = site.base;
  const reading = readings.find(store, plan);
  if (!reading) return;
  if (!task) forgetIssues(plan);
  const { readWithout } = await import("../../intake/tracker/selection.ts");
  const anew = [task?.issue ?? [], reading.work.tracker?.ref ?? []].flat();
  const members = reading.work.tasks.map(({ issue, url }) => ({ ...issue, url }));
  const { work: fresh, unreadable } = await readWithout(
    readerOf(site, store.now(), anew),
    reading.selection,
    members,
  ).catch((error: unknown) => {
    forgetIssues(plan);
    // With no token, a private repository looks as if it were not there.
    if (error instanceof TowlineError && !site.hasToken) requireToken(site);
    throw error;
  });
  store.write(() => {
    const { work, added } = readings.get(store, plan);
    // The user has agreed to a reading of their own meanwhile, which may be the newer.
    if (!isDeepStrictEqual(work, reading.work)) return;
    const drift = driftOf(work, withAnswers(fresh, answersOnIssues(store, plan)));
    const gained = drift.filter(
      ({ task, changes }) =>
        !work.tasks.some(({ id }) => id === task) && fresh.tasks.some(({ id }) => id === task) && changes.length > 0,
    );
    readings.update(store, plan, { added: gained.map(({ issue }) => issue) });
    if (gained.length !== added.length) nudgePlan(store, plan);
    for (const { id } of tasksOfPlan(store, plan)) {
      const stored = tasks.get(store, id);
      if (stored.issue && unreadable.has(keyOf(stored.issue))) continue;
      takeDrift(store, stored, drift.find(({ task }) => task === stored.shortId)?.changes ?? null);
    }
  });
  const why = task?.issue && unreadable.get(keyOf(task.issue));
  if (!why) return;
  forgetIssues(plan);
  requireToken(site);
  throw new TowlineError("not_found", `its issue cannot be read: ${why}. Retry the task once it can, or cancel it`);
}

function takeDrift(store: Store, task: Task, changes: DriftChange[] | null): void {
  const { id, plan, issue, status } = task;
  if (!issue || status === "landed" || status === "archived") return;
  const isClosedNow = changes?.includes("closed") ?? false;
  if (issue.closed && !isClosedNow) tasks.update(store, id, { issue: { ...issue, closed: false } });
  // Merging its pull request closes an issue, and that is the watch's to find.
  const isPublished = status === "delivered" || (isWorkDone(task) && deliveryOf(store, task)?.number);
  if (isClosedNow && !issue.closed && !isPublished) {
    stopForClosedIssue(store, task, issue);
    return;
  }
  const drift = status === "cancelled" || (isClosedNow && issue.closed) ? null : changes;
  if (isDeepStrictEqual(drift, task.drift)) return;
  if (drift && !isClosedNow)
    recordEvent(store, { plan, task: id, kind: "warning", text: `its issue ${describeDrift(drift)}` });
  moveTask(store, task, { status, drift });
  nudgePlan(store, plan);
}

/** To the tasks that have not started, the issue is a gate from now on. */
function stopForClosedIssue(store: Store, task: Task, issue: TaskIssue): void {
  const { work } = readings.get(store, task.plan);
  const closed = work.tasks.find(({ id }) => id === task.shortId);
  tasks.update(store, task.id, { issue: { ...issue, closed: true }, drift: null });
  if (task.status !== "cancelled") cancelTask(store, task, "Its issue was closed.");
  const gated = new Map<string, IssueGate>();
  for (const dependent of dependentsOf(store, task.id).filter(({ attempts }) => attempts === 0)) {
    const need = work.tasks
      .find(({ id }) => id === dependent.shortId)
      ?.needs.find((each) => each.task === task.shortId);
    const gate = need && closed && gateInPlaceOf(need, closed);
    if (gate) addGate(store, dependent, { key: keyOfGate(gate), gate, seen: null });
    if (gate) gated.set(dependent.shortId, gate);
    bypassNeed(store, dependent.id, task.id);
    refreshReadiness(store, tasks.get(store, dependent.id));
  }
  const revised = work.tasks.map((each) => {
    const gate = gated.get(each.id);
    return gate
      ? { ...each, needs: each.needs.filter((need) => need.task !== task.shortId), gates: [...each.gates, gate] }
      : each;
  });
  readings.update(store, task.plan, { work: { ...work, tasks: revised } });
  hurryWatch(store, bases.get(store, task.base), { isWoken: true });
  nudgePlan(store, task.plan);
}
