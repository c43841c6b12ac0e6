import { useSyncExternalStore } from "react";

/** A value from outside React that components follow. */
export class Observed<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(private value: Value) {}

  get = (): Value => this.value;

  set(value: Value): void {
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}

export function useObserved<Value>({ subscribe, get }: Observed<Value>): Value {
  return useSyncExternalStore(subscribe, get);
}
