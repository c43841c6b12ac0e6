import type { TemplateValues } from "./branch-name.ts";
import type { Evidence } from "./evidence.ts";
import { keyOf, nameOf } from "./issue.ts";
import type { Task } from "./task.ts";
import { clip, fillTemplate, oneLine, plural, printable } from "./text.ts";

/** One task, as a pull request tells of it. */
export interface Described {
  task: Task;
  evidence: Evidence | undefined;
  /** What its workers said that they did. */
  summary: string;
}

/** A task that the described one is built on, or that is built on it. */
export interface Neighbour {
  title: string;
  number: number | null;
  landed: boolean;
}

export interface BodyFacts {
  /** The repository that gets the pull request. */
  repo: string;
  tasks: readonly Described[];
  base: string;
  /** Bottom first. */
  below: readonly Neighbour[];
  above: readonly Neighbour[];
  /** What the target holds besides the base: nothing, a parent, or a join that must not be merged into. */
  standing: "base" | "parent" | "join" | "fork";
}

const [BEGIN, END] = ["<!-- towline:begin -->", "<!-- towline:end -->"];
const LIMITS = { template: 20_000, section: 30_000, summary: 3000, rows: 30, title: 240 };
const CLOSING =
  /\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+)((?:[\w.-]+\/[\w.-]+)?#\d+|GH-\d+|https?:\/\/\S+\/issues\/\d+)/gi;

/** Text that closes no issue when it is merged. */
function closingNothing(text: string): string {
  return text.replace(CLOSING, "$1issue $2");
}

/** Outside text that is no markup, and mentions nobody. */
function plain(text: string, limit = 300): string {
  return oneLine(text, limit)
    .replace(/[\\`*_[\]|~]/g, "\\$&")
    .replaceAll("<", "&lt;")
    .replace(/@(?=\w)/g, "@\u200b");
}

function unmarked(text: string): string {
  return text.replaceAll("<!-- towline:", "<!-- not towline:");
}

function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${unmarked(printable(text))}\n${fence}`;
}

export function pullRequestTitle(template: string, values: TemplateValues): string {
  return oneLine(closingNothing(fillTemplate(template, values)), LIMITS.title);
}

const VERDICTS: Record<Evidence["verdict"], string> = {
  verified: "Verified",
  unchecked: "Unchecked, for want of checks,",
  accepted: "Accepted by a person, and not verified,",
  failed: "Failed",
  pending: "Not reviewed yet",
};

function rows(lines: readonly string[]): string {
  const rest = lines.length - LIMITS.rows;
  return [...lines.slice(0, LIMITS.rows), ...(rest > 0 ? [`- … and ${rest} more`] : [])].join("\n");
}

function evidenceOf({ task, evidence }: Described): string[] {
  if (!evidence) return [];
  const { verdict, head, parent, jobs, review, acceptance } = evidence;
  const checks = jobs
    .filter(({ kind }) => kind !== "setup")
    .map(({ command, problem, tests }) => {
      const counted = tests === undefined ? "" : ` (${plural(tests, "test")})`;
      return `- ${problem ? "Failed" : "Passed"}: ${plain(command, 200)}${counted}`;
    });
  const criteria = review
    ? review.criteria.map(({ criterion, met }) => `- ${met ? "Met" : "Not met"}: ${plain(criterion)}`)
    : task.spec.contract.acceptance.map((criterion) => `- Not reviewed: ${plain(criterion)}`);
  return [
    `${VERDICTS[verdict]} at ${head}, built on ${parent}.`,
    acceptance ? `It was passed although ${plain(acceptance.despite)}.` : "",
    rows(checks),
    review
      ? `The agent ${plain(review.by)} reviewed it, and ${review.approved ? "approves" : "requests changes"}.`
      : "",
    rows(criteria),
  ];
}

function stackOf({ tasks, base, below, above, standing }: BodyFacts): string[] {
  const line = ({ title, number, landed }: Neighbour): string =>
    `- ${number === null ? "" : `#${number} `}${plain(title)}${landed ? " (landed)" : ""}`;
  const [{ task } = { task: undefined }] = tasks;
  const advice = {
    base: "",
    parent: "Merge from the bottom up.",
    join: `Its base branch only joins the work below, so do not merge it there. It is moved to ${plain(base)} once that work has landed.`,
    fork: `A pull request from a fork cannot stand on another, so this one shows the work below too. Its own is ${task?.parent}..${task?.head}.`,
  }[standing];
  const own = tasks.map(({ task }) => `- **${plain(task.spec.contract.title)}** (this pull request)`);
  return [
    "### Stack",
    `On ${plain(base)}, bottom first:`,
    [rows(below.map(line)), rows(own), rows(above.map(line))].filter(Boolean).join("\n"),
    advice,
  ];
}

/** `rest` is the body around it, which may close an issue already. */
function sectionOf(facts: BodyFacts, rest: string): string {
  const { tasks, repo } = facts;
  const closed = [...rest.matchAll(CLOSING)].map(([, , ref = ""]) => ref.toLowerCase());
  const closing = tasks.flatMap(({ task: { issue } }) =>
    !issue || [nameOf(issue, repo), keyOf(issue), issue.url.toLowerCase()].some((name) => closed.includes(name))
      ? []
      : `Closes ${nameOf(issue, repo)}`,
  );
  const told = tasks.flatMap((described) => {
    const { task, summary } = described;
    const said = summary && `The agent's own summary:\n\n${fenced(clip(summary, LIMITS.summary, "\n[Cut.]"))}`;
    const heading = tasks.length > 1 ? `### Evidence: ${plain(task.spec.contract.title)}` : "### Evidence";
    return [heading, ...evidenceOf(described), said];
  });
  // Whole paragraphs are left out, so that no cut opens a code fence.
  let size = 0;
  const kept = [...stackOf(facts), ...told].filter((part) => {
    size += Buffer.byteLength(part) + 2;
    return part !== "" && size < LIMITS.section;
  });
  const cut = size < LIMITS.section ? [] : ["*Cut here. `towline task show` has the rest.*"];
  const footer = "*Towline wrote this part, and rewrites it with each new commit.*";
  const text = [closing.join("\n"), closingNothing([...kept, ...cut, footer].join("\n\n"))].filter(Boolean);
  return [BEGIN, ...text, END].join("\n\n");
}

export function newBody(facts: BodyFacts, template: string): string {
  // A character may take three bytes.
  const limit = Buffer.byteLength(template) > LIMITS.template ? LIMITS.template / 3 : Infinity;
  return revisedBody(facts, closingNothing(unmarked(clip(template.trim(), limit))));
}

/** Only Towline's own part changes. What people have written around it stays. */
export function revisedBody(facts: BodyFacts, body: string): string {
  const begin = body.indexOf(BEGIN);
  const end = body.indexOf(END, begin);
  const [before, after] = begin < 0 || end < 0 ? [body, ""] : [body.slice(0, begin), body.slice(end + END.length)];
  return [before.trimEnd(), sectionOf(facts, `${before}\n${after}`), after.trim()].filter(Boolean).join("\n\n");
}

/** The delivery note on a task's issue. With no `url`, the task changed nothing. */
export function noteText({ task, evidence }: Described, url: string | null): string {
  const where = url ? `Towline has delivered this in ${url}.` : "Towline has no change to deliver for this.";
  return `${where}\n\n${VERDICTS[evidence?.verdict ?? "pending"]} at ${task.head}.\n\n*Automated note. It is edited when the work changes.*`;
}
