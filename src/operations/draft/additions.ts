import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { withoutCommands } from "../../core/draft-answer.ts";
import { describeTasks } from "../../core/draft-packet.ts";
import { TowlineError } from "../../core/errors.ts";
import { INFERENCE_SCHEMA, readInference } from "../../core/inference.ts";
import { parseInference, renderInference } from "../../intake/draft-file.ts";
import { readDocument } from "../../intake/request.ts";
import { taskIdOf } from "../../intake/tracker/identity.ts";
import { draftNamed } from "../../store/drafts.ts";
import { plans } from "../../store/plans.ts";
import { findProject } from "../../store/projects.ts";
import type { Context } from "../context.ts";
import { pinBase } from "../submit/bases.ts";
import { planFrom } from "../submit/issues.ts";
import type { LoadedIssues, LoadedPlan } from "../submit/load.ts";
import { planIdFor } from "../submit/plan-id.ts";
import { sourcesFor } from "../submit/project.ts";
import type { Subject } from "./subject.ts";

/** The commands in the issues that the user has not approved. */
export function barredCommands({ work, approved }: LoadedIssues): string[] {
  return work.tasks.flatMap(({ offeredChecks }) => offeredChecks).filter((command) => !approved.includes(command));
}

/** What `--infer` has the lead add to the tasks that were read from issues. */
export function additions(
  context: Context,
  loaded: LoadedPlan,
  issues: LoadedIssues,
  { again, asDraft }: Pick<Subject, "again" | "asDraft">,
): Subject {
  const { repository } = loaded;
  const { work } = issues;
  const members = work.members.map((ref) => taskIdOf(ref, work.repo));
  const pinned = async (): Promise<LoadedPlan["pins"][number]> => loaded.pins[0] ?? pinBase(repository, null);
  return {
    repository,
    again,
    asDraft,
    request: { kind: "tasks", source: work.tracker?.url ?? `issues of ${work.repo}`, text: describeTasks(work.tasks) },
    schema: INFERENCE_SCHEMA,
    seat: async () => ({ settings: loaded, pin: await pinned() }),
    find() {
      const { store } = context;
      const project = findProject(store, repository.gitDir);
      const draft = project && draftNamed(store, project.id, loaded.id);
      const stored = plans.find(store, issues.resumes);
      if (draft && draft.request.kind !== "tasks")
        throw new TowlineError(
          "plan_id_taken",
          `The id "${loaded.id}" belongs to another plan.`,
          `${again} --id ${loaded.id}-2`,
        );
      if (stored && stored.status !== "draft" && !issues.inference)
        throw new TowlineError(
          "refused",
          `${stored.id} has been started, and --infer is for a plan that has not.`,
          `towline run ${loaded.selector}`,
        );
      return draft;
    },
    place() {
      const id = planIdFor(context.store, loaded);
      return { id, name: loaded.id, key: issues.identity, file: join(context.home.plans, `${id}.inferred.yaml`) };
    },
    async judge(draft, answer) {
      const { inference, faults } = readInference(answer, work.tasks, members);
      if (faults.length > 0) return { kind: "faults", faults };
      const barred = barredCommands(issues);
      const tasks = inference.tasks.map((task) => withoutCommands(task, barred));
      return { kind: "sound", text: renderInference(draft, { ...inference, tasks }) };
    },
    async load({ file, state }) {
      if (state === "approved" && issues.inference) return loaded;
      const written = parseInference(readDocument(file, context.cwd, Infinity), file);
      const { inference, faults } = readInference(written, work.tasks, members);
      // What was sound when it was stored gives way to any later change in the issues.
      if (faults.length > 0 && !isDeepStrictEqual(inference, issues.inference)) {
        const lines = [...faults.map((fault) => `${file}: ${fault}`), "Edit that file, or ask the lead with --change."];
        throw new TowlineError("bad_plan", lines.join("\n"));
      }
      const sources = await sourcesFor(context, repository, loaded.flags);
      const stored = plans.find(context.store, issues.resumes);
      return planFrom({ repository, sources }, await pinned(), { ...issues, inference }, loaded.selector ?? "", stored);
    },
  };
}
