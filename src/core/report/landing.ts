import type { Delivery } from "../delivery.ts";
import { landingSince } from "../delivery.ts";
import type { Checks, PullRequestState, Unavailable } from "../forge.ts";
import { isUnavailable } from "../forge-error.ts";
import { FORGES } from "../forge-kinds.ts";
import type { Request } from "../request.ts";
import { listOf, oneLine } from "../text.ts";
import type { Facts, Standing } from "./facts.ts";
import type { FindingKind } from "./finding.ts";
import { type Finding, type Row, sentence, taskFinding } from "./finding.ts";

function landRequestOf({ task, of }: Standing): Request | undefined {
  return of.requests.find(({ wish }) => wish.kind === "land" && wish.tasks.includes(task.id));
}

function isKnownToLand(standing: Standing, delivery: Delivery): boolean {
  return landingSince(delivery) !== undefined || landRequestOf(standing) !== undefined;
}

/** The pull request to read for a task: one known to be on its way, or one that a person could have queued or armed. */
export function pullToRead(standing: Standing): Delivery | undefined {
  const { task, base, delivery } = standing;
  if (task.status !== "delivered" || delivery?.task !== task.id || !delivery.watched) return undefined;
  const mayBeArmed = base.forge !== null && FORGES[base.forge.kind].showsAutoMerge && delivery.target === base.name;
  return mayBeArmed || isKnownToLand(standing, delivery) ? delivery : undefined;
}

function requiredRunning(checks: Checks): string[] {
  if (checks.state === "unreadable") return [];
  const running = checks.checks.flatMap(({ name, state }) =>
    state === "pending" && checks.required.includes(name) ? name : [],
  );
  return [...new Set([...running, ...checks.absent])];
}

function landingOf(
  standing: Standing,
  delivery: Delivery,
  pull: PullRequestState | Unavailable,
): [FindingKind, Row] | undefined {
  const name = `Pull request #${delivery.number}`;
  const unreadable = (why: string): [FindingKind, Row] => [
    "landing-unreadable",
    {
      evidence: `${name} cannot be read, so its state is unknown: ${sentence(oneLine(why, 300))}`,
      meaning: "",
      waiting: "A failed read proves nothing. The next report reads it again.",
    },
  ];
  if (isUnavailable(pull)) return isKnownToLand(standing, delivery) ? unreadable(pull.unavailable) : undefined;
  if (pull.state !== "open") return undefined;
  const queue = pull.queue && "isQueued" in pull.queue ? pull.queue : undefined;
  if (queue?.isQueued) {
    const state = queue.state?.toLowerCase().replaceAll("_", " ") ?? "unknown";
    return [
      "landing-queued",
      {
        evidence: `${name} is in the merge queue, in the state "${state}".`,
        waiting: "The queue merges it, or drops it.",
      },
    ];
  }
  if (pull.autoMerge === true)
    return [
      "landing-armed",
      { evidence: `${name} has auto-merge armed.`, waiting: "The forge merges it once it may." },
    ];
  if (!isKnownToLand(standing, delivery)) return undefined;
  if (pull.checks.state === "unreadable") return unreadable(pull.checks.why);
  const running = requiredRunning(pull.checks);
  if (running.length > 0)
    return [
      "landing-checks",
      {
        evidence: `${name} waits on required checks: ${oneLine(listOf(running), 300)}.`,
        meaning: "",
        waiting: "It cannot be merged before they end.",
      },
    ];
  if (landRequestOf(standing))
    return [
      "landing-armed",
      {
        evidence: `${name} is part of a \`land\` that stands.`,
        waiting: "Towline merges it once it is green, and those below it have landed.",
      },
    ];
  const unread = [pull.queue, pull.autoMerge].find(isUnavailable);
  if (unread) return unreadable(unread.unavailable);
  const why = queue?.lastRemoval ? ` The queue's reason: ${sentence(oneLine(queue.lastRemoval, 200))}` : "";
  return [
    "landing-dropped",
    {
      evidence: `${name} has dropped out: it is in no merge queue, and auto-merge is off.${why}`,
      fix: `towline land ${standing.task.id}`,
    },
  ];
}

export function landingFinding(standing: Standing, { pulls }: Facts): Finding | undefined {
  const delivery = pullToRead(standing);
  const pull = delivery && pulls.get(delivery.id);
  const found = pull && landingOf(standing, delivery, pull);
  if (!found) return undefined;
  const [kind, row] = found;
  const since = landingSince(delivery) ?? landRequestOf(standing)?.createdAt ?? null;
  return taskFinding(kind, standing, { ...row, since, evidence: `${row.evidence} ${delivery.url}` });
}
