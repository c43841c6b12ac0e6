import { shellWord } from "../../src/core/text.ts";
import type { Repo } from "../support/repo.ts";

/** Writes who it is into the task's file. */
export const signs = (name: string) => `echo ${name} > "$TOWLINE_TASK.txt"`;

export const picks = (replica: number) => `echo ${shellWord(JSON.stringify({ reason: "It is plainer.", replica }))}`;

/** A plan whose task `a` has the replicas `one` and `two`. `judge` picks, and reviews nothing else. */
export function replicated(
  repo: Repo,
  { one = signs("one"), two = signs("two"), judge = picks(2), task = {}, before = [], after = [], ...rest } = {},
) {
  const agents = Object.fromEntries(
    Object.entries({ one, two, judge }).map(([name, command]) => [name, { kind: "command", command }]),
  );
  const a = { id: "a", replicas: ["one", "two"], checks: ["test -s $TOWLINE_TASK.txt"], ...task };
  return repo.plan({ agents, reviewer: "judge", review: false, repairs: 0, tasks: [...before, a, ...after], ...rest });
}

/** `["picked", "failed"]` from a task's `data`. */
export const statesOf = ({ replicas }) => replicas.map(({ state }) => state);

export const turnsOf = ({ attempts }) => attempts.map(({ kind, agent }) => `${kind} by ${agent}`);
