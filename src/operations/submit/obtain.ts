import { resolve } from "node:path";
import type { SettingFlags } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import { kebabCase, shellWord } from "../../core/text.ts";
import type { Repository } from "../../git/repository.ts";
import { faultsIn } from "../../intake/faults.ts";
import { NO_TASKS } from "../../intake/plan-entry.ts";
import { isMarkdown, isProse, isSentence, readDocument } from "../../intake/request.ts";
import { draftInFile, drafts } from "../../store/drafts.ts";
import { realPath } from "../../system/home.ts";
import type { Context } from "../context.ts";
import type { Reviewed } from "../draft/review.ts";
import type { LeadWork } from "../draft/run-draft.ts";
import { askingFor } from "./issue-talk.ts";
import type { Naming } from "./issues.ts";
import { type LoadedPlan, loadPlan } from "./load.ts";

/** The input of `run` that bears on where its plan comes from. */
interface Given {
  issues?: string;
  approve?: string[];
  infer?: boolean;
  change?: string;
  until?: string;
  dryRun?: boolean;
  draft?: boolean;
  yes?: boolean;
}

export interface Obtained extends Reviewed {
  /** The command that names the same work. */
  again: string;
  isDrafted: boolean;
}

function commandLine(named: string, flags: Record<string, string | number | boolean | undefined>): string {
  const words = Object.entries(flags).flatMap(([name, value]) => {
    if (typeof value === "boolean") return `--${value ? "" : "no-"}${name}`;
    return value === undefined ? [] : [`--${kebabCase(name)}`, shellWord(String(value))];
  });
  return ["towline run", named, ...words].join(" ");
}

async function fromFile(
  context: Context,
  repository: Repository,
  named: string,
  flags: SettingFlags,
  { infer, change, dryRun }: Given,
): Promise<LoadedPlan | LeadWork> {
  const { cwd } = context;
  if (isSentence(named, cwd)) return { kind: "request", request: { kind: "sentence", source: "", text: named.trim() } };
  const file = resolve(cwd, named);
  const drafted = change === undefined ? undefined : draftInFile(context.store, realPath(file));
  if (drafted) {
    const message = "--change goes with the request that the draft was made from, and not with its file.";
    throw new TowlineError("usage", message, `${drafted.command} --change ${shellWord(change ?? "")}`);
  }
  const document = (text: string): LeadWork => ({
    kind: "request",
    request: { kind: "document", source: realPath(file), text },
  });
  if (isProse(file) || (infer && isMarkdown(file))) return document(readDocument(file, cwd));
  return loadPlan(context, repository, file, flags, { dryRun }).catch((error: unknown) => {
    const [fault, ...others] = faultsIn(error);
    if (!isMarkdown(file) || fault?.message !== NO_TASKS || others.length > 0) throw error;
    const text = readDocument(file, cwd);
    // Front matter makes it a plan that lacks its tasks, and a draft would lose those settings.
    if (text.startsWith("---")) throw error;
    return document(text);
  });
}

async function fromIssues(
  context: Context,
  repository: Repository,
  naming: Naming,
  flags: SettingFlags,
  given: Given,
): Promise<LoadedPlan | LeadWork> {
  const loaded = await (await import("./issues.ts")).loadIssues(
    context,
    repository,
    naming,
    flags,
    askingFor(context, given),
  );
  const { issues } = loaded;
  if (!issues) return loaded;
  if (issues.work.listsNothing && !issues.resumes && !given.issues) return { kind: "tracker", loaded, issues };
  // What a lead has added is never started unseen for want of the flag.
  const isUnapproved = issues.inference && drafts.find(context.store, issues.resumes)?.state !== "approved";
  return given.infer || isUnapproved ? { kind: "tasks", loaded, issues } : loaded;
}

/** `--issues` stays, since it has even a tracker that lists nothing run as one task. */
function selectorOf(found: LoadedPlan | LeadWork, { issues }: Given): string {
  const plan = "kind" in found ? (found.kind === "request" ? undefined : found.loaded) : found;
  const selector = plan?.selector ?? "";
  return issues ? selector.replace(/^--issue /, "--issues ") : selector;
}

/** The plan that `run` is to work on: read from a file or from issues, or drafted by a lead and reviewed. */
export async function obtainPlan(
  context: Context,
  repository: Repository,
  work: Naming | { file: string },
  flags: SettingFlags,
  given: Given,
): Promise<Obtained> {
  const { infer, change, until, approve, dryRun, draft, yes } = given;
  const found = await ("file" in work
    ? fromFile(context, repository, work.file, flags, given)
    : fromIssues(context, repository, work, flags, given));
  const named = "file" in work ? shellWord(work.file) : selectorOf(found, given);
  const rest = { ...flags, until, approve: approve?.join(), ...("board" in work && { board: undefined }) };
  if ("kind" in found) {
    const again = commandLine(named, { ...rest, infer });
    const asDraft = commandLine(named, { ...rest, infer, until: undefined, draft: true });
    const { runDraft } = await import("../draft/run-draft.ts");
    const reviewed = await runDraft(context, found, { repository, flags, again, asDraft, change, dryRun, draft, yes });
    return { ...reviewed, again, isDrafted: true };
  }
  const again = commandLine(named, rest);
  if (change !== undefined)
    throw new TowlineError("usage", "--change is for a plan that a lead has drafted, and this is none.", again);
  if (infer) throw new TowlineError("usage", "--infer is for issues and documents, and this is a plan's file.", again);
  return { loaded: found, review: null, isApproved: true, again, isDrafted: false };
}
