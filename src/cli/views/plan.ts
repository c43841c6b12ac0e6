import { formatTime } from "../../core/clock-time.ts";
import { describeLeftOut } from "../../core/combination.ts";
import { describeDecision } from "../../core/decision.ts";
import { describeCounts } from "../../core/explain.ts";
import { shortIdOf } from "../../core/task.ts";
import { listOf, oneLine, shortCommit } from "../../core/text.ts";
import { onMachine } from "../../core/whereabouts.ts";
import { BY_INTEREST, type PlanSummary, type TaskSummary } from "../../operations/plan/summary.ts";
import type { ResultOf } from "../../operations/table.ts";
import { headed, indented, nextLine, paint, paintStatus, section, table } from "../layout.ts";
import { describePull } from "./delivery.ts";
import { askingView, keptView, reviewView } from "./draft.ts";
import { historyLines } from "./history.ts";
import { previewView } from "./preview.ts";
import { describeUsage } from "./usage.ts";

const MOST_ROWS = 200;

export function runView(result: ResultOf<"run">): string[] {
  if ("review" in result) return ["", ...reviewView(result.review)];
  if ("question" in result) return ["", ...askingView(result)];
  if ("dryRun" in result) return ["", ...previewView(result)];
  return ["", ...(result.draft && result.status === "draft" ? keptView(result.draft) : summaryLines(result))];
}

export function publishView(plan: PlanSummary): string[] {
  return ["", ...summaryLines(plan)];
}

export function planView(plan: ResultOf<"plan show">, pictures: string[] = []): string[] {
  const bases = plan.bases.map(({ project, name, commit }) => `${name} of ${project} at ${shortCommit(commit)}`);
  const title = plan.title === plan.id ? "" : `: ${plan.title}`;
  return [
    `${paint("bold", plan.id)}${title} (${plan.status}, revision ${plan.revision})`,
    `Base: ${listOf(bases)}`,
    ...section(
      "Decisions",
      plan.decisions
        .slice(-5)
        .map(
          (each) =>
            `${formatTime(each.at, Date.now())} ${shortIdOf(each.subject)}: ${describeDecision(each, each.kind)}`,
        ),
    ),
    ...historyLines(plan.history),
    ...pictures,
    "",
    ...summaryLines(plan),
  ];
}

function describeReplica({ agent, reason, activity }: TaskSummary["replicas"][number], plan: PlanSummary): string {
  const said = reason === plan.reason ? activity : (reason ?? activity);
  return oneLine(said ? `${agent}: ${said}` : agent, 300);
}

const where = ({ machine }: Pick<TaskSummary, "machine">): string => onMachine(machine).trim();

function describeDelivered({ verdict, branch, pullRequest, reason, fix }: TaskSummary): string {
  const place = pullRequest ? `in ${describePull(pullRequest)}` : `on ${branch}`;
  const isWorthTelling = fix || (verdict === "verified" && pullRequest?.checks !== "pending");
  return `${verdict}, ${place}${reason && isWorthTelling ? `; ${reason}` : ""}`;
}

function taskRows(task: TaskSummary, plan: PlanSummary): string[][] {
  const { id, status, activity, reason, fix } = task;
  // What holds up the whole plan is said once, below.
  const own = reason === plan.reason ? null : reason;
  const said = status === "delivered" ? describeDelivered(task) : (own ?? activity ?? "");
  return [
    [`  ${shortIdOf(id)}`, paintStatus(status), where(task), oneLine(said, 600)],
    ...task.replicas.map((replica) => [
      `    ${shortIdOf(replica.id)}`,
      replica.state,
      where(replica),
      describeReplica(replica, plan),
    ]),
    ...(own && fix ? [["", "", "", `Fix: ${fix}`]] : []),
  ];
}

function summaryLines(plan: PlanSummary): string[] {
  const { id, tasks } = plan;
  const interest = (task: TaskSummary): number => BY_INTEREST.indexOf(task.status);
  const shown =
    tasks.length > MOST_ROWS ? tasks.toSorted((a, b) => interest(a) - interest(b)).slice(0, MOST_ROWS) : tasks;
  return [
    ...table(shown.flatMap((task) => taskRows(task, plan))),
    ...(shown.length < tasks.length
      ? [`  … and ${tasks.length - shown.length} more: towline task list --plan ${id}`]
      : []),
    "",
    ...(plan.usage.tokens.total ? [`Used: ${describeUsage(plan.usage)}.`] : []),
    ...watchingLines(plan),
    ...(plan.steering ? [warningLine(plan.steering)] : []),
    ...(plan.landing ? [`Its pull requests are merged as they turn green, until \`towline plan stop ${id}\`.`] : []),
    ...closing(plan),
  ];
}

function warningLine({ reason, fix }: Pick<PlanSummary, "reason" | "fix">): string {
  return `${paint("yellow", "Warning:")} ${reason}.${fix ? ` Fix: ${fix}` : ""}`;
}

function watchingLines({ watching, running, reason: said }: PlanSummary): string[] {
  if (!watching || (running && !watching.reason) || said?.includes("is paused")) return [];
  return [watching.reason ? warningLine(watching) : "Towline goes on watching the forge in the background."];
}

function closing({ id, status, bases, tasks, counts, running, done, reason, fix, failure }: PlanSummary): string[] {
  const tally = describeCounts(counts);
  if (done) {
    const unchecked = tasks.filter(({ verdict, status }) => verdict === "unchecked" && status !== "cancelled").length;
    const caveat = unchecked > 0 ? ` ${unchecked} unchecked, for want of checks.` : "";
    const next = counts.delivered
      ? [...nextLine(fix ?? `towline plan diff ${id}`), `Then: towline land ${id}`]
      : nextLine(status === "completed" ? `towline archive ${id} --landed` : null);
    return [
      `${paint("green", `${id} is done:`)} ${tally}.${caveat}${fix ? " See the fix above." : ""}`,
      ...describeLeftOut(bases.flatMap(({ combined }) => combined?.checks ?? [])),
      ...next,
    ];
  }
  if (status === "archived" || status === "completed") return [`${id} is ${status}: ${tally}.`];
  if (running && !reason) {
    return [
      `${id} is still running: ${tally}${bases.some(({ combined }) => combined?.state === "checking") ? ", being checked together" : ""}.`,
      `To return to it: towline plan show ${id} --watch`,
      `To stop it:      towline plan stop ${id}`,
    ];
  }
  const log = failure
    ? [indented(failure.excerpt), paint("dim", `  The whole log is ${failure.log}`)].filter(Boolean)
    : [];
  const why = reason ? [`${reason.replace(/^the /, "The ").replace(/^tasks /, "Tasks ")}.`] : [];
  return [`${paint("yellow", `${id} is not finished:`)} ${tally}.`, ...why, ...log, ...nextLine(fix)];
}

export function planListView({ plans, total }: ResultOf<"plan list">): string[] {
  if (total === 0) return ["There is no plan yet.", ...nextLine("towline run --help")];
  const rows = plans.map(({ id, status, project, counts, title }) => [
    id,
    status,
    project,
    describeCounts(counts),
    oneLine(title, 60),
  ]);

  return [
    ...headed(["PLAN", "STATUS", "PROJECT", "TASKS", "TITLE"], rows),
    ...(total > plans.length ? [`… and ${total - plans.length} older: towline plan list --limit ${total}`] : []),
  ];
}
