import type { Store } from "./store.ts";

/** The most attempts that may run at once, over all plans. */
export function homeCap(store: Store): number {
  return store.all<{ cap: number | null }>("SELECT cap FROM home")[0]?.cap ?? Infinity;
}

export function setHomeCap(store: Store, cap: number | undefined): void {
  store.run("UPDATE home SET cap = ?", cap ?? null);
}
