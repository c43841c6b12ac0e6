import { groupBy } from "../../core/groups.ts";
import type { Issue, IssueRef } from "../../core/issue.ts";
import { keyOf, nameOf } from "../../core/issue.ts";
import { listOf, oneLine } from "../../core/text.ts";
import type { Choice, Gate, Grounds, IssueNeed, WorkQuestion } from "../../core/work.ts";
import { taskIdOf } from "./identity.ts";
import type { Issues } from "./issues.ts";
import { MAX_EVIDENCE_LENGTH, MAX_OUTSIDE, tooMuch } from "./limits.ts";
import type { Link } from "./links/link.ts";
import { type Members, rowsOf } from "./members.ts";
import { ask, choice } from "./questions.ts";
import { readEach } from "./read-each.ts";
import { compareText, distinct, refOf } from "./refs.ts";

/** One statement that a task needs another. */
export interface Claim {
  task: string;
  need: IssueNeed;
  source: Link["source"];
}

export interface Prerequisites {
  claims: Claim[];
  gates: Choice["gates"];
  /** The line by which a task is said to need nothing. */
  free: Map<string, string>;
  questions: WorkQuestion[];
}

interface Doubt {
  task: string;
  link: Link;
  name: string;
}

/** Turns each link into a need, a gate or a question, by what its ends prove to be. */
export async function settleLinks(links: readonly Link[], members: Members, issues: Issues): Promise<Prerequisites> {
  const ends = new Ends(members, issues);
  const held = links.filter(({ from }) => from.kind === "issue" && ends.taskOf(from.ref));
  const outside = distinct(held.flatMap(({ on }) => ("ref" in on && !issues.peek(on.ref) ? on.ref : [])));
  if (outside.length > MAX_OUTSIDE) throw tooMuch(`These issues wait for more than ${MAX_OUTSIDE} others`);
  await readEach(outside, (ref) => issues.read(ref));

  const found: Prerequisites = { claims: [], gates: [], free: new Map(), questions: [] };
  const unknown: Doubt[] = [];
  const numbers: Doubt[] = [];
  // Of several statements of one thing the first is kept: a native one, and never one that position picked.
  const rank = (link: Link): number => ["native", "text", "diagram"].indexOf(link.source);
  for (const link of links.toSorted((a, b) => rank(a) - rank(b) || compareText(a.evidence, b.evidence))) {
    const { from, on } = link;
    const task = from.kind === "issue" ? ends.taskOf(from.ref) : undefined;
    const needed = on.kind === "issue" ? ends.taskOf(on.ref) : undefined;
    // Some task may be meant to wait, but the one that it would wait for is free to go.
    if (from.kind === "unknown" && needed) unknown.push({ task: "", link, name: from.name });
    if (!task) continue;
    if (on.kind === "none") found.free.set(task, link.evidence);
    else if (on.kind === "unknown") unknown.push({ task, link, name: on.name });
    else if (on.kind === "row-or-issue") numbers.push({ task, link, name: `${on.ref.number} ${on.row.map(keyOf)}` });
    else if (on.kind !== "issue") {
      found.gates.push({
        task,
        gate: { kind: on.kind, text: oneLine(on.text, MAX_EVIDENCE_LENGTH), ...groundsOf(link) },
      });
    } else if (!ends.issueOf(on.ref)) unknown.push({ task, link, name: nameOf(on.ref, ends.repo) });
    else {
      const { needs, gates } = ends.outcome(task, on.ref, link);
      found.claims.push(...needs.map((need) => ({ ...need, source: link.source })));
      found.gates.push(...gates);
    }
  }
  for (const [name, doubts] of groupBy(unknown, (doubt) => doubt.name)) found.questions.push(whoIs(name, doubts));
  for (const doubts of groupBy(numbers, (doubt) => doubt.name).values())
    found.questions.push(...rowOrIssue(doubts, ends));
  return found;
}

class Ends {
  readonly repo: string;
  private readonly open: Set<string>;
  private readonly closed: Set<string>;
  /** For each tracker in sight, the tasks that it lists. */
  private readonly listed = new Map<string, Set<string | undefined>>();

  constructor(
    { open, closed, tracker, nested }: Members,
    private readonly issues: Issues,
  ) {
    this.repo = issues.repository.repo;
    this.open = new Set(open.map(({ issue }) => keyOf(issue)));
    this.closed = new Set(closed.map(keyOf));
    for (const parent of tracker ? [tracker, ...nested] : nested) {
      const children = [...parent.native, ...rowsOf(parent)];
      this.listed.set(keyOf(parent.issue), new Set(children.map((ref) => this.taskOf(ref))));
    }
  }

  issueOf(ref: IssueRef): Issue | undefined {
    return this.issues.readable(ref);
  }

  taskOf(ref: IssueRef): string | undefined {
    const issue = this.issueOf(ref);
    return issue && this.open.has(keyOf(issue)) ? taskIdOf(issue, this.repo) : undefined;
  }

  /** A link to the task itself joins two of its phases, and one to its own tracker is no need. */
  outcome(task: string, ref: IssueRef, link: Link): Omit<Choice, "label"> {
    const [issue, needed] = [this.issueOf(ref), this.taskOf(ref)];
    if (!issue || needed === task || this.listed.get(keyOf(issue))?.has(task)) return { needs: [], gates: [] };
    if (needed) return { needs: [{ task, need: { task: needed, ...groundsOf(link) } }], gates: [] };
    const { url, isPullRequest, state, closedAs } = issue;
    const kind = this.closed.has(keyOf(issue)) ? "closed-member" : "outside";
    const gate: Gate = { kind, ref: refOf(issue), url, isPullRequest, state, closedAs, ...groundsOf(link) };
    return { needs: [], gates: [{ task, gate }] };
  }
}

function groundsOf({ source, evidence }: Link): Grounds {
  return { provenance: source === "native" ? "native" : "declared", evidence };
}

function whoIs(name: string, doubts: readonly Doubt[]): WorkQuestion {
  return ask("unknown-endpoint", name, {
    text: `A dependency names ${oneLine(name, 80)}, which is no member and no issue that can be read. Correct it in the issue, or go on without it?`,
    evidence: doubts.map(({ link }) => link.evidence),
    choices: [choice("Go on without it")],
    holds: doubts.flatMap(({ task }) => task || []),
  });
}

function rowOrIssue(doubts: readonly Doubt[], ends: Ends): WorkQuestion[] {
  const [first] = doubts;
  if (first?.link.on.kind !== "row-or-issue") return [];
  const { ref, row } = first.link.on;
  const meaning = (label: string, refs: readonly IssueRef[]): Choice => {
    const outcomes = doubts.flatMap(({ task, link }) => refs.map((other) => ends.outcome(task, other, link)));
    return choice(
      label,
      outcomes.flatMap(({ needs }) => needs),
      outcomes.flatMap(({ gates }) => gates),
    );
  };
  const inRow = `${ref.number} (${listOf(row.map((other) => nameOf(other, ends.repo)))})`;
  const other = ends.issueOf(ref) ? meaning(`Issue #${ref.number}`, [ref]) : choice("Neither: go on without it");
  return [
    ask("row-or-issue", first.name, {
      text: `Does #${ref.number} mean row ${inRow} or issue #${ref.number}?`,
      evidence: doubts.map(({ link }) => link.evidence),
      choices: [meaning(`Row ${inRow}`, row), other],
      holds: doubts.map(({ task }) => task),
    }),
  ];
}
