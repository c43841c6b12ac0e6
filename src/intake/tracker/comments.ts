import { sortGraph } from "../../core/graph.ts";
import type { IssueComment } from "../../core/issue.ts";
import { keyOf } from "../../core/issue.ts";
import { listOf, oneLine } from "../../core/text.ts";
import type { WorkQuestion } from "../../core/work.ts";
import { type Line, readBody } from "./body/lines.ts";
import { followsIn, graphOf } from "./disputes.ts";
import { MAX_BODY_LENGTH, MAX_COMMENTS, MAX_EVIDENCE_LENGTH, MAX_MEMBERS } from "./limits.ts";
import { chainsIn } from "./links/chains.ts";
import { clausesIn } from "./links/clauses.ts";
import { type Endpoint, endpointsOf, type Statement } from "./links/link.ts";
import type { Resolve } from "./links/names.ts";
import { canDeclare } from "./links/tracker.ts";
import type { Claim } from "./prerequisites.ts";
import { ask, choice, sorted } from "./questions.ts";
import { groupsIn, type Repository } from "./refs.ts";

export interface Known {
  repository: Repository;
  resolve: Resolve;
  /** Task ids by their issues' keys. */
  tasks: ReadonlyMap<string, string>;
  agreed: readonly Claim[];
}

const ORDER = /\b(?:order(?! to\b)|sequence|then|first(?= ?(?:$|[#:,.;]|do |and )))\b|顺序|順番/i;
const PROPOSAL = /\b(?:let['’]s|like this|one by one|plan)\b/i;
/** What was done in some order asks for none. */
const REPORT =
  /^(?:(?:I|we)(?:['’]ve| have)? )?(?:just )?(?:merged|rebased|landed|closed|finished|tested|tried|reviewed|did)\b/i;

/** Anyone can comment, so an order that only a comment gives is asked about and never taken. It cannot refuse the run. */
export function commentQuestions(comments: readonly IssueComment[], known: Known): WorkQuestion[] {
  const follows = followsIn(known.agreed);
  const questions = new Map<string, WorkQuestion>();
  let budget = 4 * MAX_BODY_LENGTH;
  for (const comment of comments.slice(-MAX_COMMENTS).reverse()) {
    if (comment.body.length > budget) continue;
    budget -= comment.body.length;
    const claims = claimsIn(comment, known).filter(({ task, need }) => !follows(task, need.task));
    if (claims.length === 0) continue;
    const pairs = sorted(claims.map(({ task, need }) => `${task} after ${need.task}`));
    const fits = sortGraph(graphOf([...known.agreed, ...claims])).cycles.length === 0;
    const follow = choice(
      "Follow the comment",
      claims.map(({ task, need }) => ({ task, need })),
    );
    const question = ask("comment-order", pairs.join(), {
      text: `Only a comment puts ${listOf(pairs)}. ${fits ? "Follow it?" : "It goes against the issues: edit them, or go on without it?"}`,
      evidence: [oneLine(comment.url, MAX_EVIDENCE_LENGTH), ...claims.map(({ need }) => need.evidence)],
      choices: [...(fits ? [follow] : []), choice("Go on without it")],
      holds: claims.map(({ task }) => task),
    });
    questions.set(question.key, question);
  }
  return [...questions.values()];
}

function claimsIn(comment: IssueComment, { repository, resolve, tasks }: Known): Claim[] {
  const body = readBody(comment.body, repository);
  if ("problem" in body) return [];
  const { repo } = repository;
  const idsOf = (ends: Endpoint[]): string[] =>
    ends.flatMap((end) => (end.kind === "issue" ? (tasks.get(keyOf(end.ref)) ?? []) : []));
  const claims = new Map<string, Claim>();
  for (const line of body.lines.filter(canDeclare)) {
    const text = resolve(line.text);
    const stated = [...chainsIn(text, repo, false), ...clausesIn(text, { repo, subject: [], place: "prose" })];
    for (const { from, on } of stated.some((one) => one.from.length > 0)
      ? stated
      : sequenceOn(line, text, repo, resolve)) {
      for (const task of idsOf(from)) {
        for (const needed of idsOf(on).filter((id) => id !== task)) {
          const need = { task: needed, provenance: "declared" as const, evidence: line.evidence };
          claims.set(`${task} ${needed}`, { task, need, source: "text" });
          if (claims.size >= 4 * MAX_MEMBERS) return [...claims.values()];
        }
      }
    }
  }
  return [...claims.values()];
}

/** "#3 first, then #4 and #5", "Order: #3, #4", or a numbered list under such words. */
function sequenceOn(line: Line, text: string, repo: string, resolve: Resolve): Statement[] {
  const endsIn = (part: string): Endpoint[] => endpointsOf(groupsIn(part, repo), part);
  if (/\b(?:any|no particular) order\b/i.test(text) || REPORT.test(text)) return [];
  let steps: Endpoint[][] = [];
  if (
    line.kind === "item" &&
    line.siblings &&
    line.under.some(({ text: label }) => ORDER.test(label) || PROPOSAL.test(label))
  ) {
    const previous = line.siblings[line.siblings.indexOf(line) - 1];
    steps = [endsIn(resolve(previous?.text ?? "")), endsIn(text)];
  } else if (/\bthen\b/i.test(text)) steps = text.split(/\bthen\b|\bfinally\b/i).map(endsIn);
  else if (ORDER.test(text)) steps = endsIn(text).map((end) => [end]);
  return steps.slice(1).map((from, index) => ({ from, on: steps[index] ?? [] }));
}
