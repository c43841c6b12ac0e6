import { groupBy } from "../groups.ts";
import { isSeat } from "../seat.ts";
import type { Instant, Task } from "../task.ts";
import { isClosed, isLive } from "../task.ts";
import { listOf, plural } from "../text.ts";
import { excusingCall, lastActivity, nameOfCall } from "./activity.ts";
import type { Facts, Mail, Standing, Turn } from "./facts.ts";
import { heldUpBy, runningTurn } from "./facts.ts";
import type { Finding, FindingKind, Row } from "./finding.ts";
import { sentence, taskFinding } from "./finding.ts";
import type { Moment } from "./moment.ts";
import { uncollected } from "./seats.ts";
import type { Wake } from "./wake.ts";
import { hasEnded, wakeOf } from "./wake.ts";

type MailKind = FindingKind & `mail-${string}`;

/** These change with every tool call, and none calls for anything. */
const PASSING: MailKind[] = ["mail-sending", "mail-queued", "mail-in-call"];
const MOST_IDS = 3;

interface Recipient {
  standing: Standing;
  turn: Turn | undefined;
  wake: Wake;
  dueAt: Instant;
  /** Only a controller that follows its host can know. */
  isMidTurn: boolean;
  /** Its next turn, which has the mail in its packet, needs no person or waits for something else. */
  isComing: boolean;
}

function recipientOf(standing: Standing, { controllerRunning }: Facts, now: Instant): Recipient {
  const { task, of } = standing;
  const turn = runningTurn(standing);
  const wake = wakeOf(standing, now);
  const isAttended = controllerRunning && of.plan.lacks !== "environment";
  return {
    standing,
    turn,
    wake,
    dueAt: lastActivity(standing, turn) + of.thresholds.mail,
    isMidTurn: turn !== undefined && controllerRunning && !turn.launch.progress.pulse?.exit,
    isComing:
      (wake.way === "refused" && !(turn && isAttended)) ||
      (isAttended && !turn && (isLive(task.status) || task.status === "ready")),
  };
}

function stateOf(
  { state, failures }: Mail,
  { standing, turn, dueAt, isMidTurn, isComing, wake }: Recipient,
  moment: Moment,
): MailKind {
  if (isSeat(standing.task.plan) && standing.task.held) return "mail-seat";
  if (hasEnded(standing)) return "mail-ended";
  if (standing.task.block?.cause.kind === "stopped") return "mail-stopped";
  if (state !== "queued") return "mail-sending";
  const isInCall =
    isMidTurn &&
    turn &&
    excusingCall(turn) &&
    !moment.hasPassed(lastActivity(standing, turn) + standing.of.thresholds.openCall);
  // A steer that came just as the turn ended has failed too, and the next turn puts that right.
  const isRetrying = isComing && wake.way !== "refused";
  // A wait that has its own row ends by itself, and so does a stop that the user chose.
  const isPutOff = wake.way === "refused" && !standing.task.block;
  if (!isPutOff && (failures >= 2 || (failures === 1 && !isInCall && !isRetrying))) return "mail-failed";
  if (isInCall) return "mail-in-call";
  if (isComing || !moment.hasPassed(dueAt)) return "mail-queued";
  return isMidTurn ? "mail-held" : "mail-overdue";
}

/** The same task of a later plan, or else the first that builds on it. */
function successorOf({ task, of, followers }: Standing, { plans }: Facts): Task | undefined {
  const namesakes = plans.flatMap(
    (other) =>
      (other !== of &&
        other.plan.project === of.plan.project &&
        other.plan.createdAt > of.plan.createdAt &&
        other.tasks.get(`${other.plan.id}/${task.shortId}`)) ||
      [],
  );
  return [...namesakes, ...(task.landed === null ? [] : followers)].find((each) => !hasEnded(each))?.task;
}

