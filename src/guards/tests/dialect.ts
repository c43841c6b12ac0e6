import type { Block, Blocks } from "../code/blocks.ts";
import type { Source } from "../code/source.ts";
import type { Span } from "../code/span.ts";

export interface Named extends Span {
  name: string;
}

/** A test, with its decorators. `body` is where its name ends. */
export interface Declaration extends Named {
  body: number;
}

/** Something that keeps a stretch of code from failing. The label completes "the test …". */
export interface Mark extends Span {
  label: string;
  /** False if it rests on a condition. */
  always: boolean;
}

export interface Outline {
  tests: Declaration[];
  /** Functions and constants, which count only where something uses them. */
  definitions: Named[];
  marks: Mark[];
  /** The test code, where a file also holds the product. */
  regions?: Span[];
}

/** How one language writes its tests. Patterns are matched against code with its strings and comments blank. */
export interface Dialect {
  outline(source: Source, blocks: Blocks): Outline;
  /** Whether the usual runner looks at a file of this name. */
  collects(path: string): boolean;
  /** The start of a statement that can fail. */
  assertion: RegExp;
  /** The start of a statement that does fail, so that the `if` around it is the assertion. */
  failure: RegExp;
  /** A call that ends the running test as skipped. */
  skip?: RegExp;
  isFunction(block: Block): boolean;
}

const NEVER = /^(?:false|False|0|None|null|undefined|!true|!1|notTrue|cfg!\(any\(\)\))$/;
const ALWAYS = /^(?:|true|True|1|!false|!0|notFalse|"[^"]*")$/;
/** Towline runs no checks on Windows, so a skip there hides nothing. */
const ON_WINDOWS =
  /^(?:[\w.]+(?:\(\))?={2,3}"(?:win32|windows|nt)"|[\w.]+\.startswith\("win(?:32)?"\)|(?:is|on)_?windows|cfg!\(windows\))$/i;

/** What a condition, written as `Source.keyOf` gives it, comes to wherever Towline runs. */
export function truthOf(condition: string): boolean | undefined {
  const bare = condition.slice(0, 300).replace(/^\((.*)\)$/, "$1");
  if (NEVER.test(bare) || /^false&&|&&false$|^Falseand|andFalse$/.test(bare) || ON_WINDOWS.test(bare)) return false;
  return ALWAYS.test(bare) ? true : undefined;
}

export function conditionOf(source: Source, block: Block): string | undefined {
  const keyword = /^(?:else +)?(?:if|elif|while)\b/.exec(block.header)?.[0];
  return keyword && source.keyOf({ start: block.headerStart + keyword.length, end: block.start });
}

/** Decorators or attributes, given in order, by the offset of the item that each run of them stands above. */
export function byItemBelow(source: Source, annotations: readonly Span[]): Map<number, Span[]> {
  const waiting = new Map<number, Span[]>();
  for (const annotation of annotations) {
    const chain = waiting.get(annotation.start) ?? [];
    chain.push(annotation);
    waiting.delete(annotation.start);
    waiting.set(source.skipSpace(annotation.end), chain);
  }
  return waiting;
}

/** The mark of a skip that takes effect when `truth` holds. */
export function skipMark({ start, end }: Span, truth: boolean | undefined): Mark[] {
  if (truth === false) return [];
  return [{ start, end, always: truth === true, label: truth ? "is skipped" : "is skipped under a condition" }];
}

export function offMark({ start, end }: Span, label: string): Mark {
  return { start, end, label, always: true };
}

export const EXPECTED_TO_FAIL = "is expected to fail";
export const wholeOf = (source: Source): Span => ({ start: 0, end: source.code.length });
