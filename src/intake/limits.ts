import { Refusal, WHOLE_FILE } from "./faults.ts";

export const MAX_BYTES = 16 * 1024 * 1024;
export const MAX_TASKS = 100_000;
/** Far more than a plan needs, and far less than overflows a parser's stack. */
export const MAX_DEPTH = 64;

export function tooLarge(): Refusal {
  return new Refusal(WHOLE_FILE, "this file is larger than 16 MiB.", "Check that it is the right file, or split it.");
}

export function tooManyTasks(at: number): Refusal {
  return new Refusal(at, "this plan has more than 100,000 tasks.", "Split it into several plans.");
}

export function tooLong(at: number): Refusal {
  return new Refusal(at, "this list has more than 100,000 entries.", "Split the plan into several plans.");
}

export function tooDeep(at: number): Refusal {
  return new Refusal(at, `this is nested more than ${MAX_DEPTH} levels deep.`, "Flatten it.");
}
