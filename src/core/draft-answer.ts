// What a lead may say of a plan. Nothing but these fields is ever taken from its answer.

import { closedObject, isFields } from "./answer.ts";
import type { Contract } from "./definition.ts";
import type { Judgement } from "./draft.ts";
import { DRAFT_LIMITS } from "./draft.ts";
import { QUESTION_LIMITS } from "./question.ts";
import { clip, listOf, oneLine, printable } from "./text.ts";

/** What a lead gives any task, whether it made the task or found it in a tracker. */
export interface DraftedTerms extends Omit<Contract, "title" | "goal"> {
  id: string;
  needs: { task: string; evidence: string }[];
}

export interface DraftedPlan {
  title: string;
  brief: string;
  setup: string | null;
  tasks: (DraftedTerms & Pick<Contract, "title" | "goal">)[];
}

export const textField = (description: string): object => ({ type: "string", description });
const optionalText = (description: string): object => ({ type: ["string", "null"], description });
const texts = (description: string): object => ({ type: "array", items: { type: "string" }, description });

export const QUESTION_FIELDS = {
  question: optionalText("Null, unless the request could mean different work. With a question, give no tasks."),
  choices: texts("The likely answers to the question."),
};

const NEED_FIELDS = {
  task: textField("The id of a task whose work this one cannot be done without."),
  evidence: textField("What shows that: a file, a symbol, or words of the request."),
};

export const TERM_FIELDS = {
  scope: texts("Globs for every file that it may change, tests included. Empty for no limit."),
  acceptance: texts("Statements that a reviewer can find true or false."),
  checks: texts("Shell commands that pass only once it is done, besides the project's own checks."),
  smoke: optionalText("A shell command that uses the result as a user would, and ends by itself."),
  needs: { type: "array", items: closedObject(NEED_FIELDS) },
};

const TASK_FIELDS = {
  id: textField("A word or two in lower case, with hyphens."),
  title: textField("One line, as for a commit."),
  goal: textField("What to do, for a worker that knows only this, the brief and the repository."),
  ...TERM_FIELDS,
};

const PLAN_FIELDS = {
  ...QUESTION_FIELDS,
  title: textField("The outcome, in one line."),
  brief: textField("What every task must know of the request, with what you have assumed."),
  setup: optionalText("A shell command that readies a fresh checkout for the checks, if the project has none."),
  tasks: { type: "array", items: closedObject(TASK_FIELDS) },
};

export const PLAN_SCHEMA: object = closedObject(PLAN_FIELDS);

const LONGEST = { text: 8000, command: 1000, list: 50 };

/** One object of an answer. A field that is missing is empty, and one of the wrong kind is a fault. */
export class Part {
  private readonly fields: Record<string, unknown>;

  constructor(
    value: unknown,
    private readonly name: string,
    allowed: object,
    private readonly faults: string[],
  ) {
    this.fields = isFields(value) ? value : {};
    const unknown = Object.keys(this.fields).filter((key) => !Object.hasOwn(allowed, key));
    if (!isFields(value)) this.fault("must be a JSON object in the form of the schema");
    if (unknown.length > 0) this.fault(`may not have ${listOf(unknown.map((key) => `"${oneLine(key, 40)}"`))}`);
  }

  fault(what: string): void {
    this.faults.push(`${this.name} ${what}.`);
  }

  text(key: string, { required = false } = {}): string {
    const text = this.asText(key, this.fields[key] ?? "");
    if (required && text === "") this.fault(`has no "${key}"`);
    return text;
  }

  texts(key: string): string[] {
    return this.list(key, LONGEST.list).flatMap((item) => this.asText(key, item) || []);
  }

  command(key: string): string | null {
    return this.asCommand(key, this.fields[key] ?? "") || null;
  }

  commands(key: string): string[] {
    return this.list(key, LONGEST.list).flatMap((item) => this.asCommand(key, item) || []);
  }

  /** Each is named by its id, where it has one. */
  parts(key: string, noun: string, allowed: object, most: number): Part[] {
    return this.list(key, most).map((item, index) => {
      const name = isFields(item) && typeof item.id === "string" ? `"${oneLine(item.id, 80)}"` : index + 1;
      return new Part(item, `${noun} ${name}`, allowed, this.faults);
    });
  }

  terms(): DraftedTerms {
    return {
      id: this.text("id", { required: true }),
      scope: this.texts("scope"),
      acceptance: this.texts("acceptance"),
      checks: this.commands("checks"),
      smoke: this.command("smoke"),
      needs: this.parts("needs", `${this.name}: need`, NEED_FIELDS, LONGEST.list).map((need) => ({
        task: need.text("task", { required: true }),
        evidence: oneLine(need.text("evidence", { required: true }), 500),
      })),
    };
  }

  private list(key: string, most: number): unknown[] {
    const value = this.fields[key] || [];
    if (Array.isArray(value) && value.length <= most) return value;
    this.fault(`must have a list of at most ${most} as "${key}"`);
    return [];
  }

  private asText(key: string, value: unknown): string {
    if (typeof value === "string" && value.length <= LONGEST.text) return printable(value).trim();
    this.fault(`must have text of at most ${LONGEST.text} characters in "${key}"`);
    return "";
  }

  /** The user approves what they see, so a command may hold nothing that a terminal would hide. */
  private asCommand(key: string, value: unknown): string {
    const command = typeof value === "string" ? value.trim() : value;
    if (typeof command === "string" && (command.length > LONGEST.command || /[\p{Cc}\p{Cf}]/u.test(command)))
      this.fault(`must have commands of one line, and of at most ${LONGEST.command} visible characters, in "${key}"`);
    return this.asText(key, command);
  }
}

/** Undefined when the answer asks nothing. */
export function questionIn(answer: unknown): Judgement | undefined {
  if (!isFields(answer) || typeof answer.question !== "string" || answer.question.trim() === "") return undefined;
  const choices = (Array.isArray(answer.choices) ? answer.choices : []).flatMap((choice: unknown) =>
    typeof choice === "string" ? oneLine(choice, QUESTION_LIMITS.choice) || [] : [],
  );
  return {
    kind: "question",
    text: clip(printable(answer.question).trim(), QUESTION_LIMITS.text),
    choices: [...new Set(choices)].slice(0, QUESTION_LIMITS.choices),
  };
}

/** Its ids and needs are left to the checks that every plan's file gets. */
export function readDraftedPlan(answer: unknown): { plan: DraftedPlan; faults: string[] } {
  const faults: string[] = [];
  const whole = new Part(answer, "The answer", PLAN_FIELDS, faults);
  const tasks = whole.parts("tasks", "Task", TASK_FIELDS, DRAFT_LIMITS.tasks).map((part) => {
    const terms = part.terms();
    if (terms.acceptance.length === 0) part.fault('has no "acceptance"');
    return { ...terms, title: part.text("title", { required: true }), goal: part.text("goal", { required: true }) };
  });
  if (tasks.length === 0 && faults.length === 0) whole.fault("has neither tasks nor a question");
  const plan = { title: whole.text("title"), brief: whole.text("brief"), setup: whole.command("setup"), tasks };
  return { plan, faults };
}

/** A command in an issue needs an approval of its own, and does not get one by passing through the lead. */
export function withoutCommands<Terms extends DraftedTerms>(task: Terms, barred: readonly string[]): Terms {
  const smoke = task.smoke !== null && barred.includes(task.smoke) ? null : task.smoke;
  return { ...task, smoke, checks: task.checks.filter((check) => !barred.includes(check)) };
}
