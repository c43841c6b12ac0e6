import { isDeepStrictEqual } from "node:util";

/** Whether storing `value` would change nothing. JSON has no `undefined`, so a plain comparison would see a change. */
export function isAsStored(stored: unknown, value: object): boolean {
  return isDeepStrictEqual(stored, JSON.parse(JSON.stringify(value)));
}
