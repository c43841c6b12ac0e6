import { groupBy } from "../groups.ts";
import { shellWord } from "../text.ts";
import {
  awaitsPermit,
  describeExit,
  describeKilling,
  excusingCall,
  lastActivity,
  nameOfCall,
  takesSteer,
} from "./activity.ts";
import type { Facts, Standing, Turn } from "./facts.ts";
import { heldUpBy, runningTurn, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { taskFinding } from "./finding.ts";
import { hasSession } from "./launches.ts";
import type { Moment } from "./moment.ts";

const NUDGE = "You seem to be stuck. Go on with the task, or say what stops you.";
const OTHER_WAY = "You are repeating one call, and nothing changes. Try another way, or say what stops you.";

function send({ task }: Standing, text: string, mode?: "steer" | "interrupt"): string {
  return `towline send ${task.id} ${shellWord(text)}${mode ? ` --${mode}` : ""}`;
}

/** The command that gets a turn going again, and how it does. A reviewer takes no mail, and is started anew. */
function prod(
  standing: Standing,
  turn: Turn,
  text: string,
  { gently }: { gently: boolean },
): { fix: string; route: string } {
  if (turn.launch.purpose === "review")
    return {
      fix: `towline session interrupt ${standing.task.id}`,
      route: "It is a reviewer, which takes no message, and starts anew when it is interrupted.",
    };
  if (turn.launch.halt) {
    const { id } = standing.task;
    return {
      fix: `towline session stop ${id} --force && towline task retry ${id}`,
      route: "It has not obeyed an interrupt, so no message reaches it.",
    };
  }
  if (gently && takesSteer(turn))
    return { fix: send(standing, text, "steer"), route: "A message with --steer enters its running turn." };
  const plain = takesSteer(turn)
    ? "A steer would wait until its agent moves"
    : "A plain message would wait for the end of its turn";
  return {
    fix: send(standing, text, "interrupt"),
    route: `${plain}; with --interrupt, the turn is stopped and the next begins with the message.`,
  };
}

function runningTurns({ plans }: Facts): { standing: Standing; turn: Turn }[] {
  return plans
    .flatMap((of) => tasksIn(of, "working", "verifying"))
    .flatMap((standing) => {
      const turn = runningTurn(standing);
      return turn && !awaitsPermit(standing) && !standing.away ? { standing, turn } : [];
    });
}

/** Several workers do not all stall by chance. A host that has missed most of a silence was not running either. */
function hasSlept(standing: Standing, turn: Turn, isAllQuiet: boolean): boolean {
  return (
    isAllQuiet ||
    (!turn.launch.progress.askedPermit && turn.uncounted >= Math.max(standing.of.thresholds.idle / 2, 10_000))
  );
}

function whyUnexcused(turn: Turn): string {
  const { open = [], exit } = turn.launch.progress.pulse ?? {};
  const call = excusingCall(turn) ?? open.at(-1);
  if (exit) return `Its process ${describeExit(exit)}${call ? `, with ${nameOfCall(call)} still open` : ""}.`;
  if (!call) return "No tool call is open.";
  const what = {
    running: "has been open for too long",
    denied: "was denied",
    overtaken: "was overtaken by later calls",
  };
  return `Its call ${nameOfCall(call)} ${what[call.state]}.`;
}

function quietWorker(standing: Standing, turn: Turn, isAllQuiet: boolean, moment: Moment): Finding | undefined {
  const { idle, openCall } = standing.of.thresholds;
  const since = lastActivity(standing, turn);
  if (!moment.hasPassed(since + idle)) return undefined;
  const row = { since, agent: turn.agent.name };
  if (!turn.launch.progress.pulse)
    return taskFinding("in-flight", standing, {
      ...row,
      evidence: "Its activity is unknown.",
      waiting: "Its host is of an older Towline, and its `timeout` still holds.",
    });
  const call = excusingCall(turn);
  if (call && !moment.hasPassed(since + openCall))
    return taskFinding("in-flight", standing, {
      ...row,
      evidence: `It is quiet inside ${nameOfCall(call)}.`,
      waiting: `The call is still open, which excuses that until ${moment.format(since + openCall)}.`,
    });
  const slept = hasSlept(standing, turn, isAllQuiet);
  const { fix, route } = prod(standing, turn, NUDGE, { gently: slept });
  const sleep = slept ? " The whole machine was quiet, so it probably slept: try a message before a stop." : "";
  return taskFinding("idle", standing, {
    ...row,
    evidence: `It shows no tool activity. ${whyUnexcused(turn)}${sleep} ${route}`,
    dependents: heldUpBy(standing),
    fix,
    alternatives: turn.launch.purpose === "review" ? [] : [`towline session stop ${standing.task.id}`],
  });
}

function loopingWorker(standing: Standing, turn: Turn): Finding | undefined {
  const { repeated } = turn.launch.progress.pulse ?? {};
  if (!repeated || repeated.count < standing.of.thresholds.repeats) return undefined;
  const { fix, route } = prod(standing, turn, OTHER_WAY, { gently: true });
  return taskFinding("looping", standing, {
    since: repeated.since,
    agent: turn.agent.name,
    evidence: `It has called ${nameOfCall(repeated)} ${repeated.count} times in a row, and its worktree has not changed. ${route}`,
    dependents: heldUpBy(standing),
    meaning: repeated.label,
    fix,
  });
}

/** With no controller the journals are not read, so a silence in the store says nothing of the worker. */
export function runningWorkers(facts: Facts, moment: Moment): Finding[] {
  if (!facts.controllerRunning) return [];
  const turns = runningTurns(facts);
  // They fell quiet at about one time, so the first to be idle must not wait for the others.
  const isQuiet = ({ standing, turn }: (typeof turns)[number]): boolean =>
    moment.hasPassed(lastActivity(standing, turn) + standing.of.thresholds.idle / 2);
  const isAllQuiet = new Map(
    [...groupBy(turns, ({ standing }) => standing.machine)].map(([machine, some]) => [
      machine,
      some.filter(({ turn }) => !excusingCall(turn)).length > 1 && some.every(isQuiet),
    ]),
  );
  return turns
    .filter(({ turn }) => hasSession(turn))
    .flatMap(({ standing, turn }) => {
      const quiet = quietWorker(standing, turn, isAllQuiet.get(standing.machine) === true, moment);
      return (quiet?.actionable ? quiet : (loopingWorker(standing, turn) ?? quiet)) ?? [];
    });
}

/** For a blocked task: nothing will ever finish the call, so there is no need to wait and see. */
export function unfinishedCall(standing: Standing): Finding | undefined {
  const { task, turn } = standing;
  const { pulse, parked } = turn?.launch.progress ?? {};
  const call = pulse?.open.at(-1);
  const cause = task.block?.cause.kind;
  if (!call || parked || (cause !== "no-change" && cause !== "interrupted")) return undefined;
  const how = cause === "interrupted" ? "was interrupted" : "ended, having changed nothing,";
  return taskFinding("unfinished-call", standing, {
    evidence: `Its turn ${how} with ${nameOfCall(call)} unfinished.${describeKilling(standing)} A message starts its next turn.`,
    dependents: heldUpBy(standing),
    fix: send(standing, "Your last tool call did not finish. Go on with the task."),
  });
}