function redirection(standing: Standing, facts: Facts): Row {
  const { task, of } = standing;
  const successor = successorOf(standing, facts);
  const cancel = `towline message cancel --task ${task.id}`;
  if (!hasEnded(standing) && !successor)
    return {
      evidence: "You stopped its session. A retry starts its successor, which gets the mail.",
      fix: `towline task retry ${task.id}`,
      alternatives: [cancel],
    };
  const mayResume =
    !hasEnded(standing) ||
    (task.status === "cancelled" && of.plan.status !== "cancelled" && of.plan.status !== "archived");
  const fate = !hasEnded(standing)
    ? "You stopped its session"
    : isClosed(task.status)
      ? `It is ${task.status}`
      : `Its plan is ${of.plan.status}`;
  return {
    evidence: `${fate}, so nothing will read the mail. ${successor ? `Its successor is ${successor.id}.` : "It has no successor."}`,
    fix: successor ? `${cancel} --to ${successor.id}` : cancel,
    alternatives: [...(successor ? [cancel] : []), ...(mayResume ? [`towline task retry ${task.id}`] : [])],
  };
}

function rowOf(kind: MailKind, mail: readonly Mail[], recipient: Recipient, facts: Facts, moment: Moment): Row {
  const { standing, turn, wake, dueAt, isComing } = recipient;
  const refusal = wake.way === "refused" ? wake.refusal : undefined;
  const fix = refusal?.fix ?? `towline session wake ${standing.task.id}`;
  const refused = refusal ? ` ${refusal.message}` : "";
  const call = turn && excusingCall(turn);
  switch (kind) {
    case "mail-ended":
    case "mail-stopped":
      return redirection(standing, facts);
    case "mail-seat":
      return uncollected(standing, facts);
    case "mail-failed": {
      const { failures = 0, failure } = mail.toSorted((a, b) => b.failures - a.failures)[0] ?? {};
      return {
        evidence: `Delivery has failed ${plural(failures, "time")}. The last time: ${sentence(failure ?? "unknown")}${failure && refused.includes(failure) ? "" : refused}`,
        fix,
      };
    }
    case "mail-overdue":
      return { evidence: `A delivery is due, and none has been tried.${refused}`, fix };
    case "mail-held":
      return {
        evidence: "Held, since the recipient is in the middle of a turn.",
        fix: refusal ? null : fix,
        waiting: "It goes into the next turn.",
      };
    case "mail-in-call":
      return {
        evidence: `The recipient is inside ${call ? nameOfCall(call) : "a tool call"}.`,
        waiting: "A call that is running is left to finish.",
      };
    case "mail-sending":
      return { evidence: "On the way.", waiting: "Its receipt is awaited, or its session is being read back." };
    case "mail-queued":
      return {
        evidence: "Queued.",
        waiting: isComing ? `It goes into the next turn.${refused}` : `It is not due before ${moment.format(dueAt)}.`,
      };
  }
}

export function undeliveredMail(standing: Standing, facts: Facts, moment: Moment): Finding[] {
  // What was on its way when the recipient ended is never read back, and cannot be taken back.
  const mail = standing.mail.filter(({ state, expiresAt }) =>
    state === "queued" ? expiresAt === null || !moment.hasPassed(expiresAt) : !hasEnded(standing),
  );
  if (mail.length === 0) return [];
  const recipient = recipientOf(standing, facts, moment.now);
  const { wake, dueAt, isComing } = recipient;
  return [...groupBy(mail, (each) => stateOf(each, recipient, moment))].map(([kind, group]) => {
    const ids = group.slice(0, MOST_IDS).map(({ id }) => id);
    const row = rowOf(kind, group, recipient, facts, moment);
    const evidence = `${plural(group.length, "message")} (${listOf(
      group.map(({ id }) => id),
      MOST_IDS,
    )}). ${row.evidence}`;
    return taskFinding(kind, standing, {
      ...row,
      since: group[0].createdAt,
      dependents: standing.task.block && !row.waiting ? heldUpBy(standing) : [],
      evidence,
      meaning: PASSING.includes(kind) ? null : evidence,
      mail: {
        count: group.length,
        ids,
        failures: Math.max(...group.map(({ failures }) => failures)),
        dueAt: isComing ? null : dueAt,
        refusal: wake.way === "refused" ? wake.refusal : null,
      },
    });
  });
}
