import { isDeepStrictEqual } from "node:util";
import type { SettingFlags } from "../../core/definition.ts";
import { tokenAdvice } from "../../core/delivery.ts";
import { TowlineError } from "../../core/errors.ts";
import { describeDrift } from "../../core/explain-forge.ts";
import { ForgeError } from "../../core/forge-error.ts";
import type { GateSight } from "../../core/gate.ts";
import { keyOfGate } from "../../core/gate.ts";
import { keyOf, nameOf } from "../../core/issue.ts";
import type { Plan } from "../../core/plan.ts";
import { hasStarted, isClosed } from "../../core/task.ts";
import { shellWord } from "../../core/text.ts";
import type { IssueTask, IssueWork, Selection } from "../../core/work.ts";
import { sightOf } from "../../forges/gates.ts";
import type { Repository } from "../../git/repository.ts";
import type { IssueSources } from "../../intake/issue-plan.ts";
import { defineIssuePlan, readIssueSettings } from "../../intake/issue-plan.ts";
import type { Standing } from "../../intake/tracker/agreed.ts";
import { agreeTo, driftOf, withAnswers } from "../../intake/tracker/agreed.ts";
import { parseIssueArguments } from "../../intake/tracker/arguments.ts";
import type { Drift } from "../../intake/tracker/drift.ts";
import { identityOf, taskIdOf } from "../../intake/tracker/identity.ts";
import { parseBoard, readSelection } from "../../intake/tracker/selection.ts";
import { bases, basesOf } from "../../store/plans.ts";
import { findProject } from "../../store/projects.ts";
import { answersOnIssues } from "../../store/questions.ts";
import { planOfIssues, readings } from "../../store/readings.ts";
import type { Store } from "../../store/store.ts";
import { tasksOfPlan } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import type { OpenedForge } from "../forge.ts";
import { openLink, requireLink, requireTokenFor } from "../forge.ts";
import { installedAgents } from "./agents.ts";
import type { Pin } from "./bases.ts";
import { pinBase } from "./bases.ts";
import type { LoadedIssues, LoadedPlan } from "./load.ts";
import { projectSettings } from "./load.ts";
import { checkBoard, holdsInBase, pinRemoteBase, withPublishing } from "./remote-base.ts";

/** The words that name the work: issues, a tracker or a board. */
export type Naming = { issues: string } | { board: string };

interface Prepared {
  repository: Repository;
  sources: IssueSources;
}

