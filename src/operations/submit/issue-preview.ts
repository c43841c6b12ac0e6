import { describeGate, keyOfGate } from "../../core/gate.ts";
import { groupBy } from "../../core/groups.ts";
import { nameOf } from "../../core/issue.ts";
import { listOf } from "../../core/text.ts";
import type { Gate, Grounds, IgnoredReason, IssueWork, Unread, WorkQuestion } from "../../core/work.ts";
import { choicesOf } from "../../intake/tracker/agreed.ts";
import { digest } from "../../intake/tracker/identity.ts";
import type { LoadedIssues, PinnedTask } from "./load.ts";

export interface GatePreview extends Grounds {
  kind: Gate["kind"];
  /** Null for a gate that is only prose. */
  issue: number | null;
  repo: string | null;
  url: string | null;
  /** Reads on from "waits for". */
  reason: string;
}

export interface IgnoredPreview {
  id: string;
  title: string;
  reason: string;
  issue?: number | null;
  repo?: string | null;
  kind?: IgnoredReason;
}

export interface IssuesPreview {
  tracker: { issue: number; title: string; url: string } | null;
  ignored: IgnoredPreview[];
  questions: { kind: WorkQuestion["kind"]; text: string; evidence: string[]; choices: string[]; tasks: string[] }[];
  /** The forge's lists of links that could not be read, so that only the bodies count. */
  unread: { issue: number; repo: string; list: Unread["list"]; why: string }[];
  offeredChecks: { id: string; command: string; tasks: string[]; approved: boolean }[];
}

export const NO_ISSUES: IssuesPreview = { tracker: null, ignored: [], questions: [], unread: [], offeredChecks: [] };

const REASONS: Record<IgnoredReason, string> = {
  design: "it is a design",
  example: "it is an example",
  excluded: "it is excluded",
  quoted: "it is only quoted",
  mentioned: "it is only mentioned",
  "pull-request": "it is a pull request",
  "nested-tracker": "it is a tracker itself",
  closed: "it is closed",
  "not-planned": "it is closed as not planned",
  "not-declared": "it is a sub-issue that the tracker's own list leaves out",
  "not-an-issue": "it is not an issue",
};

/** A task's gates that are shut, or with `proved` those whose commit is in the base. */
export function previewGates(
  { gates, pin }: PinnedTask,
  issues: LoadedIssues | null,
  { proved = false } = {},
): GatePreview[] {
  return gates.flatMap((gate) => {
    const seen = issues?.sights.get(keyOfGate(gate)) ?? null;
    if ((seen?.state === "in-base") !== proved) return [];
    const { kind, provenance, evidence } = gate;
    const place =
      "ref" in gate
        ? { issue: gate.ref.number, repo: gate.ref.repo, url: gate.url }
        : { issue: null, repo: null, url: null };
    return {
      kind,
      ...place,
      provenance,
      evidence,
      reason: describeGate(gate, seen, issues?.work.repo ?? "", pin.name),
    };
  });
}

export function previewIssues(plan: string, { work, approved }: LoadedIssues): IssuesPreview {
  const { repo, tracker, tasks } = work;
  const full = (id: string): string => `${plan}/${id}`;
  return {
    tracker: tracker && { issue: tracker.ref.number, title: tracker.title, url: tracker.url },
    ignored: work.ignored.map(({ ref, reason, evidence }) => ({
      id: ref ? nameOf(ref, repo) : `"${evidence}"`,
      issue: ref?.number ?? null,
      repo: ref?.repo ?? null,
      title: evidence,
      kind: reason,
      reason: REASONS[reason],
    })),
    questions: work.questions.map((question) => {
      const { kind, text, evidence, holds } = question;
      return { kind, text, evidence, choices: choicesOf(question).map(({ label }) => label), tasks: holds.map(full) };
    }),
    unread: work.unread.map(({ ref, list, why }) => ({ issue: ref.number, repo: ref.repo, list, why })),
    offeredChecks: [...new Set(tasks.flatMap(({ offeredChecks }) => offeredChecks))].map((command) => ({
      id: digest(command),
      command,
      tasks: tasks.flatMap(({ id, offeredChecks }) => (offeredChecks.includes(command) ? full(id) : [])),
      approved: approved.includes(command),
    })),
  };
}

/** One line for each list and cause, since a forge that lacks a list lacks it for every issue. */
export function describeUnread({ unread, repo }: IssueWork): string[] {
  const causeOf = ({ list, why }: Unread): string => `${list} ${why.replace(/\/\d+\//, "/")}`;
  return [...groupBy(unread, causeOf).values()].map((group) => {
    const names = listOf(group.map(({ ref }) => nameOf(ref, repo)));
    return `The native ${group[0]?.list} of ${names} are unread, so only what the bodies say counts: ${group[0]?.why}`;
  });
}
