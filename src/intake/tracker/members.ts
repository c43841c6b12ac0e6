import { TowlineError } from "../../core/errors.ts";
import type { Issue, IssueRef } from "../../core/issue.ts";
import { keyOf } from "../../core/issue.ts";
import { oneLine } from "../../core/text.ts";
import type { Ignored, IgnoredReason, WorkRequest } from "../../core/work.ts";
import { type Declared, declaredIn } from "./body/declared.ts";
import type { Body, Line } from "./body/lines.ts";
import { sectionOf } from "./body/roles.ts";
import type { Issues } from "./issues.ts";
import { MAX_EVIDENCE_LENGTH, MAX_MEMBERS, tooManyMembers } from "./limits.ts";
import { readEach } from "./read-each.ts";
import { distinct, refOf } from "./refs.ts";

/** An issue, with what it says of others. */
export interface Candidate {
  issue: Issue;
  body: Body;
  declared: Declared;
  native: Issue[];
}

export interface Members {
  tracker: Candidate | null;
  open: Candidate[];
  closed: Issue[];
  /** Trackers that were named among the members. */
  nested: Candidate[];
  ignored: Ignored[];
  listsNothing?: boolean;
}

const TRACKER_TITLE =
  /^\W{0,4}(?:epic|tracker|tracking|umbrella|roadmap|meta)(?: issue)? ?[\]:)—–-]|\btracking issue\b|[([](?:tracker|epic)[)\]]/i;
const TRACKER_LABEL = /(?:^|[:/] ?)(?:epic|tracker|tracking(?:[ -]issue)?|umbrella|meta)$/i;

export async function readMembers(issues: Issues, request: WorkRequest): Promise<Members> {
  if (request.kind === "board") {
    const members = await sortOut(
      issues,
      request.items.flatMap(({ ref }) => ref ?? []),
      "take it off the board",
    );
    const cards = request.items.filter(({ ref }) => !ref).slice(0, MAX_MEMBERS);
    for (const { title } of cards) members.ignored.push(ignore(null, "not-an-issue", title));
    return members;
  }
  const [ref, ...more] = distinct((request.kind === "issue" ? [request.ref] : request.refs).map(refOf));
  if (!ref) throw new TowlineError("usage", "No issue was named.", "towline run --help");
  if (more.length > 0) return sortOut(issues, [ref, ...more], "leave it out");

  const issue = await issues.require(ref, "check its number");
  if (issue.isPullRequest) {
    throw new TowlineError("usage", `${keyOf(issue)} is a pull request. Name the issue that it is for.`);
  }
  const candidate = await candidateOf(issues, issue);
  if (candidate.declared.overflows) throw tooManyMembers();
  const remedy = `take it out of ${keyOf(issue)}`;
  const listed = listsWork(candidate, 2) ? await readEach(rowsOf(candidate), (row) => issues.require(row, remedy)) : [];
  const declared = listed.filter((member) => !member.isPullRequest && keyOf(member) !== keyOf(issue));
  const native = candidate.native.filter((member) => keyOf(member) !== keyOf(issue));
  if (declared.length + native.length === 0) {
    const none = { tracker: null, nested: [], open: [], closed: [], ignored: [] };
    return issue.state === "open"
      ? { ...none, open: [candidate], listsNothing: isCalledTracker(issue) }
      : { ...none, closed: [issue], ignored: [closed(issue)] };
  }

  const children = new Set(native.map(keyOf));
  const beyond = declared.filter((member) => !children.has(keyOf(member)));
  // Beside sub-issues, a body's one bare reference is reading matter.
  const onlyCites = declared.length === 1 && plainRowsOf(candidate).length === 0;
  const isWhole = native.length > 0 && (beyond.length === 0 || onlyCites);
  const members = await sortOut(issues, isWhole ? native : declared, remedy, true);
  const ignored = [
    ...members.ignored,
    ...listed.filter((member) => member.isPullRequest).map((pull) => ignore(pull, "pull-request", pull.title)),
    ...(isWhole ? [] : native).map((child) => ignore(child, "not-declared", child.title)),
    ...(isWhole ? beyond : []).map((cited) => ignore(cited, "mentioned", cited.title)),
    ...candidate.declared.others,
  ];
  return { ...members, tracker: candidate, ignored };
}

