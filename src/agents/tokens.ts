import type { Tokens } from "../core/usage.ts";

export const TOKEN_KINDS = ["input", "cacheRead", "cacheWrite", "output"] as const;

function tokensBy(count: (kind: keyof Tokens) => number): Tokens {
  return {
    input: count("input"),
    cacheRead: count("cacheRead"),
    cacheWrite: count("cacheWrite"),
    output: count("output"),
  };
}

export const NO_TOKENS: Tokens = tokensBy(() => 0);

export function hasTokens(tokens: Tokens): boolean {
  return TOKEN_KINDS.some((kind) => tokens[kind] > 0);
}

export function plus(a: Tokens, b: Tokens): Tokens {
  return tokensBy((kind) => a[kind] + b[kind]);
}

/** By how much `a` exceeds `b`. Never negative. */
export function beyond(a: Tokens, b: Tokens): Tokens {
  return tokensBy((kind) => Math.max(0, a[kind] - b[kind]));
}
