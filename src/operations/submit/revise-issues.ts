import type { IssueWork } from "../../core/work.ts";
import type { Standing } from "../../intake/tracker/agreed.ts";
import { agreeTo, withAnswers } from "../../intake/tracker/agreed.ts";
import { plans } from "../../store/plans.ts";
import { answersOnIssues } from "../../store/questions.ts";
import type { Context } from "../context.ts";
import { refuseIfEnded } from "./activate.ts";
import { comparePlan } from "./compare.ts";
import { repositoryOf } from "./project.ts";
import { reopenIssues } from "./reopen-issues.ts";
import { revisePlan } from "./revise.ts";

/** Gives what revises a plan of issues. That belongs in the transaction that makes the change which it follows from. */
async function revisionBy(
  context: Context,
  id: string,
  change: (agreed: IssueWork, standing: Standing) => IssueWork,
): Promise<() => void> {
  const { store } = context;
  const plan = plans.get(store, id);
  refuseIfEnded(plan);
  const issues = await reopenIssues(context, plan, await repositoryOf(context, plan));
  return () => {
    const loaded = issues.revised(change);
    revisePlan(store, id, loaded, comparePlan(store, id, loaded.tasks));
  };
}

export function revisionByAnswers(context: Context, id: string): Promise<() => void> {
  return revisionBy(context, id, (agreed) => withAnswers(agreed, answersOnIssues(context.store, id)));
}

/** After a cancelled task is taken up again, its issue is a need once more, and no gate. */
export function revisionByStanding(context: Context, id: string): Promise<() => void> {
  return revisionBy(context, id, (agreed, standing) => agreeTo(agreed, agreed, standing));
}
