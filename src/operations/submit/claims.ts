import { branchFor, DEFAULT_BRANCH, isBranchName } from "../../core/branch-name.ts";
import { TowlineError } from "../../core/errors.ts";
import { hasStarted } from "../../core/task.ts";
import { foldName } from "../../intake/ids.ts";
import { findProject } from "../../store/projects.ts";
import { landedFor, rivalFor } from "../../store/readings.ts";
import type { Store } from "../../store/store.ts";
import { tasks, tasksOnBranch } from "../../store/tasks.ts";
import type { LoadedPlan } from "./load.ts";

/** Throws if another task has the branch or the issue that one of the plan's would get. */
export function refuseTaken(store: Store, plan: string, { tasks: wanted, idIsDefault }: LoadedPlan): void {
  const branches = new Map<string, string>();
  for (const task of wanted.filter(({ ticked }) => !ticked)) {
    const stored =
      task.issue || task.settings.branch !== DEFAULT_BRANCH ? tasks.find(store, `${plan}/${task.id}`) : undefined;
    const rival = task.issue && !stored && rivalFor(store, plan, task.issue);
    if (rival) {
      const message = `#${rival.issue?.number} belongs to the plan ${rival.plan}, and an issue is in one live plan at most. Take it out of the list or tracker, or give it up there with \`towline plan cancel\` or \`towline archive --abandon\`.`;
      throw new TowlineError("issue_taken", message, `towline plan show ${rival.plan}`);
    }
    const done = task.issue && !stored && idIsDefault && landedFor(store, plan, task.issue);
    if (done) {
      const message = `#${done.issue?.number} is still open, but its work has landed as ${done.id}. Close it, or to have it done again give this run an --id.`;
      throw new TowlineError("issue_taken", message, `towline task show ${done.id}`);
    }
    if (task.settings.branch === DEFAULT_BRANCH) continue;
    const { repository, name } = task.pin;
    const branch = stored && hasStarted(stored) ? stored.branch : branchFor(plan, task);
    const project = findProject(store, repository.gitDir);
    const key = `${repository.gitDir} ${foldName(branch)}`;
    const others = project && stored?.branch !== branch ? tasksOnBranch(store, project.id, branch) : [];
    const owner =
      branches.get(key) ??
      others.find((other) => other.plan !== plan)?.id ??
      (branch === name ? "the base" : undefined);
    branches.set(key, task.id);
    if (!owner && isBranchName(branch)) continue;
    const why = owner
      ? `is that of ${owner} too. Put {{plan}} and {{task}} or {{issue}} in it`
      : "git does not allow. Change it";
    throw new TowlineError(
      "bad_settings",
      `The setting \`branch\` gives ${task.id} the branch "${branch}", which ${why}.`,
    );
  }
}
