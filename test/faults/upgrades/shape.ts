const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/**
 * The paths at which `now` lacks a field of `frozen`, or has it with another type. A null says only that the field is
 * there. Each member of a list must have its like somewhere in the new list.
 */
export function lostFields(frozen: unknown, now: unknown, path = ""): string[] {
  if (now === undefined) return [`${path} is gone`];
  if (frozen === null) return [];
  if (typeOf(frozen) !== typeOf(now)) return [`${path} was ${typeOf(frozen)}, and is ${typeOf(now)}`];
  if (Array.isArray(frozen) && Array.isArray(now)) {
    return frozen.flatMap((member) => {
      const tries = now.map((other) => lostFields(member, other, `${path}[]`));
      return tries.sort((a, b) => a.length - b.length)[0] ?? [`${path} is empty`];
    });
  }
  if (typeof frozen !== "object") return [];
  return Object.entries(frozen).flatMap(([key, value]) => lostFields(value, now[key], `${path}.${key}`));
}

/** The fields of a value, with their types. */
export function shapeOf(value: unknown): string {
  if (Array.isArray(value)) return `[${[...new Set(value.map(shapeOf))].sort()}]`;
  if (typeOf(value) !== "object") return typeOf(value);
  return `{${Object.entries(value).map(([key, each]) => `${key}:${key === "type" ? each : shapeOf(each)}`)}}`;
}

/** The first of each shape. */
export function oneOfEach<Value>(values: Value[]): Value[] {
  return [...new Map(values.toReversed().map((value) => [shapeOf(value), value])).values()].toReversed();
}
