import { keyOfGate } from "../../core/gate.ts";
import { groupBy } from "../../core/groups.ts";
import type { IssueReader } from "../../core/issue.ts";
import { keyOf } from "../../core/issue.ts";
import { oneLine } from "../../core/text.ts";
import type { Ignored, IssueTask, IssueWork, WorkRequest } from "../../core/work.ts";
import { commentQuestions } from "./comments.ts";
import { contractOf } from "./contract.ts";
import { settleDisputes } from "./disputes.ts";
import { taskIdOf } from "./identity.ts";
import { Issues } from "./issues.ts";
import { MAX_EVIDENCE_LENGTH } from "./limits.ts";
import { asEndpoints, type Link, Links } from "./links/link.ts";
import { readMemberLinks } from "./links/member.ts";
import { namesIn, type Resolve } from "./links/names.ts";
import { readTrackerLinks } from "./links/tracker.ts";
import { type Members, readMembers } from "./members.ts";
import { settleLinks } from "./prerequisites.ts";
import { readEach } from "./read-each.ts";
import { compareRefs, compareText, distinct, refOf } from "./refs.ts";

/** Reads a tracker, an issue, a list of issues or a board's items as tasks. There are none if all are closed. */
export async function readWork(reader: IssueReader, request: WorkRequest): Promise<IssueWork> {
  const repository = await reader.repository();
  const { repo } = repository;
  const issues = new Issues(reader, repository);
  const members = await readMembers(issues, request);
  const { tracker, open, closed } = members;

  const names = (): Resolve => namesIn(tracker?.declared.rows ?? new Map(), tracker?.issue.repo ?? repo);
  const found = await settleLinks(await linksOf(members, issues, names()), members, issues);
  const { agreed, questions } = settleDisputes(found);
  const needs = groupBy(agreed, ({ task }) => task);
  const gates = groupBy(found.gates, ({ task }) => task);
  const tasks = open.map(({ issue, body }): IssueTask => {
    const id = taskIdOf(issue, repo);
    return {
      issue: refOf(issue),
      id,
      title: oneLine(issue.title, MAX_EVIDENCE_LENGTH),
      url: issue.url,
      ...contractOf(body),
      needs: (needs.get(id) ?? []).map(({ need }) => need),
      gates: firstOfEach(
        (gates.get(id) ?? []).map(({ gate }) => gate),
        keyOfGate,
      ),
    };
  });

  if (tracker && tasks.length > 1) {
    const comments = await reader.comments(refOf(tracker.issue));
    const ids = new Map(tasks.map(({ issue, id }) => [keyOf(issue), id]));
    const home = { ...repository, repo: tracker.issue.repo };
    questions.push(...commentQuestions(comments, { repository: home, resolve: names(), tasks: ids, agreed }));
  }
  return {
    repo,
    tracker: tracker && {
      ref: refOf(tracker.issue),
      title: oneLine(tracker.issue.title, MAX_EVIDENCE_LENGTH),
      url: tracker.issue.url,
    },
    members: distinct([...open.map(({ issue }) => issue), ...closed].map(refOf)),
    tasks,
    ignored: ignoredOf(members, tasks, issues),
    questions: firstOfEach([...found.questions, ...questions], ({ key }) => key),
    unread: issues.unread.sort((a, b) => compareRefs(a.ref, b.ref) || compareText(a.list, b.list)),
    ...(members.listsNothing && { listsNothing: true }),
  };
}

async function linksOf({ tracker, open, closed }: Members, issues: Issues, resolve: Resolve): Promise<Link[]> {
  const links = new Links();
  const tasks = open.map(({ issue }) => issue);
  // What blocks a tracker blocks all of its work, unless it is that work.
  const own = new Set([...tasks, ...closed].map(keyOf));
  await readEach(tracker ? [tracker.issue, ...tasks] : tasks, async (issue) => {
    const isTracker = issue === tracker?.issue;
    for (const blocker of await issues.native(issue, "blocked-by")) {
      if (isTracker && own.has(keyOf(blocker))) continue;
      const statement = { from: asEndpoints(isTracker ? tasks : [issue]), on: asEndpoints([blocker]) };
      links.add([statement], "native", `${issue.url} is blocked by ${blocker.url}`);
    }
  });
  if (tracker) {
    const { issue, body, declared } = tracker;
    const members = [...tasks, ...closed];
    readTrackerLinks({ repo: issue.repo, lines: body.lines, rows: declared.rows, members, resolve }, links);
  }
  for (const { issue, body } of open) readMemberLinks(issue, body.lines, resolve, links);
  return links.all;
}

/** Each thing once, for its weightiest reason. What became a task or a gate was not ignored, unless it was listed. */
function ignoredOf({ ignored, tracker }: Members, tasks: readonly IssueTask[], issues: Issues): Ignored[] {
  const used = new Set([...tasks.map(({ issue }) => issue), ...(tracker ? [tracker.issue] : [])].map(keyOf));
  const gated = new Set(tasks.flatMap(({ gates }) => gates.map(keyOfGate)));
  const kept = ignored.filter(({ ref, reason }) => {
    const key = ref ? keyOf(issues.readable(ref) ?? ref) : "";
    return !used.has(key) && !(reason === "mentioned" && gated.has(key));
  });
  const weak = ["excluded", "design", "example", "not-declared", "quoted", "mentioned"];
  kept.sort((a, b) => weak.indexOf(a.reason) - weak.indexOf(b.reason) || compareText(a.evidence, b.evidence));
  const once = firstOfEach(kept, ({ ref, evidence }) => (ref ? keyOf(ref) : `~${evidence}`));
  return once.sort((a, b) => (a.ref && b.ref ? compareRefs(a.ref, b.ref) : Number(!a.ref) - Number(!b.ref)));
}

/** The first item with each key, in the order of the keys. */
function firstOfEach<T>(items: readonly T[], key: (item: T) => string): T[] {
  return [...groupBy(items, key)].sort(([a], [b]) => compareText(a, b)).flatMap(([, group]) => group.slice(0, 1));
}
