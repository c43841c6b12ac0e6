import { TowlineError } from "../../core/errors.ts";
import { ownerIdOf } from "../../core/replica-id.ts";
import { oneLine } from "../../core/text.ts";
import { refOf } from "../../store/catalog.ts";
import { tasks } from "../../store/tasks.ts";
import { findTask, taskField } from "../find.ts";
import { operation, STEERING, text } from "../operation.ts";

export const inspect = operation({
  input: { task: taskField, digest: text("Refuse unless the record still has this digest, from a `ref`") },
  positionals: ["task"],
  details: "The record is what the plan says about the task: its contract, tags and settings. Nothing in it is cut.",
  example: "towline task inspect tags/search",
  // The settings hold `env`, which is not for other tasks' agents.
  roles: STEERING,
  effect: "reads",
  async run({ task: given, digest }, context) {
    const { store } = context;
    const id = ownerIdOf((await findTask(context, given)).id);
    const fix = `towline task inspect ${id}`;
    if (digest !== undefined && !/^[0-9a-f]{64}$/.test(digest)) {
      const message = `--digest must be the 64 characters of a ref's \`digest\`, not "${oneLine(digest, 80)}".`;
      throw new TowlineError("usage", message, fix);
    }
    return store.read(() => {
      const ref = refOf(store, id);
      if (digest === undefined || digest === ref.digest) return { ref, record: tasks.get(store, id).spec };
      const message = `That digest is stale, or another task's: at revision ${ref.revision}, the record of ${id} has the digest ${ref.digest}.`;
      throw new TowlineError("stale_digest", message, fix, { ref });
    });
  },
});
