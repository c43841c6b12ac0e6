import type { Task } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";

/** The short ids, as "a, b and c". */
export function namesOf(some: readonly Task[], limit?: number): string {
  return listOf(
    some.map(({ shortId }) => shortId),
    limit,
  );
}