async function sortOut(
  issues: Issues,
  named: readonly IssueRef[],
  remedy: string,
  areSiblings = false,
): Promise<Members> {
  const refs = distinct(named.map(refOf));
  if (refs.length > MAX_MEMBERS) throw tooManyMembers();
  const found = distinct(await readEach(refs, (ref) => issues.require(ref, remedy)));
  const members: Members = { tracker: null, open: [], closed: [], nested: [], ignored: [] };
  for (const pull of found.filter(({ isPullRequest }) => isPullRequest)) {
    members.ignored.push(ignore(pull, "pull-request", pull.title));
  }
  const rest = found.filter(({ isPullRequest }) => !isPullRequest);
  const siblings = new Set(areSiblings ? rest.map(keyOf) : []);
  for (const candidate of await readEach(rest, (issue) => candidateOf(issues, issue))) {
    const { issue } = candidate;
    if (candidate.native.length > 0 || listsWork(candidate, Number.POSITIVE_INFINITY, siblings)) {
      members.nested.push(candidate);
      members.ignored.push(ignore(issue, "nested-tracker", issue.title));
    } else if (issue.state === "closed") {
      members.closed.push(issue);
      members.ignored.push(closed(issue));
    } else {
      members.open.push(candidate);
    }
  }
  return members;
}

async function candidateOf(issues: Issues, issue: Issue): Promise<Candidate> {
  const body = issues.body(issue);
  const native = await issues.native(issue, "sub-issues");
  return { issue, body, declared: declaredIn(body.lines, issue.repo, native), native };
}

export function rowsOf({ issue, declared }: Candidate): IssueRef[] {
  return distinct([...declared.rows.values()].flat()).filter((ref) => keyOf(ref) !== keyOf(issue));
}

/**
 * Whether the body is a tracker's. Ordinary issues list others too, so it takes a tracker's title, label or sub-issues,
 * rows that are plainly work, or `enough` rows of any kind. A member needs two plain ones, lest its own work be lost.
 */
function listsWork(candidate: Candidate, enough: number, siblings: ReadonlySet<string> = new Set()): boolean {
  const { issue, native } = candidate;
  const count = rowsOf(candidate).length;
  if (count >= enough || (count > 0 && (isCalledTracker(issue) || native.length > 0))) return true;
  // Under "Scope", a member often says what its siblings do.
  const plainly = plainRowsOf(candidate).filter(
    ([line, refs]) => line.checkbox || !refs.every((ref) => siblings.has(keyOf(ref))),
  );
  const others = distinct(plainly.flatMap(([, refs]) => refs)).filter((ref) => keyOf(ref) !== keyOf(issue));
  const leads = plainly.some(([line]) => /^\S*#\d/.test(line.text));
  return others.length >= 2 || (others.length === 1 && leads && Number.isFinite(enough));
}

function isCalledTracker({ title, labels }: Issue): boolean {
  return TRACKER_TITLE.test(title) || labels.some((label) => TRACKER_LABEL.test(label));
}

function plainRowsOf({ declared }: Candidate): [Line, IssueRef[]][] {
  return [...declared.rows].filter(([line]) => line.checkbox || ["work", "phase"].includes(sectionOf(line) ?? ""));
}

function closed(issue: Issue): Ignored {
  return ignore(issue, issue.closedAs === "not-planned" ? "not-planned" : "closed", issue.title);
}

function ignore(ref: IssueRef | null, reason: IgnoredReason, title: string): Ignored {
  return { ref: ref && refOf(ref), reason, evidence: oneLine(title, MAX_EVIDENCE_LENGTH) };
}
