import type { Capabilities } from "../../agents/profile.ts";
import { formatTime } from "../../core/clock-time.ts";
import { joinedName, onMachine } from "../../core/whereabouts.ts";
import type { ResultOf } from "../../operations/table.ts";
import { headed, labelled, nextLine, paint } from "../layout.ts";
import { describeUsage } from "./usage.ts";

const FALLBACKS: Record<keyof Capabilities, string> = {
  steer: "a steer is queued for the next turn",
  resume: "each turn starts anew, from its packet",
  tokens: "its tokens are partial or unknown",
  cost: "its cost is partial or unknown",
  failures: "its provider's failures are not told apart",
};

export function sessionListView({ sessions, more }: ResultOf<"session list">): string[] {
  if (sessions.length === 0) return ["No session matches."];
  const rows = sessions.map(({ id, task, agent, machine, state, lastActiveAt }) => [
    task,
    agent + onMachine(machine),
    state,
    formatTime(lastActiveAt, Date.now()),
    id,
  ]);
  return [
    ...headed(["TASK", "AGENT", "STATE", "LAST ACTIVE", "SESSION"], rows),
    ...(more ? ["There are older ones. Use --limit, --plan or --task."] : []),
  ];
}

export function sessionView(session: ResultOf<"session show">): string[] {
  const { id, task, agent, product, state, account, attempts, queued, usage, activity, reason, fix, capabilities } =
    session;
  const fallbacks = (Object.keys(FALLBACKS) as (keyof Capabilities)[]).flatMap((name) =>
    capabilities[name] === true
      ? []
      : [["fallback", `${FALLBACKS[name]}${capabilities[name] ? ", unless the agent offers better" : ""}`]],
  );
  const rows = [
    ["state", `${state}${(reason ?? activity) ? `: ${reason ?? activity}` : ""}`],
    ["agent", `${agent} (${product})`],
    ["machine", joinedName(session.machine)],
    ["account", account],
    ["attempts", attempts.join(", ")],
    ["used", describeUsage(usage)],
    ["queued", queued.join(", ")],
    ...fallbacks,
  ];
  return [`${paint("bold", id)}, of ${task}`, ...labelled(rows), ...nextLine(fix)];
}

export function seatListView({ seats, total }: ResultOf<"seat list">): string[] {
  if (total === 0) return ["No seat is taken.", ...nextLine("towline seat take")];
  const rows = seats.map(({ id, holder, heldBy, live, yours, since, mail, wakesLeft }) => [
    id,
    `${yours ? "you" : heldBy}${holder && !live ? ", which has ended" : ""}`,
    formatTime(since, Date.now()),
    String(mail),
    wakesLeft === null ? "" : String(wakesLeft),
  ]);
  return [
    ...headed(["SEAT", "HOLDER", "SINCE", "MAIL", "WAKES LEFT"], rows),
    ...(total > seats.length ? [`… and ${total - seats.length} older.`] : []),
  ];
}
