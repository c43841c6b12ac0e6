import { bytesOf, cutToBytes, REPLY_BYTES, replyBytes } from "./bytes.ts";
import type { Contract } from "./definition.ts";
import { TowlineError } from "./errors.ts";
import type { TaskStatus } from "./task.ts";
import { oneLine, shellWord } from "./text.ts";

export const PAGE_ROWS = { usual: 20, most: 100 };
export const TITLE_BYTES = 256;
const SUMMARY_BYTES = 512;
export const ATTENTION_REFS = 4;

/** The names that `--attention` takes. */
export const CATEGORIES = ["questions", "jobs", "unknown", "work"] as const;
export type Category = (typeof CATEGORIES)[number];

export const CATEGORY_NAMES: Record<Category, string> = {
  questions: "open questions",
  jobs: "jobs and effects",
  unknown: "unknown outcomes",
  work: "live or failed work",
};

/** Names a task as its plan described it at one time. */
export interface Ref {
  task: string;
  /** That of its plan. */
  revision: number;
  /** Of its uncut record. */
  digest: string;
}

export interface Attention {
  count: number;
  /** One task may account for several of `count`, and a plan's own jobs belong to none. */
  tasks: number;
  refs: Ref[];
  /** How many of the tasks have no ref here. */
  omitted: number;
  filter: Category;
}

export interface RowTexts {
  title: string;
  titleCut: boolean;
  summary: string;
  summaryCut: boolean;
  goalMissing: boolean;
}

export interface Row extends RowTexts {
  id: string;
  status: TaskStatus;
  project: string;
  ref: Ref;
}

export function rowTexts(contract: Pick<Contract, "title" | "goal">): RowTexts {
  const title = cutToBytes(contract.title, TITLE_BYTES);
  const summary = cutToBytes(contract.goal, SUMMARY_BYTES);
  return {
    title: title.text,
    titleCut: title.isCut,
    summary: summary.text,
    summaryCut: summary.isCut,
    goalMissing: contract.goal === "",
  };
}

export interface Page<Item> {
  tasks: Item[];
  nextCursor: string | null;
}

/**
 * The reply with as many of the rows as fit beside `rest`. No more of them are asked for than could. `cursorAfter` gives
 * the cursor of a page that ends with the row at an index, which is null if nothing follows that row.
 */
export function fitPage<Item extends { id: string }, Rest extends object>(
  offered: Iterable<Item>,
  cursorAfter: (index: number) => string | null,
  rest: Rest,
): Page<Item> & Rest {
  const rows: Item[] = [];
  /** The size of the first so many rows, with their commas. */
  const used = [0];
  for (const row of offered) {
    const size = (used.at(-1) ?? 0) + bytesOf(JSON.stringify(row)) + (rows.length > 0 ? ",".length : 0);
    rows.push(row);
    used.push(size);
    if (size > REPLY_BYTES) break;
  }
  for (let count = rows.length; count >= Math.min(rows.length, 1); count--) {
    const reply = { tasks: [], nextCursor: count > 0 ? cursorAfter(count - 1) : null, ...rest };
    if (replyBytes(reply) + (used[count] ?? 0) <= REPLY_BYTES) return { ...reply, tasks: rows.slice(0, count) };
  }
  const [first] = rows;
  throw new TowlineError(
    "too_large",
    `${first ? `The row of ${oneLine(first.id, 120)}` : "Even an empty page"} does not fit in a reply of 32 KiB, since ids are never cut.`,
    first ? `towline task show ${shellWord(first.id)}` : "towline plan list",
  );
}
