import { isDeepStrictEqual } from "node:util";
import type { SettingFlags } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import { ForgeError } from "../../core/forge-error.ts";
import type { GateSight } from "../../core/gate.ts";
import { keyOfGate } from "../../core/gate.ts";
import { keyOf } from "../../core/issue.ts";
import type { Plan } from "../../core/plan.ts";
import { shellWord } from "../../core/text.ts";
import type { IssueTask, IssueWork, Selection } from "../../core/work.ts";
import { sightOf } from "../../forges/gates.ts";
import type { Repository } from "../../git/repository.ts";
import type { IssueSources } from "../../intake/issue-plan.ts";
import { defineIssuePlan, readIssueSettings } from "../../intake/issue-plan.ts";
import { parseIssueArguments } from "../../intake/tracker/arguments.ts";
import { identityOf } from "../../intake/tracker/identity.ts";
import { parseBoard } from "../../intake/tracker/selection.ts";
import { findProject } from "../../store/projects.ts";
import { inferenceOf, planOfIssues, readings } from "../../store/readings.ts";
import type { Context } from "../context.ts";
import type { OpenedForge } from "../forge.ts";
import { openLink, requireLink, requireTokenFor } from "../forge.ts";
import type { Pin } from "./bases.ts";
import { pinBase } from "./bases.ts";
import type { LoadedIssues, LoadedPlan } from "./load.ts";
import { sourcesFor } from "./project.ts";
import { givenUpIn, readIssues, settleDrift, standingOf } from "./read-issues.ts";
import { checkBoard, holdsInBase, pinRemoteBase, withPublishing } from "./remote-base.ts";

/** The words that name the work: issues, a tracker or a board. */
export type Naming = { issues: string } | { board: string };

export interface Prepared {
  repository: Repository;
  sources: IssueSources;
}

async function selectionOf(
  { forge, link }: OpenedForge,
  naming: Naming,
): Promise<{ selection: Selection; selector: string }> {
  if ("board" in naming)
    return {
      selection: { kind: "board", board: parseBoard(naming.board) },
      selector: `--board ${shellWord(naming.board)}`,
    };
  const refs = parseIssueArguments(naming.issues, await forge.repository());
  const names = shellWord(refs.map((ref) => (ref.repo === link.repo ? ref.number : keyOf(ref))).join());
  const [ref, ...more] = refs;
  return ref && more.length === 0
    ? { selection: { kind: "issue", ref }, selector: `--issue ${names}` }
    : { selection: { kind: "issues", refs }, selector: `--issues ${names}` };
}

export interface IssueOptions {
  dryRun?: boolean;
  /** Gets the drift that unstarted tasks would take, and says whether they do. */
  agrees(lines: string[]): Promise<boolean>;
  /** Gets the commands on offer, with those that are new to the plan, and gives the ones that the user approves. */
  approves(offered: string[], fresh: string[]): Promise<string[]>;
  /** Throws unless the user wants issues that are all from other repositories done in this one. */
  allowsForeign(work: IssueWork, again: string): Promise<void>;
}

