import { join, parse } from "node:path";
import type { SettingFlags } from "../../core/definition.ts";
import type { Draft, DraftRequest, Judgement } from "../../core/draft.ts";
import { PLAN_SCHEMA, readDraftedPlan, withoutCommands } from "../../core/draft-answer.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Repository } from "../../git/repository.ts";
import { renderPlan } from "../../intake/draft-file.ts";
import { faultsIn } from "../../intake/faults.ts";
import { slug } from "../../intake/ids.ts";
import { readIssueSettings } from "../../intake/issue-plan.ts";
import { readPlan } from "../../intake/read-plan.ts";
import { readFlags } from "../../intake/settings/flags.ts";
import { draftNamed, draftOfRequest } from "../../store/drafts.ts";
import { planNamed, plans } from "../../store/plans.ts";
import { findProject } from "../../store/projects.ts";
import { hashOf } from "../../system/hash.ts";
import type { Context } from "../context.ts";
import { requireLink } from "../forge.ts";
import { readSeatSource } from "../seat/store-seat.ts";
import { loadPlan } from "../submit/load.ts";
import { isIdTaken, spareId } from "../submit/plan-id.ts";
import { sourcesFor } from "../submit/project.ts";
import type { Subject } from "./subject.ts";

export interface NewPlan {
  repository: Repository;
  request: DraftRequest;
  flags: SettingFlags;
  again: string;
  asDraft: string;
  dryRun?: boolean;
  /** The commands in a tracker that the user has not approved. */
  barred?: readonly string[];
}

const WORDS_IN_ID = 5;

function stemOf({ kind, source, text }: DraftRequest): string {
  if (kind === "sentence") return slug(text).split("-").slice(0, WORDS_IN_ID).join("-");
  return slug(`${kind === "tracker" ? "tracker " : ""}${parse(source).name}`);
}

/** Spacing, letter case and a closing full stop make no other request. */
function keyOf({ kind, source, text }: DraftRequest): string {
  return hashOf([kind, source || text.normalize("NFC").toLowerCase().replace(/\s+/g, " ").replace(/\.$/, "")]);
}

/** A plan that the lead makes from a sentence, a document or a tracker that lists no issues. */
export function newPlan(
  context: Context,
  { repository, request, flags, again, asDraft, dryRun, barred = [] }: NewPlan,
): Subject {
  const key = keyOf(request);
  const { id: wanted } = readFlags(flags);

  const refuseTakenId = (id: string): never => {
    const fix = `${again} --id ${spareId(context.store, id)}`;
    throw new TowlineError("plan_id_taken", `The id "${id}" belongs to another plan.`, fix);
  };

  async function judge(draft: Draft, answer: unknown): Promise<Judgement> {
    const { plan, faults } = readDraftedPlan(answer);
    if (faults.length > 0) return { kind: "faults", faults };
    const sources = await sourcesFor(context, repository, flags);
    // This throws for the user's own settings, so every fault below is the lead's.
    const keepsSetup = readIssueSettings(sources).setup === null && !barred.includes(plan.setup ?? "");
    const tasks = plan.tasks.map((task) => withoutCommands(task, barred));
    const text = renderPlan(draft, { ...plan, tasks, setup: keepsSetup ? plan.setup : null });
    try {
      await readPlan({ ...sources, file: draft.file, text, openProject: async () => undefined });
      return { kind: "sound", text };
    } catch (error) {
      const found = faultsIn(error);
      if (found.length === 0) throw error;
      return { kind: "faults", faults: found.map(({ message, suggestion }) => `${message} ${suggestion}`) };
    }
  }

  return {
    repository,
    request,
    again,
    asDraft,
    schema: PLAN_SCHEMA,
    judge,
    async seat() {
      // A plan that has no forge to go to is refused before a lead is paid for it.
      if (flags.pr)
        await requireLink(repository, readIssueSettings(await sourcesFor(context, repository, flags)).forge);
      return readSeatSource(context, repository, flags);
    },
    find() {
      const { store } = context;
      const project = findProject(store, repository.gitDir);
      if (wanted === undefined) return project && draftOfRequest(store, project.id, key);
      const named = project && draftNamed(store, project.id, wanted);
      if (named?.key === key) return named;
      const isTaken = named || isIdTaken(store, wanted) || (project && planNamed(store, project.id, wanted));
      return isTaken ? refuseTakenId(wanted) : undefined;
    },
    place() {
      const id = wanted ?? spareId(context.store, stemOf(request));
      return { id, name: id, key, file: join(context.home.plans, `${id}.yaml`) };
    },
    load({ id, file, state }) {
      // The user may have moved the file into their repository, and run it from there.
      const moved = state === "approved" && plans.find(context.store, id)?.file;
      return loadPlan(context, repository, moved || file, { ...flags, id }, { dryRun });
    },
  };
}
