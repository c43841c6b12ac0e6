import type { SettingFlags } from "../../core/definition.ts";
import type { DraftRequest } from "../../core/draft.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Repository } from "../../git/repository.ts";
import { findProject } from "../../store/projects.ts";
import type { Context } from "../context.ts";
import { offerSettings } from "../init.ts";
import type { LoadedIssues, LoadedPlan } from "../submit/load.ts";
import { additions, barredCommands } from "./additions.ts";
import { newPlan } from "./new-plan.ts";
import { draftAndReview, type Reviewed, type ReviewOptions } from "./review.ts";
import type { Subject } from "./subject.ts";

/** What `run` has found to be work for a lead. */
export type LeadWork =
  { kind: "request"; request: DraftRequest } | { kind: "tracker" | "tasks"; loaded: LoadedPlan; issues: LoadedIssues };

export interface Drafting extends ReviewOptions {
  repository: Repository;
  flags: SettingFlags;
  again: string;
  asDraft: string;
  dryRun?: boolean;
}

function subjectOf(context: Context, work: LeadWork, drafting: Drafting): Subject {
  if (work.kind === "request") return newPlan(context, { ...drafting, request: work.request });
  if (work.kind === "tasks") return additions(context, work.loaded, work.issues, drafting);
  const { url = "", title, goal, acceptance = [] } = work.issues.work.tasks[0] ?? {};
  const text = [`# ${title}`, goal, ...acceptance.map((criterion) => `- ${criterion}`)].join("\n\n");
  return newPlan(context, {
    ...drafting,
    request: { kind: "tracker", source: url, text },
    flags: { pr: true, ...drafting.flags },
    barred: barredCommands(work.issues),
  });
}

/** A dry run calls no lead, so it shows the draft that there is, or else the issues as they are. */
async function lookAt(
  context: Context,
  subject: Subject,
  work: LeadWork,
  change: string | undefined,
): Promise<LoadedPlan> {
  const draft = subject.find();
  if (change !== undefined)
    throw new TowlineError("usage", "A dry run calls no lead. Give --change with --draft.", "towline run --help");
  if (draft?.state === "drafted" || draft?.state === "approved") return subject.load(draft);
  const message = "A dry run calls no lead, and there is no draft yet. --draft has one made, and starts nothing.";
  if (work.kind === "request") throw new TowlineError("usage", message, subject.asDraft);
  context.surface.warn(`${message} This is what the issues say by themselves.`);
  return work.loaded;
}

export async function runDraft(context: Context, work: LeadWork, drafting: Drafting): Promise<Reviewed> {
  const { repository, dryRun, change, yes, draft } = drafting;
  const subject = subjectOf(context, work, drafting);
  if (dryRun) return { loaded: await lookAt(context, subject, work, change), review: null, isApproved: false };
  // The lead is told the project's checks, so this comes before it.
  const isFirstRun = !findProject(context.store, repository.gitDir)?.consents.length && !subject.find();
  if (isFirstRun && !yes && !draft && context.surface.confirm) await offerSettings(context, repository);
  return draftAndReview(context, subject, drafting);
}
