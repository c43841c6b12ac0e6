/** No token is in two of these. */
export interface Tokens {
  /** Neither read from the cache nor written to it. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** What one model has used since the last report. Never negative. */
export interface UsageDelta extends Tokens {
  /** Null when the agent does not say. */
  model: string | null;
  /** In US dollars. Null when this report says nothing about cost. */
  cost: number | null;
}

/** Whether the deltas of a turn add up to all that it used. */
export interface Counted {
  tokens: boolean;
  cost: boolean;
}

/** Null is no limit. `cost` is in US dollars, and `time` is the agents' summed time in milliseconds. */
export interface Budget {
  cost: number | null;
  tokens: number | null;
  time: number | null;
}
