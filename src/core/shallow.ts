/** Far more than any message needs, and far less than overflows the stack of `JSON.stringify`. */
const DEEPEST = 200;

/** `JSON.parse` takes any depth, and little else does. This puts null, in place, for all that lies too deep. */
export function cutToDepth<Value>(value: Value, left = DEEPEST): Value {
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Record<string, unknown>;
  for (const key of Object.keys(fields)) {
    if (left > 1) cutToDepth(fields[key], left - 1);
    else if (typeof fields[key] === "object") fields[key] = null;
  }
  return value;
}
