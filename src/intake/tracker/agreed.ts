import type { Choice, Gate, IssueGate, IssueNeed, IssueTask, IssueWork, WorkQuestion } from "../../core/work.ts";
import type { Drift } from "./drift.ts";
import { driftBetween } from "./drift.ts";
import { taskIdOf } from "./identity.ts";
import { compareRefs, distinct } from "./refs.ts";

/** For a question that only an edit of the issues could settle otherwise. */
const WITHOUT: Choice = { label: "Go on without these needs", needs: [], gates: [] };

export function choicesOf({ choices }: WorkQuestion): Choice[] {
  return choices.length > 0 ? choices : [WITHOUT];
}

/** The work with what the user has answered in place of those questions. `answers` has a choice's label by key. */
export function withAnswers(work: IssueWork, answers: ReadonlyMap<string, string>): IssueWork {
  const chosen = (question: WorkQuestion): Choice | undefined =>
    choicesOf(question).find(({ label }) => label === answers.get(question.key));
  const made = work.questions.flatMap((question) => chosen(question) ?? []);
  const [needs, gates] = [made.flatMap((choice) => choice.needs), made.flatMap((choice) => choice.gates)];
  const tasks = work.tasks.map((task) => {
    const isNew = (need: IssueNeed): boolean => !task.needs.some((known) => known.task === need.task);
    return {
      ...task,
      needs: [...task.needs, ...needs.flatMap((each) => (each.task === task.id && isNew(each.need) ? each.need : []))],
      gates: [...task.gates, ...gates.flatMap((each) => (each.task === task.id ? each.gate : []))],
    };
  });
  return { ...work, tasks, questions: work.questions.filter((question) => !chosen(question)) };
}

/** Like `driftBetween`. A new question casts doubt on the needs of the tasks that it would hold. */
export function driftOf(agreed: IssueWork, fresh: IssueWork): Drift[] {
  const drift = driftBetween(agreed, fresh);
  const asked = new Set(agreed.questions.map(({ key }) => key));
  const doubted = new Set(fresh.questions.flatMap(({ key, holds }) => (asked.has(key) ? [] : holds)));
  const others = fresh.tasks.filter(({ id }) => doubted.has(id) && !drift.some(({ task }) => task === id));
  return [...drift, ...others.map(({ id, issue }): Drift => ({ task: id, issue, changes: ["needs"] }))];
}

export interface Standing {
  /** The task stays as it was agreed. */
  keeps(task: string): boolean;
  /** The plan has given the task up, so its issue is a gate to the others. */
  isDropped(task: string): boolean;
}

/** The fresh work, but for the tasks that keep what they were given. */
export function agreeTo(agreed: IssueWork, fresh: IssueWork, { keeps, isDropped }: Standing): IssueWork {
  const kept = agreed.tasks.filter(({ id }) => keeps(id));
  const all = [...kept, ...fresh.tasks.filter(({ id }) => !keeps(id))].sort((a, b) => compareRefs(a.issue, b.issue));
  const own = new Set(all.flatMap(({ id }) => (isDropped(id) ? [] : id)));
  const tasks = all.map((task) => (keeps(task.id) ? task : withOwnNeeds(task, own, fresh.repo)));
  const questions = fresh.questions.filter(({ holds }) => holds.length === 0 || !holds.every(keeps));
  const standing = agreed.questions.filter(({ holds }) => holds.length > 0 && holds.every(keeps));
  return {
    ...fresh,
    tasks,
    questions: [...standing, ...questions],
    ignored: fresh.ignored.filter(({ ref }) => !ref || !own.has(taskIdOf(ref, fresh.repo))),
    members: distinct([...fresh.members, ...kept.map(({ issue }) => issue)]),
  };
}

/** An issue that the plan's own task has closed is still that task's to deliver. */
function withOwnNeeds(task: IssueTask, own: ReadonlySet<string>, repo: string): IssueTask {
  const taskOf = (gate: Gate): string => ("ref" in gate ? taskIdOf(gate.ref, repo) : "");
  const needs = task.gates
    .filter((gate) => own.has(taskOf(gate)))
    .map((gate) => ({ task: taskOf(gate), provenance: gate.provenance, evidence: gate.evidence }));
  return { ...task, needs: [...task.needs, ...needs], gates: task.gates.filter((gate) => !own.has(taskOf(gate))) };
}

/** The gate that takes the place of a need whose issue was closed before the plan delivered it. */
export function gateInPlaceOf({ provenance, evidence }: IssueNeed, { issue: ref, url }: IssueTask): IssueGate {
  return {
    kind: "closed-member",
    ref,
    url,
    isPullRequest: false,
    state: "closed",
    closedAs: null,
    provenance,
    evidence,
  };
}