/** Reads the issues, and finds the plan that has them already. It writes nothing. */
export async function loadIssues(
  context: Context,
  repository: Repository,
  naming: Naming,
  given: SettingFlags,
  { dryRun, agrees, approves, allowsForeign }: IssueOptions,
): Promise<LoadedPlan> {
  const { store } = context;
  const sources = await sourcesFor(context, repository, given);
  const opened = await openLink(context, repository, await requireLink(repository, readIssueSettings(sources).forge));
  if ("board" in naming) requireTokenFor(opened, "Reading a board");
  let named = await selectionOf(opened, naming);
  const project = findProject(store, repository.gitDir);
  const sameName = project && planOfIssues(store, project.id, "", named.selection);
  let work = await readIssues(opened, named.selection, sameName ? givenUpIn(store, sameName) : []);
  const found = project && planOfIssues(store, project.id, identityOf(work), named.selection);
  const stored = (given.id ?? found?.name) === found?.name ? found : undefined;
  const agreed = stored && readings.get(store, stored.id);
  const standing = stored ? standingOf(store, stored.id) : undefined;
  if (stored && agreed) {
    // A tracker says more of its members than a list of them does.
    if (!isDeepStrictEqual(agreed.selection, named.selection) && (agreed.work.tracker || !work.tracker)) {
      named = { selection: agreed.selection, selector: stored.selector ?? "" };
      work = await readIssues(opened, named.selection, givenUpIn(store, stored));
    }
    work = await settleDrift(context, opened, stored, work, agrees);
  }
  if (work.tasks.length === 0 && !dryRun) {
    const why = work.members.length > 0 ? "Every issue is closed" : "No issue is work to do";
    throw new TowlineError(
      "bad_plan",
      `${why}, so there is nothing to run.`,
      `towline run ${named.selector} --dry-run`,
    );
  }

  if (!stored && work.members.length > 0 && work.members.every(({ repo }) => repo !== work.repo))
    await allowsForeign(work, `towline run ${named.selector}`);
  const offersOf = (some: IssueWork | undefined): string[] => [
    ...new Set(some?.tasks.flatMap(({ offeredChecks }) => offeredChecks)),
  ];
  const offered = offersOf(work);
  const approved = [
    ...new Set([
      ...(agreed?.approved ?? []),
      ...(await approves(
        offered,
        offered.filter((each) => !offersOf(agreed?.work).includes(each)),
      )),
    ]),
  ];
  const flags = { pr: true, ...stored?.flags, ...given, ...("board" in naming && { board: naming.board }) };
  const prepared = { repository, sources: { ...sources, flags } };
  const { base, pullRequests } = readIssueSettings(prepared.sources);
  const publishing = { ...opened, link: withPublishing(opened.link, flags, pullRequests) };
  await checkBoard(publishing);
  const pin = flags.pr
    ? await pinRemoteBase(repository, publishing, base, { dryRun })
    : { ...(await pinBase(repository, base)), forge: publishing.link };
  const kept = new Set(work.tasks.flatMap(({ id }) => (standing?.keeps(id) ? id : [])));
  const sights = await lookAtGates(
    context,
    opened,
    pin,
    work.tasks.filter(({ id }) => !kept.has(id)),
  );
  const issues = {
    selection: named.selection,
    identity: identityOf(work),
    work,
    approved,
    inference: stored ? inferenceOf(store, stored.id) : null,
    sights,
    kept,
    resumes: stored?.id ?? null,
  };
  return planFrom(prepared, pin, issues, named.selector, stored);
}

async function lookAtGates(
  context: Context,
  opened: OpenedForge,
  pin: Pin,
  some: readonly IssueTask[],
): Promise<Map<string, GateSight>> {
  const sights = new Map<string, GateSight>();
  for (const gate of some.flatMap(({ gates }) => gates)) {
    if (!("ref" in gate) || gate.state === "open" || sights.has(keyOfGate(gate))) continue;
    const sight = await sightOf(opened.forge, gate.ref, (commit) => holdsInBase(context, opened, pin, commit)).catch(
      (error: unknown): GateSight => {
        if (error instanceof ForgeError) return { state: "unreadable", why: error.message };
        throw error;
      },
    );
    sights.set(keyOfGate(gate), sight);
  }
  return sights;
}

export function planFrom(
  { repository, sources }: Prepared,
  pin: Pin,
  issues: LoadedIssues,
  selector: string,
  stored: Plan | undefined,
): LoadedPlan {
  const definition = defineIssuePlan(issues.work, issues.approved, sources, issues.inference);
  const tasks = definition.tasks.map((task) => ({ ...task, pin }));
  return {
    ...definition,
    id: stored?.name ?? definition.id,
    file: "",
    selector,
    issues,
    flags: sources.flags,
    repository,
    tasks,
    pins: [pin],
  };
}
