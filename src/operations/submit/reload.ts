import type { SettingFlags } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { rereadCommandOf } from "../../core/plan.ts";
import type { Task } from "../../core/task.ts";
import { agreeTo } from "../../intake/tracker/agreed.ts";
import type { Context } from "../context.ts";
import { approveEdit } from "./issue-talk.ts";
import type { LoadedPlan } from "./load.ts";
import { loadPlan } from "./load.ts";
import { repositoryOf } from "./project.ts";

/** A stored plan as its file or issues have it now. Of issues only those of `edited` are taken, and with none nothing is read. */
export async function reloadPlan(
  context: Context,
  plan: Plan,
  { flags = {}, edited, ...given }: { flags?: SettingFlags; edited?: Task; approve?: string[]; yes?: boolean },
): Promise<LoadedPlan> {
  const repository = await repositoryOf(context, plan);
  if (!plan.selector) return loadPlan(context, repository, plan.file, { ...plan.flags, ...flags });
  const issues = await (await import("./reopen-issues.ts")).reopenIssues(context, plan, repository, flags);
  if (!edited) return issues.revised();
  const fresh = await issues.read();
  const approved = await approveEdit(context, edited, fresh, given);
  return issues.revised((agreed, standing) => {
    const own = agreeTo(agreed, fresh, { ...standing, keeps: (id) => id !== edited.shortId }).tasks.find(
      ({ id }) => id === edited.shortId,
    );
    if (!own)
      throw new TowlineError(
        "bad_plan",
        `The issue of ${edited.id} is closed, or no longer a member.`,
        `towline task cancel ${edited.id}`,
      );
    const lacking = own.needs.find(({ task }) => !agreed.tasks.some(({ id }) => id === task));
    if (lacking)
      throw new TowlineError(
        "refused",
        `${edited.id} now needs ${lacking.task}, which the plan does not have yet.`,
        `${rereadCommandOf(plan)} --yes`,
      );
    return { ...agreed, tasks: agreed.tasks.map((task) => (task.id === own.id ? own : task)) };
  }, approved);
}
