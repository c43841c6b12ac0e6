import type { SettingFlags } from "../../core/definition.ts";
import type { Plan } from "../../core/plan.ts";
import type { IssueWork } from "../../core/work.ts";
import type { Repository } from "../../git/repository.ts";
import type { Standing } from "../../intake/tracker/agreed.ts";
import { withAnswers } from "../../intake/tracker/agreed.ts";
import { bases, basesOf } from "../../store/plans.ts";
import { answersOnIssues } from "../../store/questions.ts";
import { inferenceOf, readings } from "../../store/readings.ts";
import type { Context } from "../context.ts";
import { openLink } from "../forge.ts";
import { planFrom } from "./issues.ts";
import type { LoadedPlan } from "./load.ts";
import { sourcesFor } from "./project.ts";
import { givenUpIn, readIssues, standingOf } from "./read-issues.ts";

/** A stored plan's issues, for a command that changes one thing about them. */
export interface Reopened {
  /** As they are on the forge now. */
  read(): Promise<IssueWork>;
  /** The plan with its agreed work changed. It reads the store, and belongs in the transaction that revises the plan. */
  revised(change?: (agreed: IssueWork, standing: Standing) => IssueWork, approves?: readonly string[]): LoadedPlan;
}

export async function reopenIssues(
  context: Context,
  plan: Plan,
  repository: Repository,
  flags: SettingFlags = {},
): Promise<Reopened> {
  const { store } = context;
  const [base] = basesOf(store, plan.id);
  if (!base?.forge) throw new Error(`${plan.id} has no forge`);
  const opened = await openLink(context, repository, base.forge);
  const prepared = { repository, sources: await sourcesFor(context, repository, { ...plan.flags, ...flags }) };
  return {
    read: async () =>
      withAnswers(
        await readIssues(opened, readings.get(store, plan.id).selection, givenUpIn(store, plan)),
        answersOnIssues(store, plan.id),
      ),
    revised(change = (agreed): IssueWork => agreed, approves = []) {
      const { selection, identity, work, approved } = readings.get(store, plan.id);
      const { name, commit, forge } = bases.get(store, base.id);
      const issues = {
        selection,
        identity,
        approved: [...new Set([...approved, ...approves])],
        work: change(work, standingOf(store, plan.id)),
        inference: inferenceOf(store, plan.id),
        sights: new Map(),
        kept: new Set<string>(),
        resumes: plan.id,
      };
      return planFrom(prepared, { name, commit, forge, repository }, issues, plan.selector ?? "", plan);
    },
  };
}
