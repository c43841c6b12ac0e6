import type { Ref } from "../../core/catalog.ts";
import type { Task } from "../../core/task.ts";
import { hashOf } from "../../system/hash.ts";

/** A task's record is what its plan says about it, so the digest outlasts changes of status. */
export function refOf({ id, spec }: Pick<Task, "id" | "spec">, revision: number): Ref {
  return { task: id, revision, digest: hashOf(spec) };
}
