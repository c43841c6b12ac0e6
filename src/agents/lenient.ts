import * as z from "zod/mini";

/** A field that a driver can do without. When it is missing or has changed its type, the message still counts. */
export function maybe<Value>(schema: z.ZodMiniType<Value>): z.ZodMiniType<Value | undefined> {
  return z.catch(z.optional(schema), undefined);
}

/** The members of a list that fit the schema. Anything but a list is an empty one. */
export function known<Value>(schema: z.ZodMiniType<Value>): z.ZodMiniType<Value[]> {
  return z.pipe(
    maybe(z.array(maybe(schema))),
    z.transform((members) => (members ?? []).filter((member) => member !== undefined)),
  );
}

export const text = maybe(z.string());
export const count = maybe(z.number().check(z.nonnegative()));

/** Far above any real use, and low enough that sums stay exact. The store takes nothing but whole numbers of tokens. */
const MOST = 1e12;
export const tokenCount = z.int().check(z.gte(0), z.lte(MOST));
export const dollars = z.number().check(z.gte(0), z.lte(MOST));

/** `Tokens`, as a driver has stored them among its counters. */
export const storedTokens = z.object({
  input: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  output: z.number(),
});
