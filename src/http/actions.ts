import { kebabCase } from "../core/text.ts";
import { USERS_FLAGS } from "../operations/access/admit.ts";
import { onlyReads } from "../operations/access/call.ts";
import type { Reply } from "../operations/reply.ts";
import { OPERATIONS, type OperationName } from "../operations/table.ts";
import { type Step, stepsOf } from "./steps.ts";

/** How a page may offer a command line as a button. */
export interface Action {
  label: string;
  /** `read` changes nothing. `confirm` gives the user's word, and `preview` cannot be taken back. */
  kind: "read" | "run" | "confirm" | "preview";
  /** What the command does, in general. */
  about: string;
  takesReason: boolean;
  /** It ends or gives up work. */
  destroys: boolean;
  /** Its first call, so that a page can show its own view of what that reads. */
  operation: OperationName;
  input: Record<string, unknown>;
}

/** The keys under which results hold command lines. */
const COMMAND_KEYS = new Set(["fix", "next", "alternatives", "offers"]);

/** They cannot be taken back, but they lose nothing. */
const DELIVERING: readonly OperationName[] = ["land", "plan publish"];

export function hasPreview({ operation }: Step): boolean {
  return operation.effect === "destroys" && "dryRun" in operation.input;
}

function isWeighty({ name, operation, input }: Step): boolean {
  const needsUser = operation.roles.length === 1 && name !== "controller start";
  return (
    needsUser || operation.effect === "destroys" || [...Object.keys(USERS_FLAGS), "fresh"].some((key) => input[key])
  );
}

function kindOf(steps: readonly Step[]): Action["kind"] {
  if (steps.every(onlyReads)) return "read";
  if (steps.every(hasPreview)) return "preview";
  return steps.some(isWeighty) ? "confirm" : "run";
}

/** Where the command's last word would not do. */
const LABELS: Partial<Record<OperationName, string>> = {
  report: "Show report",
  usage: "Show usage",
  doctor: "Run doctor",
  "task show": "Show task",
  "task context": "Show task",
  "task list": "List tasks",
  // In a dialog, "Cancel" alone would read as the way out.
  "task cancel": "Cancel task",
  "question show": "Open question",
  "plan list": "List plans",
  "question list": "List questions",
  "message list": "List messages",
  "session list": "List sessions",
  "seat list": "List seats",
  "task logs": "Show logs",
  "task diff": "Show diff",
  "plan diff": "Show diff",
  "delivery diff": "Show their changes",
  "delivery adopt": "Adopt",
};

/** "Retry (fresh)", "Start plan". */
function labelOf({ name, input }: Step): string {
  const words = name.replace(/^task /, "").split(" ");
  const phrase = [words.pop(), ...words].join(" ");
  const label = LABELS[name] ?? phrase.charAt(0).toUpperCase() + phrase.slice(1);
  const flags = Object.keys(input).filter((key) => input[key] === true && key !== "watch" && key !== "yes");
  const how = [
    ...flags.map((key) => kebabCase(key).replaceAll("-", " ")),
    ...(input.agent ? [`with ${input.agent}`] : []),
  ];
  return how.length > 0 ? `${label} (${how.join(", ")})` : label;
}

export async function actionOf(command: string): Promise<Action | undefined> {
  const steps = (await stepsOf(command).catch(() => undefined)) ?? [];
  const [first] = steps;
  if (!first) return undefined;
  const { name, operation, input } = first;
  const labels = [...new Set(steps.map(labelOf))];
  return {
    label: labels.length === 1 && steps.length > 1 ? `${labels[0]} all ${steps.length}` : labels.join(", then "),
    kind: kindOf(steps),
    about: `${OPERATIONS[name].summary}. ${operation.details ?? ""}`.trim(),
    takesReason: steps.length === 1 && "reason" in operation.input && input.reason === undefined,
    destroys: steps.some(
      (step) => step.operation.effect === "destroys" && !DELIVERING.includes(step.name) && !onlyReads(step),
    ),
    operation: name,
    input,
  };
}

function* commandsIn(value: unknown, isCommand = false): Iterable<string> {
  if (typeof value === "string" && isCommand) yield value;
  else if (Array.isArray(value)) for (const each of value) yield* commandsIn(each, isCommand);
  else if (typeof value === "object" && value !== null)
    for (const [key, each] of Object.entries(value)) yield* commandsIn(each, COMMAND_KEYS.has(key));
}

/** A reply, with an action for each command line in it that the server can run. */
export type ActionReply<Data = unknown> = Reply<Data> & { actions?: Record<string, Action> };

export async function withActions(reply: Reply): Promise<ActionReply> {
  const found = await Promise.all(
    [...new Set(commandsIn(reply))].map(async (command) => [command, await actionOf(command)] as const),
  );
  const actions = found.flatMap(([command, action]) => (action ? [[command, action] as const] : []));
  return { ...reply, ...(actions.length > 0 && { actions: Object.fromEntries(actions) }) };
}
