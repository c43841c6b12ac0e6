import { withAnswers } from "../../intake/tracker/agreed.ts";
import { plans } from "../../store/plans.ts";
import { answersOnIssues } from "../../store/questions.ts";
import type { Context } from "../context.ts";
import { refuseIfEnded } from "./activate.ts";
import { comparePlan } from "./compare.ts";
import { reopenIssues } from "./issues.ts";
import { repositoryOf } from "./reload.ts";
import { revisePlan } from "./revise.ts";

/** Gives what revises a plan by the answers about its issues. That belongs in the transaction that stores an answer. */
export async function revisionByAnswers(context: Context, id: string): Promise<() => void> {
  const { store } = context;
  const plan = plans.get(store, id);
  refuseIfEnded(plan);
  const issues = await reopenIssues(context, plan, await repositoryOf(context, plan));
  return () => {
    const loaded = issues.revised((agreed) => withAnswers(agreed, answersOnIssues(store, id)));
    revisePlan(store, id, loaded, comparePlan(store, id, loaded.tasks));
  };
}
