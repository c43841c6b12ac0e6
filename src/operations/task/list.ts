import { TowlineError } from "../../core/errors.ts";
import { TASK_STATUSES, type Task } from "../../core/task.ts";
import { clip } from "../../core/text.ts";
import { plans } from "../../store/plans.ts";
import { countAttention, pageOfTasks } from "../../store/tasks.ts";
import { hashOf } from "../../system/hash.ts";
import { findPlan } from "../find.ts";
import { choice, count, EVERYONE, operation, text } from "../operation.ts";

type Place = Pick<Task, "createdAt" | "id">;

function cursorAt({ createdAt, id }: Place): string {
  return Buffer.from(`${createdAt} ${id}`).toString("base64url");
}

function placeOf(cursor: string): Place {
  const [, createdAt, id] = /^(\d+) (\S+)$/.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (!id)
    throw new TowlineError("usage", "--cursor must be the `nextCursor` of an earlier page.", "towline task list");
  return { createdAt: Number(createdAt), id };
}

export const list = operation({
  input: {
    plan: text("Only this plan's tasks"),
    status: choice("Only tasks with this status", TASK_STATUSES),
    limit: count("How many to show (default 20)", 1, 100),
    cursor: text("Go on from the `nextCursor` of an earlier page"),
  },
  example: "towline task list --plan tags --status blocked",
  roles: EVERYONE,
  async run({ plan: given, status, limit = 20, cursor }, context) {
    const { store } = context;
    const plan = given && (await findPlan(context, given)).id;
    return store.read(() => {
      const { page, total } = pageOfTasks(store, { plan, status }, cursor ? placeOf(cursor) : undefined, limit + 1);
      const last = page.length > limit ? page[limit - 1] : undefined;
      const { work, unknown } = countAttention(store);
      return {
        tasks: page.slice(0, limit).map((task) => ({
          id: task.id,
          title: clip(task.spec.contract.title, 256),
          status: task.status,
          ref: { task: task.id, revision: plans.get(store, task.plan).revision, digest: hashOf(task.spec) },
        })),
        total,
        nextCursor: last ? cursorAt(last) : null,
        attention: { work: { count: work }, unknown: { count: unknown } },
      };
    });
  },
});
