import type { Plan } from "../plan.ts";
import { rereadCommandOf } from "../plan.ts";
import type { Question } from "../question.ts";
import { isClosed } from "../task.ts";
import { oneLine } from "../text.ts";
import type { PlanFacts } from "./facts.ts";
import { heldUpBy } from "./facts.ts";
import { type Finding, planFinding, sentence } from "./finding.ts";

function answerCommand({ id, choices }: Question, index: number): string {
  const choice = choices[index] ?? "";
  // A choice is a worker's text, so only a plain word goes into a command line.
  return `towline answer ${id} ${/^[a-z]{1,20}$/i.test(choice) ? choice : index + 1}`;
}

/** The fix decides nothing that cannot be undone: it denies a permit, and leaves a worker's question to the worker. */
function answersTo(question: Question, plan: Plan): { fix: string; alternatives: string[] } {
  const { id, permit, key, choices } = question;
  const answers = choices.map((_, index) => answerCommand(question, index));
  const ordered = permit
    ? answers.toReversed()
    : key
      ? answers
      : [`towline answer ${id} 'Use your own judgement.'`, ...answers];
  const [fix = rereadCommandOf(plan), ...alternatives] = ordered;
  return { fix, alternatives };
}

function describe({ id, text, choices, permit, key }: Question): string {
  const numbered = choices.map((choice, index) => `(${index + 1}) ${oneLine(choice, 80)}`).join("; ");
  const rest =
    key && choices.length === 0
      ? " Edit the issues first."
      : choices.length > 0 && !permit
        ? ` Choices: ${sentence(numbered)}`
        : "";
  return `Question ${id}${permit ? ", for a permit" : ""}: ${sentence(oneLine(text, 300))}${rest}`;
}

export function openQuestions(of: PlanFacts): Finding[] {
  const all = [...of.tasks.values()];
  return all.flatMap((asker) =>
    asker.questions
      .filter(({ state }) => state === "open")
      .flatMap((question) => {
        const held = all.filter(({ gates }) =>
          gates.some(({ gate }) => gate.kind === "question" && gate.id === question.id),
        );
        const tasks = (question.key ? held : [asker]).filter(({ task }) => !isClosed(task.status));
        if (tasks.length === 0) return [];
        return planFinding("question", of, tasks, {
          since: question.askedAt,
          question: question.id,
          evidence: describe(question),
          dependents: heldUpBy(...tasks),
          ...answersTo(question, of.plan),
          ...(question.permit && { permit: true }),
        });
      }),
  );
}
