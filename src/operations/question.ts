import { TowlineError } from "../core/errors.ts";
import { senderOf } from "../core/identity.ts";
import { QUESTION_LIMITS, type Question, readAnswer } from "../core/question.ts";
import { isSeat } from "../core/seat.ts";
import type { Task } from "../core/task.ts";
import { oneLine, shellWord } from "../core/text.ts";
import { draftInSeat } from "../store/drafts.ts";
import { recordEvent } from "../store/events.ts";
import { openGatesOf } from "../store/gates.ts";
import { askQuestion, newestQuestions, openQuestionOf, questions } from "../store/questions.ts";
import { openReplicasOf } from "../store/replicas.ts";
import { seesTask } from "../store/sight.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import { needsUser } from "./access/needs-user.ts";
import { notFound } from "./access/unseen.ts";
import type { Context } from "./context.ts";
import { findTask, taskField } from "./find.ts";
import { post } from "./message.ts";
import {
  count,
  EVERYONE,
  flag,
  list as listField,
  type Outcome,
  operation,
  requiredText,
  STEERING,
  text,
} from "./operation.ts";
import { changePlan } from "./ring.ts";
import { goesOn, refusal, refuseIfFinal } from "./task/outcome.ts";

export type QuestionSummary = Omit<Question, "permit" | "suspends" | "key"> & {
  kind: "question" | "permit";
  /** One command line for each choice. */
  answers: string[];
  /** An answer need not be one of the choices. */
  takesWords: boolean;
};

export function summariseQuestion({ permit, suspends: _suspends, key, ...question }: Question): QuestionSummary {
  const answers =
    question.state === "open"
      ? question.choices.map(
          (choice, index) =>
            `towline answer ${question.id} ${/^[-\d]/.test(choice) ? "-- " : ""}${choice.length > 60 ? index + 1 : shellWord(choice)}`,
        )
      : [];
  return { ...question, kind: permit ? "permit" : "question", answers, takesWords: !permit && key === null };
}

const questionField = requiredText("A question's number, or the id of a task that has one open");

function questionHolding(store: Store, task: Task): Question | undefined {
  const { id } = task;
  const [ofReplica] = openReplicasOf(store, task).flatMap((replica) => openQuestionOf(store, replica.id) ?? []);
  const [gated] = openGatesOf(store, id).flatMap(({ gate }) => (gate.kind === "question" ? gate.id : []));
  return openQuestionOf(store, id) ?? ofReplica ?? questions.find(store, gated ?? null);
}

async function findQuestion(context: Context, given: string): Promise<Question> {
  const { store } = context;
  const question = /^\d+$/.test(given)
    ? questions.find(store, Number(given))
    : questionHolding(store, await findTask(context, given));
  if (!question || !seesTask(store, context.identity, question.task))
    throw notFound(context, `open question for "${oneLine(given, 120)}"`, "towline question list");
  context.subject ??= { plan: question.plan, task: question.task };
  return question;
}

function refuseIfNotTheirs(context: Context, { id, plan, permit, askedBy }: Question): void {
  const { identity } = context;
  if (identity.role === "user") return;
  if (permit) throw needsUser(context, `Question ${id} asks for a permit, which needs the user.`);
  const isFromWorker = (askedBy === "worker" || askedBy === "reviewer") && !isSeat(plan);
  const isOwn = askedBy === identity.role || ("seat" in identity && identity.seat === plan);
  if (identity.role === "lead" ? !isFromWorker : isOwn)
    throw needsUser(context, `Question ${id} is no worker's, and is meant for the user.`);
}

export const list = operation({
  input: {
    task: text("Only this task's"),
    all: flag("Also those that are answered or withdrawn"),
    limit: count("How many of the newest to show (default 20)", 1, 100),
  },
  example: "towline question list",
  roles: EVERYONE,
  effect: "reads",
  async run({ task: given, all, limit = 20 }, context) {
    const { page, total } = newestQuestions(
      context.store,
      { task: given && (await findTask(context, given)).id, all, reader: context.identity },
      limit,
    );
    return { questions: page.map(summariseQuestion), total };
  },
});

