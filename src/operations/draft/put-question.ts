import type { Draft } from "../../core/draft.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Question } from "../../core/question.ts";
import { oneLine } from "../../core/text.ts";
import type { Context } from "../context.ts";
import { answer, type QuestionSummary, summariseQuestion } from "../question.ts";

/** What `run` gives while there is no plan yet, for want of an answer. */
export interface Asking {
  id: string;
  status: "draft";
  tasks: [];
  question: QuestionSummary;
  /** The command that goes on, once it is answered. */
  next: string;
}

async function askUser({ surface }: Context, { text, choices }: Question): Promise<string | undefined> {
  if (!surface.choose || !surface.ask) return undefined;
  const question = `The lead asks: ${text}`;
  if (choices.length === 0) return surface.ask(question);
  const picked = await surface.choose(question, [...choices, "Something else"]);
  return picked === undefined ? undefined : (choices[picked] ?? surface.ask("Your answer"));
}

/** Has the user answer the lead's question. Where they cannot or will not, it stays open and this throws. */
export async function putQuestion(context: Context, { id }: Draft, question: Question, again: string): Promise<void> {
  const text = await context.waitFor(askUser(context, question));
  if (text) return void (await answer.run({ question: String(question.id), text }, context));
  const data: Asking = { id, status: "draft", tasks: [], question: summariseQuestion(question), next: again };
  const message = `The lead of ${id} needs an answer to question ${question.id}: ${oneLine(question.text, 500)}`;
  throw new TowlineError("unfinished", message, `towline question show ${question.id}`, data);
}
