import { blocked } from "./decide.ts";
import type { Instant, Task, TaskChange } from "./task.ts";

export const MAX_RETRIES = 5;
export const RETRY_WINDOW = 10 * 60_000;
/** With the most jitter they add up to under six minutes, which leaves the rest of the window to the turns themselves. */
const WAITS = [2000, 6000, 20_000, 60_000, 180_000];

/** `random` is from 0 to 1, and moves the wait by up to a quarter either way. */
export function backoff(step: number, random: number): number {
  return Math.round((WAITS[Math.min(step, WAITS.length - 1)] ?? 0) * (0.75 + random / 2));
}

export function retryDeadline({ retries }: Task): Instant {
  return retries ? retries.since + RETRY_WINDOW : Infinity;
}

/** Schedules the next automatic retry, if one is left. The count goes on until a turn succeeds. */
export function afterTransient(task: Task, message: string, now: Instant, random: number): TaskChange {
  const { count, since } = task.retries ?? { count: 0, since: now };
  const retries = { count, since, message };
  const until = now + backoff(count, random);
  if (task.retriesOff) return { retries, ...blocked(task, { kind: "provider", why: "disabled", message }) };
  if (count >= MAX_RETRIES || until > since + RETRY_WINDOW) return { retries, ...retriesRanOut(task, message) };
  return { retries, status: "waiting", wait: { kind: "retry", until }, next: { ...task.next, retry: true } };
}

export function retriesRanOut(task: Task, message = task.retries?.message ?? ""): TaskChange {
  return { next: { ...task.next, retry: false }, ...blocked(task, { kind: "provider", why: "exhausted", message }) };
}

/** An automatic retry that has not begun, or that has. */
export function retryState(task: Task): "waiting" | "running" | null {
  if (!task.next.retry) return null;
  if (task.status === "working") return "running";
  return task.status === "waiting" || task.status === "ready" ? "waiting" : null;
}