export async function sourcesFor(context: Context, repository: Repository, flags: SettingFlags): Promise<IssueSources> {
  return {
    cwd: context.cwd,
    flags,
    homeSettingsFile: context.home.settings,
    project: { root: repository.checkout, settings: await projectSettings(context, repository) },
    installed: installedAgents(context.environment([repository.checkout])).map(({ kind }) => kind),
  };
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

async function read({ forge, link, hasToken }: OpenedForge, selection: Selection): Promise<IssueWork> {
  try {
    return await readSelection(forge, selection);
  } catch (error) {
    if (!(error instanceof TowlineError) || error.code !== "not_found") throw error;
    const { forkOf } = await forge.repository();
    const hints = [
      hasToken ? "" : `No token was found: ${tokenAdvice(link)}.`,
      forkOf ? `${link.repo} is a fork. For the issues of ${forkOf}, add that as the remote "upstream".` : "",
    ];
    throw new TowlineError(error.code, [error.message, ...hints.filter(Boolean)].join("\n"), error.fix);
  }
}

/** A task that has begun keeps its packet, and one that is over keeps its record. */
function standingOf(store: Store, plan: string): Standing {
  const stored = new Map(tasksOfPlan(store, plan).map((task) => [task.shortId, task]));
  return {
    keeps: (id) => {
      const task = stored.get(id);
      return task !== undefined && (hasStarted(task) || task.status === "archived" || task.issue?.closed === true);
    },
    isDropped: (id) => stored.get(id)?.landed === null && isClosed(stored.get(id)?.status ?? "waiting"),
  };
}

export interface IssueOptions {
  dryRun?: boolean;
  /** Gets the drift that unstarted tasks would take, and says whether they do. */
  agrees(lines: string[]): Promise<boolean>;
  /** Gets the commands on offer, with those that are new to the plan, and gives the ones that the user approves. */
  approves(offered: string[], fresh: string[]): Promise<string[]>;
}

/** Reads the issues, and finds the plan that has them already. It writes nothing. */
export async function loadIssues(
  context: Context,
  repository: Repository,
  naming: Naming,
  given: SettingFlags,
  { dryRun, agrees, approves }: IssueOptions,
): Promise<LoadedPlan> {
  const { store } = context;
  const sources = await sourcesFor(context, repository, given);
  const opened = await openLink(context, repository, await requireLink(repository, readIssueSettings(sources).forge));
  if ("board" in naming) requireTokenFor(opened, "Reading a board");
  let named = await selectionOf(opened, naming);
  let work = await read(opened, named.selection);

  const project = findProject(store, repository.gitDir);
  const found = project && planOfIssues(store, project.id, identityOf(work), named.selection);
  const stored = (given.id ?? found?.name) === found?.name ? found : undefined;
  const agreed = stored && readings.get(store, stored.id);
  const standing = stored ? standingOf(store, stored.id) : undefined;
  if (stored && agreed && standing) {
    const first = { selection: agreed.selection, selector: stored.selector ?? "" };
    // A tracker says more of its members than a list of them does.
    if (!isDeepStrictEqual(first.selection, named.selection) && (agreed.work.tracker || !work.tracker)) {
      named = first;
      work = await read(opened, first.selection);
    }
    const fresh = withAnswers(work, answersOnIssues(store, stored.id));
    const isMeant = ({ task, changes }: Drift): boolean => !standing.keeps(task) && !changes.includes("closed");
    const lines = driftOf(agreed.work, fresh)
      .filter(isMeant)
      .map(({ issue, changes }) => `${nameOf(issue, work.repo)} ${describeDrift(changes)}`);
    const takes = lines.length === 0 || (await agrees(lines));
    // Closing needs nobody's consent, and is the controller's to act on.
    const isOpen = (id: string): boolean =>
      fresh.tasks.some((task) => task.id === id) || !fresh.members.some((ref) => taskIdOf(ref, fresh.repo) === id);
    work = takes
      ? agreeTo(agreed.work, fresh, { ...standing, keeps: (id) => standing.keeps(id) || !isOpen(id) })
      : agreed.work;
    if (!takes) named = first;
  }
  if (work.tasks.length === 0 && !dryRun) {
    const why = work.members.length > 0 ? "Every issue is closed" : "No issue is work to do";
    throw new TowlineError(
      "bad_plan",
      `${why}, so there is nothing to run.`,
      `towline run ${named.selector} --dry-run`,
    );
  }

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

function planFrom(
  { repository, sources }: Prepared,
  pin: Pin,
  issues: LoadedIssues,
  selector: string,
  stored: Plan | undefined,
): LoadedPlan {
  const definition = defineIssuePlan(issues.work, issues.approved, sources);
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

/** A stored plan's issues, for a command that changes one thing about them. */
export interface Reopened {
  /** As they are on the forge now. */
  read(): Promise<IssueWork>;
  /** The plan with its agreed work changed. It reads the store, and belongs in the transaction that revises the plan. */
  revised(change?: (agreed: IssueWork, standing: Standing) => IssueWork): LoadedPlan;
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
      withAnswers(await read(opened, readings.get(store, plan.id).selection), answersOnIssues(store, plan.id)),
    revised(change = (agreed): IssueWork => agreed) {
      const { selection, identity, work, approved } = readings.get(store, plan.id);
      const { name, commit, forge } = bases.get(store, base.id);
      const issues = {
        selection,
        identity,
        approved,
        work: change(work, standingOf(store, plan.id)),
        sights: new Map(),
        kept: new Set<string>(),
        resumes: plan.id,
      };
      return planFrom(prepared, { name, commit, forge, repository }, issues, plan.selector ?? "", plan);
    },
  };
}
