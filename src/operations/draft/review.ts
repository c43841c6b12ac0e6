import type { Contract } from "../../core/definition.ts";
import type { Draft } from "../../core/draft.ts";
import { TowlineError } from "../../core/errors.ts";
import { shortIdOf } from "../../core/task.ts";
import type { Context } from "../context.ts";
import { editorOf } from "../programs.ts";
import { asItWouldRun } from "../submit/added.ts";
import type { LoadedPlan } from "../submit/load.ts";
import { type PlanPreview, previewPlan, type TaskPreview } from "../submit/preview.ts";
import { awaitDraft } from "./await-draft.ts";
import { openDraft } from "./orders.ts";
import type { Subject } from "./subject.ts";

/** A draft as the user is to judge it: the graph, the contracts and every command. */
export interface DraftReview extends Pick<PlanPreview, "id" | "title" | "finalChecks" | "pullRequests"> {
  file: string;
  brief: string;
  /** What a lead has chosen for a tracker's tasks. */
  layout: { name: string; reasons: string } | null;
  tasks: (TaskPreview & Partial<Contract>)[];
  /** The user's commands. The second wants their words after it. */
  approve: string;
  change: string;
}

export interface Reviewed {
  loaded: LoadedPlan;
  /** Null for a plan that was approved before. */
  review: DraftReview | null;
  isApproved: boolean;
}

export interface ReviewOptions {
  change?: string;
  yes?: boolean;
  /** The plan is to stay a draft in any case. */
  draft?: boolean;
}

const CHOICES = { approve: "Start it", edit: "Edit it", change: "Ask for a change", keep: "Keep it as a draft" };
type Choice = keyof typeof CHOICES;

/** `own` is the caller's command, if they are the user. An agent gets one that shows the user the draft first. */
function reviewOf({ id, file, command }: Draft, loaded: LoadedPlan, own: string | undefined): DraftReview {
  const { title, finalChecks, pullRequests, tasks } = previewPlan(id, loaded);
  const contracts = new Map(loaded.tasks.map((task) => [task.id, task.contract]));
  const inference = loaded.issues?.inference;
  return {
    ...{ id, title, file, finalChecks, pullRequests },
    brief: loaded.brief,
    layout: inference?.layout && !loaded.flags.layout ? { name: inference.layout, reasons: inference.reasons } : null,
    // An issue's goal is its whole body, which is not the lead's.
    tasks: tasks.map((task) => ({
      ...task,
      ...contracts.get(shortIdOf(task.id)),
      ...(task.issue !== null && { goal: "" }),
    })),
    approve: own ? `${own} --yes` : command,
    change: `${own ?? command} --change`,
  };
}

async function choose(context: Context, { id }: Draft, isSound: boolean): Promise<Choice> {
  const choices: Choice[] = isSound ? ["approve", "edit", "change", "keep"] : ["edit", "change", "keep"];
  const question = isSound ? `Run ${id}? Its commands run as you, with no sandbox.` : `What should become of ${id}?`;
  const labels = choices.map((choice) => CHOICES[choice]);
  const picked = await context.waitFor(Promise.resolve(context.surface.choose?.(question, labels)));
  return choices[picked ?? -1] ?? "keep";
}

async function edit(context: Context, { file }: Draft): Promise<void> {
  const { surface, cwd } = context;
  const env = context.environment();
  if (env.VISUAL || env.EDITOR) await surface.handOver?.(editorOf(env, "", file), { cwd, env, started: () => {} });
  else await surface.confirm?.("Read it again?", `Neither VISUAL nor EDITOR is set, so open it yourself: ${file}`);
}

/** Takes a subject from its request to the user's word on its draft. Only the user's word is an approval. */
export async function draftAndReview(context: Context, subject: Subject, options: ReviewOptions): Promise<Reviewed> {
  const { surface } = context;
  const isUser = context.identity.role === "user";
  const yes = isUser && options.yes === true;
  const asks = isUser && !yes && !options.draft && surface.choose !== undefined;
  for (let { change } = options; ; ) {
    const draft = await awaitDraft(context, subject, (await openDraft(context, subject, { change, yes })).id);
    if (draft.request.text !== subject.request.text && draft.request.source && draft.request.kind !== "tasks")
      surface.warn(
        `${draft.request.source} has changed since ${draft.id} was drafted. A new --id has it drafted anew.`,
      );
    if (draft.state === "approved") return { loaded: await subject.load(draft), review: null, isApproved: true };

    // A fault that the user has edited in is theirs to mend, without leaving the review.
    const loaded = await subject.load(draft).catch((error: unknown) => {
      if (asks && error instanceof TowlineError && error.code === "bad_plan") return error;
      throw error;
    });
    const shown =
      loaded instanceof TowlineError
        ? undefined
        : {
            loaded,
            review: reviewOf(draft, asItWouldRun(context.store, draft.id, loaded), isUser ? subject.again : undefined),
          };
    if (loaded instanceof TowlineError) surface.warn(loaded.message);
    else await surface.emit?.({ review: shown?.review });

    const choice = asks
      ? await choose(context, draft, shown !== undefined)
      : yes && !options.draft
        ? "approve"
        : "keep";
    change =
      choice === "change" ? await context.waitFor(Promise.resolve(surface.ask?.("What should change?"))) : undefined;
    if (choice === "edit") await edit(context, draft);
    else if (choice === "change") continue;
    else if (shown) return { ...shown, isApproved: choice === "approve" };
    else throw loaded;
  }
}
