import { type ReactNode, useSyncExternalStore } from "react";
import { Observed, useObserved } from "../api/observed.ts";

const clock = new Observed(Date.now());
setInterval(() => document.hidden || clock.set(Date.now()), 1000);

/** Renders again each second. */
export function useNow(): number {
  return useObserved(clock);
}

function ageOf(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(milliseconds / 1000))}s`;
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ${minutes % 60}m` : `${Math.floor(minutes / 1440)}d`;
}

/** "12m ago". */
export function Age({ at }: { at: number | null }): ReactNode {
  const age = useSyncExternalStore(clock.subscribe, () => ageOf(clock.get() - (at ?? 0)));
  if (at === null) return <span>age unknown</span>;
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {age} ago
    </time>
  );
}
