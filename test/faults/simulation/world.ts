export const FAULTS = [
  "lost host reply",
  "repeated host reply",
  "reordering",
  "lost forge reply",
  "repeated forge reply",
  "forge outage",
  "controller crash",
  "host death",
  "slow start",
  "stall",
  "reboot",
  "sleep",
  "clock forward",
  "clock back",
  "reused pid",
  "failing work",
  "hung agent",
  "agent death",
  "provider failure",
] as const;

export type Fault = (typeof FAULTS)[number];

/** What every part of one seed's run shares. */
export const world = {
  dice: 0,
  /** Milliseconds since the run began, on the clock that never jumps. */
  steady: 0,
  wallAtStart: 0,
  /** The faults that may strike. It is emptied when the storm ends. */
  faults: new Set<Fault>(),
  /** How often each fault struck, and each thing worth covering was seen. */
  counts: {} as Record<string, number>,
  trace: [] as string[],
  violation: undefined as string | undefined,
  planted: "",
};

const resets: (() => void)[] = [];

/** State that every seed begins anew. */
export function perSeed<State extends object>(make: () => State) {
  const state = make();
  resets.push(() => Object.assign(state, make()));
  return state;
}

export function beginSeed(seed: number) {
  const wallAtStart = Date.UTC(2030, 0, 1);
  Object.assign(world, { steady: 0, wallAtStart, faults: new Set(), counts: {}, trace: [], violation: undefined });
  world.dice = Math.imul(seed, 0x9e3779b1);
  for (const reset of resets) reset();
}

/** Mulberry32. */
export function random() {
  world.dice = (world.dice + 0x6d2b79f5) | 0;
  let bits = Math.imul(world.dice ^ (world.dice >>> 15), 1 | world.dice);
  bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
  return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
}

export const between = (least: number, most: number) => least + random() * (most - least);
export const below = (limit: number) => Math.floor(random() * limit);
export const chance = (odds: number) => random() < odds;
export const pick = <Item>(items: readonly Item[]) => items[below(items.length)];
export const wallClock = () => Math.floor(world.wallAtStart + world.steady);

export function note(text: string) {
  if (!world.violation) world.trace.push(`${world.steady.toFixed(1)} ${text}`);
}

export function count(what: string, detail = "") {
  world.counts[what] = (world.counts[what] ?? 0) + 1;
  note(`* ${what} ${detail}`);
}

/** Whether a fault may strike now. For one that is counted only once it has had its effect. */
export const threatens = (fault: Fault, odds: number) => world.faults.has(fault) && chance(odds);

export function strikes(fault: Fault, odds: number, detail = "") {
  const does = threatens(fault, odds);
  if (does) count(fault, detail);
  return does;
}

/** It is recorded rather than thrown, since the product would catch it. */
export function violate(rule: string, detail: string) {
  world.violation ??= `${rule}: ${detail}`;
}
