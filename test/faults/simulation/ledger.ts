import { type Process, processesOf } from "./machine/processes.ts";
import { perSeed, violate } from "./world.ts";

/** What the simulated agents and checks have seen for themselves. Towline's records are judged against it. */
export const ledger = perSeed(() => ({
  turns: new Set<string>(),
  /** The trees on which a check has passed. */
  passed: new Set<string>(),
  /** The files and commits that agents have made. */
  work: [] as { worktree: string; file?: string; commit?: string }[],
  /** The marks of the messages that each session has taken in. */
  sessions: new Map<string, string[]>(),
  /** A host that dies as it is told of tokens may or may not have journalled them. */
  tokens: { told: 0, journalled: 0 },
}));

export const launchOf = ({ kind, argv, env }: Process) =>
  kind === "host" ? argv[3] : env.TOWLINE_LAUNCH?.split(".")[0];

export function noteWriting(writer: Process, worktree: string) {
  const rival = processesOf("agent", "job").find(
    (each) => each.cwd === worktree && launchOf(each) !== launchOf(writer),
  );
  if (rival) violate("one writer", `${writer} is at work in ${worktree}, and so is ${rival} of another launch`);
}

export function noteTurn({ env }: Process) {
  const turn = `attempt ${env.TOWLINE_ATTEMPT} of ${env.TOWLINE_PLAN}/${env.TOWLINE_TASK}`;
  if (ledger.turns.has(turn)) violate("no turn twice", turn);
  ledger.turns.add(turn);
}

export const hasArrived = (mark: string) => [...ledger.sessions.values()].some((marks) => marks.includes(mark));

export function noteMail(session: string, text: string) {
  for (const [mark] of text.matchAll(/\[Towline message \d+\]/g)) {
    if (hasArrived(mark)) violate("a message arrives once", mark);
    ledger.sessions.get(session).push(mark);
  }
}
