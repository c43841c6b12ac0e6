import { cutToBytes, REPLY_BYTES, replyBytes } from "./bytes.ts";
import { type Ref, TITLE_BYTES } from "./catalog.ts";
import type { Contract } from "./definition.ts";
import { TowlineError } from "./errors.ts";
import type { Explanation } from "./explain.ts";
import { type Message, type MessageState, stateAt } from "./message.ts";
import type { Question } from "./question.ts";
import { MAX_RETRIES, retryState } from "./retry.ts";
import { agentOf, type Instant, releasesDependents, type Task, type TaskStatus } from "./task.ts";

export interface BriefingFacts extends Explanation {
  task: Task;
  ref: Ref;
  activity: string | null;
  /** Everything that it comes after. */
  needs: Pick<Task, "id" | "status" | "landed">[];
  /** Oldest first. */
  messages: Message[];
  questions: Question[];
  now: Instant;
}

export interface NextAction {
  action: "fix" | "wait" | "land" | "archive" | "none";
  /** For `wait`, one that shows what is being waited for. */
  command: string | null;
}

export interface Briefing {
  id: string;
  ref: Ref;
  contract: Contract;
  state: Pick<Task, "status" | "since" | "held" | "branch" | "head" | "attempts"> & {
    agent: string;
    activity: string | null;
    reason: string | null;
  };
  needs: { task: string; status: TaskStatus; met: boolean }[];
  mail: { id: string; state: MessageState; createdAt: Instant; text: string }[];
  questions: { id: number; text: string }[];
  retries: {
    repairs: { used: number; most: number };
    automatic: {
      used: number;
      most: number;
      enabled: boolean;
      state: "waiting" | "running" | "none";
      nextAt: Instant | null;
      lastFailure: string | null;
    };
  };
  next: NextAction;
  /** Each field that is not whole, how many of its entries were left out, and the command that gives the rest. */
  cuts: { field: string; omitted: number; rest: string }[];
}

/** Entries of a list, and bytes of each and of the goal. A briefing takes the first with which it fits in a reply. */
const ALLOWANCES = [
  { entries: 20, text: 512, goal: 8192 },
  { entries: 10, text: 256, goal: 4096 },
  { entries: 3, text: 128, goal: 1024 },
] as const;
type Allowance = (typeof ALLOWANCES)[number];

function nextAction({ task: { id, status }, fix, needs }: BriefingFacts): NextAction {
  if (fix) return { action: "fix", command: fix };
  if (status === "delivered") return { action: "land", command: `towline land ${id}` };
  if (status === "landed") return { action: "archive", command: `towline archive ${id} --landed` };
  if (status === "cancelled" || status === "archived") return { action: "none", command: null };
  if (status === "working" || status === "verifying") return { action: "wait", command: `towline task logs ${id}` };
  const unmet = needs.filter((need) => !releasesDependents(need));
  const awaited = unmet.find((need) => need.status === "blocked") ?? unmet[0];
  return { action: "wait", command: awaited ? `towline task context ${awaited.id}` : null };
}

function briefWithin(facts: BriefingFacts, allowance: Allowance): Briefing {
  const { task, ref, now } = facts;
  const { id, status, since, held, branch, head, attempts, retries } = task;
  const { contract, settings } = task.spec;
  const [inspect, show] = [`towline task inspect ${id} --digest ${ref.digest}`, `towline task show ${id}`];
  const cuts = new Map<string, Briefing["cuts"][number]>();

  const text = (field: string, rest: string, whole: string, bytes: number = allowance.text): string => {
    const cut = cutToBytes(whole, bytes);
    if (cut.isCut && !cuts.has(field)) cuts.set(field, { field, omitted: 0, rest });
    return cut.text;
  };
  /** `shown` gets a function that cuts an entry's text. */
  const some = <Item, Shown>(
    field: string,
    rest: string,
    items: readonly Item[],
    shown: (item: Item, cut: (whole: string) => string) => Shown,
  ): Shown[] => {
    if (items.length > allowance.entries) cuts.set(field, { field, omitted: items.length - allowance.entries, rest });
    return items.slice(0, allowance.entries).map((item) => shown(item, (whole) => text(field, rest, whole)));
  };
  const lines = (field: "scope" | "acceptance" | "checks"): string[] =>
    some(field, inspect, contract[field], (line, cut) => cut(line));

  // What holds the task up comes first, so that it is not what a cut leaves out.
  const needs = facts.needs
    .map((need) => ({ task: need.id, status: need.status, met: releasesDependents(need) }))
    .sort((a, b) => Number(a.met) - Number(b.met));
  const isOpen = (message: Message): boolean => ["queued", "sending", "unknown"].includes(stateAt(message, now));
  const mail = facts.messages.toReversed().sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)));
  const questions = facts.questions.filter(({ state }) => state === "open");
  const retry = retryState(task) ?? "none";

  return {
    id,
    ref,
    contract: {
      title: text("title", inspect, contract.title, TITLE_BYTES),
      goal: text("goal", inspect, contract.goal, allowance.goal),
      scope: lines("scope"),
      acceptance: lines("acceptance"),
      checks: lines("checks"),
      smoke: contract.smoke && text("smoke", inspect, contract.smoke),
    },
    state: {
      ...{ status, since, held, branch, head, attempts },
      agent: agentOf(task).name,
      activity: facts.activity && text("activity", show, facts.activity),
      reason: facts.reason && text("reason", show, facts.reason, 2 * allowance.text),
    },
    needs: some("needs", show, needs, (need) => need),
    mail: some("mail", `towline message list --task ${id}`, mail, (message, cut) => ({
      id: message.id,
      state: stateAt(message, now),
      createdAt: message.createdAt,
      text: cut(message.text),
    })),
    questions: some("questions", `towline question list --task ${id}`, questions, (question, cut) => ({
      id: question.id,
      text: cut(question.text),
    })),
    retries: {
      repairs: { used: task.repairsUsed, most: settings.repairs },
      automatic: {
        used: retries?.count ?? 0,
        most: MAX_RETRIES,
        enabled: !task.retriesOff,
        state: retry,
        nextAt: retry === "waiting" ? (task.wait?.until ?? null) : null,
        lastFailure: retries && text("lastFailure", `towline session retry show ${id}`, retries.message),
      },
    },
    next: nextAction(facts),
    cuts: [...cuts.values()],
  };
}

/** What someone who takes up a task must know, within one reply. */
export function brief(facts: BriefingFacts): Briefing {
  for (const allowance of ALLOWANCES) {
    const briefing = briefWithin(facts, allowance);
    if (replyBytes(briefing) <= REPLY_BYTES) return briefing;
  }
  const message = "The briefing does not fit in a reply of 32 KiB, since ids and commands are never cut.";
  throw new TowlineError("too_large", message, `towline task show ${facts.task.id}`);
}
