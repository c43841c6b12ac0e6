import { type Identity, USER } from "../core/identity.ts";
import type { Question } from "../core/question.ts";
import { oneLine } from "../core/text.ts";
import { recordEvent } from "./events.ts";
import { tasksInSight } from "./sight.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { WITH_REPLICAS } from "./tasks.ts";

export const questions = new Table<Question>("questions", ["choices", "permit"], ["suspends"]);

export function askQuestion(
  store: Store,
  given: Pick<Question, "plan" | "task" | "text" | "choices" | "askedBy" | "permit"> & Partial<Pick<Question, "key">>,
): Question {
  const state = {
    state: "open",
    answer: null,
    suspends: given.permit !== null,
    askedAt: store.now(),
    answeredAt: null,
  } as const;
  const id = questions.insert(store, { key: null, ...given, ...state });
  recordEvent(store, {
    plan: given.plan,
    task: given.task,
    kind: "question",
    text: `${id}. ${oneLine(given.text, 500)}`,
  });
  return questions.get(store, id);
}

export function openQuestionOf(store: Store, task: string): Question | undefined {
  return questions.first(store, "WHERE task = ? AND state = 'open' AND key IS NULL ORDER BY id", task);
}

export function questionsOf(store: Store, task: string): Question[] {
  return questions.all(store, "WHERE task = ? ORDER BY id", task);
}

/** The permits that hold up a plan's turns: unanswered, or answered and waiting for a slot. */
export function suspendingPermits(store: Store, plan: string): Question[] {
  return questions.all(store, "WHERE plan = ? AND suspends ORDER BY id", plan);
}

export function withdrawQuestions(store: Store, task: string, { onlyPermits = false } = {}): void {
  const which = `WHERE task = ?${onlyPermits ? " AND permit IS NOT NULL" : " AND key IS NULL"}`;
  store.run(`UPDATE questions SET suspends = 0, state = iif(state = 'open', 'withdrawn', state) ${which}`, task);
}

export function newestQuestions(
  store: Store,
  { reader = USER, ...filter }: { task?: string; all?: boolean; reader?: Identity },
  limit: number,
): { page: Question[]; total: number } {
  const [inSight, ...seen] = tasksInSight(reader, "questions.task");
  const where = `WHERE (? IS NULL OR task IN (${WITH_REPLICAS})) AND ${inSight}${filter.all ? "" : " AND state = 'open'"}`;
  const values = [...Array<string | null>(3).fill(filter.task ?? null), ...seen];
  return {
    page: questions.all(store, `${where} ORDER BY id DESC LIMIT ?`, ...values, limit).reverse(),
    total: questions.count(store, where, ...values),
  };
}

/** The questions that reading a plan's issues has raised, oldest first. */
export function questionsOnIssues(store: Store, plan: string): Question[] {
  return questions.all(
    store,
    "JOIN tasks ON tasks.id = task WHERE tasks.plan = ? AND key IS NOT NULL ORDER BY questions.id",
    plan,
  );
}

/** The label of the choice that was made, by the question's key. */
export function answersOnIssues(store: Store, plan: string): Map<string, string> {
  return new Map(questionsOnIssues(store, plan).flatMap(({ key, answer }) => (key && answer ? [[key, answer]] : [])));
}
