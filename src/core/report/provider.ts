import { closuresAt, DEFAULT_MODEL, newAccount, refusalOf, windowsAt } from "../account.ts";
import type { Cause } from "../cause.ts";
import { explainBlock } from "../explain.ts";
import { explainWaitFor, wayPast } from "../explain-provider.ts";
import { groupBy } from "../groups.ts";
import type { Instant, Task } from "../task.ts";
import { agentOf } from "../task.ts";
import { listOf, shellWord } from "../text.ts";
import type { Facts, PlanFacts, Spare, Standing } from "./facts.ts";
import { heldUpBy, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { forEach, homeFinding, planFinding, sentence } from "./finding.ts";
import type { Moment } from "./moment.ts";

type ProviderCause = Cause & { kind: "provider" | "account" };

/** The rest of a provider's failures are the user's own choice or unexplained, and count as ordinary blocks. */
export function needsProviderFix(cause: Cause | undefined): cause is ProviderCause {
  if (cause?.kind === "account") return cause.closure.why !== "unclassified";
  return cause?.kind === "provider" && (cause.why === "exhausted" || cause.why === "limit");
}

/** Whether another agent could do what this worker's cannot. */
export function mayBeStranded({ block }: Task): boolean {
  const cause = block?.during === "working" ? block.cause : undefined;
  return needsProviderFix(cause) && !(cause.kind === "provider" && cause.why === "exhausted");
}

function spareFor({ task, turn }: Standing, { spares, accounts }: Facts, now: Instant): Spare | undefined {
  const hasRoom = ({ agent, account }: Spare): boolean => {
    // A limit with no reset time closes nothing, and would be met again.
    if (task.block?.cause.kind === "provider" && account === turn?.launch.account) return false;
    const applicant = { ...task.spec.settings, model: ("model" in agent && agent.model) || DEFAULT_MODEL, isNew: true };
    const refusal = refusalOf(accounts.find(({ id }) => id === account) ?? newAccount(account), applicant, now);
    return !refusal || refusal.why === "throttle";
  };
  const others = spares.get(task.id)?.filter(({ agent }) => agent.name !== agentOf(task).name) ?? [];
  return others.filter(hasRoom).sort((a, b) => a.consents.length - b.consents.length)[0];
}

function stoppedTasks(tasks: [Standing, ...Standing[]], cause: ProviderCause, facts: Facts, now: Instant): Finding {
  const [first] = tasks;
  const each = (flags: string): string => forEach(tasks, ({ task }) => `towline task retry ${task.id}${flags}`);
  const why = cause.kind === "account" ? cause.closure.why : cause.why;
  const { reason, fix } = explainBlock(first.task.id, { cause, during: first.task.block?.during ?? "working" });
  const resume = (cause.kind === "account" && fix) || each("");
  const evidence = `${sentence(reason)} Class: ${why === "exhausted" ? "transient" : why}. No retry is to come.`;
  const row = { dependents: heldUpBy(...tasks) };
  const hasReset = cause.kind === "account" && (cause.closure.until ?? Infinity) <= now;
  const mayMove = mayBeStranded(first.task) && !hasReset;
  const spare = mayMove ? spareFor(first, facts, now) : undefined;
  if (spare) {
    const { agent, consents } = spare;
    return planFinding("stranded", first.of, tasks, {
      ...row,
      evidence: `${evidence} No limit is known to stop ${agent.name}.${consents.length > 0 ? ` With --yes you agree that ${listOf(consents)}.` : ""}`,
      fix: each(` --agent ${shellWord(agent.name)}${consents.length > 0 ? " --yes" : ""}`),
      alternatives: [resume],
    });
  }
  const kind = why === "exhausted" || why === "limit" || why === "credentials" ? "provider-stopped" : "stranded";
  return planFinding(kind, first.of, tasks, {
    ...row,
    evidence: evidence + (mayMove ? " No other agent is known to have room." : ""),
    fix: resume,
  });
}

function waitingTasks(tasks: [Standing, ...Standing[]], moment: Moment): Finding[] {
  const [{ task, of }] = tasks;
  const { wait, retries } = task;
  if (wait?.kind !== "retry" && wait?.kind !== "account") return [];
  const refusal = wait.kind === "account" ? wait.refusal : undefined;
  const why = refusal?.why === "closed" ? refusal.closure.why : (refusal?.why ?? "transient");
  const next = Math.min(...tasks.map((each) => each.task.wait?.until ?? Infinity));
  const fix = wayPast(task, wait);
  return [
    planFinding("provider-waiting", of, tasks, {
      evidence: `${sentence(explainWaitFor(task, wait, moment.now))} Class: ${why}.`,
      meaning: `${why} ${refusal?.why === "closed" ? refusal.closure.until : (retries?.message ?? "")}`,
      alternatives: fix ? [fix] : [],
      waiting: `It is tried again by itself at ${moment.format(next)}.`,
    }),
  ];
}

/** Tasks that one closure or throttle holds up have one cause. */
function causeOf({ task: { id, block, wait } }: Standing): string {
  if (block?.cause.kind === "account")
    return [block.during, block.cause.account, block.cause.closure.why, block.cause.closure.model].join();
  if (wait?.kind !== "account") return id;
  return ["wait", wait.account, wait.refusal.why, wait.refusal.why === "closed" && wait.refusal.closure.model].join();
}

export function providerFindings(of: PlanFacts, facts: Facts, moment: Moment): Finding[] {
  return [...groupBy(tasksIn(of, "waiting", "blocked"), causeOf).values()].flatMap((tasks) => {
    const cause = tasks[0].task.block?.cause;
    return needsProviderFix(cause) ? stoppedTasks(tasks, cause, facts, moment.now) : waitingTasks(tasks, moment);
  });
}

/** They move all the time, as ages do, so they are no part of the fingerprint. */
export function accountLimits({ accounts }: Facts, moment: Moment): Finding[] {
  return accounts.map((account) => {
    const windows = windowsAt(account, moment.now).map(
      ({ name, usedPercent, resetsAt }) =>
        `${name}: ${usedPercent === null ? "use unknown" : `${Math.round(usedPercent)}% used`}, reset ${resetsAt === null ? "unknown" : `at ${moment.format(resetsAt)}`}`,
    );
    const closed = closuresAt(account, moment.now).map(({ why, model }) => `${why}${model ? ` of "${model}"` : ""}`);
    return homeFinding("account", account.id, {
      since: account.reportedAt,
      evidence: `Limits: ${windows.join("; ") || "unknown"}. Extra usage: ${account.extraUsage ?? "unknown"}.${closed.length > 0 ? ` Closed for: ${listOf(closed)}.` : ""}`,
      meaning: null,
      waiting: "This is only for choosing an agent.",
    });
  });
}