export const show = operation({
  input: { question: questionField },
  positionals: ["question"],
  example: "towline question show 3",
  roles: EVERYONE,
  effect: "reads",
  run: async ({ question }, context): Promise<QuestionSummary> =>
    summariseQuestion(await findQuestion(context, question)),
});

export const ask = operation({
  input: {
    task: taskField,
    text: requiredText("The question"),
    choice: listField("One possible answer; give it once for each"),
  },
  positionals: ["task", "text"],
  details:
    "The task starts no attempt, and a running one is not verified, until the question is answered. The answer goes to its agent as a message. A `command` agent can ask this way, and then exit.",
  example: 'towline question ask tags/search "Match whole tags only?" --choice yes --choice no',
  roles: EVERYONE,
  async run({ task: given, text, choice: choices = [] }, context): Promise<QuestionSummary & Outcome> {
    if (
      text.length > QUESTION_LIMITS.text ||
      choices.length > QUESTION_LIMITS.choices ||
      choices.some(({ length }) => length > QUESTION_LIMITS.choice)
    ) {
      throw new TowlineError(
        "usage",
        `A question has up to ${QUESTION_LIMITS.text} characters, and up to ${QUESTION_LIMITS.choices} choices of ${QUESTION_LIMITS.choice}.`,
      );
    }
    const { id, plan, status } = await findTask(context, given);
    const askedBy = context.identity.role;
    const question = await changePlan(
      context,
      plan,
      (store) => {
        const task = tasks.get(store, id);
        refuseIfFinal(task);
        if (task.status === "cancelled") throw refusal(task, "is cancelled, so no agent would read the answer");
        return askQuestion(store, { plan, task: id, text, choices, askedBy, permit: null });
      },
      { light: true },
    );
    return {
      ...summariseQuestion(question),
      message: `Asked question ${question.id} about ${id}.${status === "delivered" ? " That task is delivered already, so the answer will start a follow-up." : ""}`,
      next: `towline question show ${question.id}`,
    };
  },
});

export const answer = operation({
  input: { question: questionField, text: requiredText("One of its choices, that choice's number, or your own words") },
  positionals: ["question", "text"],
  details: "The answer resumes the session that asked. A request for a permit takes allow or deny.",
  example: "towline answer 3 yes",
  roles: STEERING,
  async run(input, context): Promise<QuestionSummary & Outcome> {
    const { store } = context;
    const asked = await findQuestion(context, input.question);
    refuseIfNotTheirs(context, asked);
    const { id, plan, task, key } = asked;
    const revise =
      key === null ? undefined : await (await import("./submit/revise-issues.ts")).revisionByAnswers(context, plan);
    const record = (): void => {
      const question = questions.get(store, id);
      const answer = readAnswer(question, input.text);
      const fix = `towline question show ${id}`;
      if (answer === undefined)
        throw new TowlineError(
          "usage",
          `Question ${id} ${key ? "is about the issues, and takes one of its choices" : "asks for a permit. Answer allow or deny"}.`,
          fix,
        );
      if (question.answer === answer) return;
      if (question.state === "withdrawn")
        throw new TowlineError(
          "refused",
          `Question ${id} was withdrawn: ${key ? "the issues have changed" : "the turn that asked it has ended"}.`,
          `towline task show ${task}`,
        );
      if (question.state === "answered")
        throw new TowlineError(
          "refused",
          `Question ${id} has another answer already. To change it, ${key ? "edit the issues" : "use `towline send`"}.`,
          fix,
        );
      questions.update(store, id, { state: "answered", answer, answeredAt: store.now() });
      recordEvent(store, { plan, task, kind: "note", text: `question ${id} was answered` });
      if (revise) revise();
      else if (!question.permit)
        post(store, tasks.get(store, task), {
          text: `To the question "${question.text}", the answer is:\n\n${answer}`,
          sender: senderOf(context.identity),
        });
    };
    await changePlan(context, plan, record, { light: !revise });
    const { message, next } = goesOn(store, task, [`Answered question ${id}.`]);
    return { ...summariseQuestion(questions.get(store, id)), message, next: draftInSeat(store, plan)?.command ?? next };
  },
});
