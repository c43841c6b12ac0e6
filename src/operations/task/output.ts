import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { TowlineError } from "../../core/errors.ts";
import type { Launch } from "../../core/launch.ts";
import { listOf, plural, shellWord } from "../../core/text.ts";
import { attemptsOf } from "../../store/attempts.ts";
import { launchesOf } from "../../store/launches.ts";
import { currentReplicasOf, replicasOf } from "../../store/replicas.ts";
import type { Store } from "../../store/store.ts";
import { worktreeOf } from "../../store/worktrees.ts";
import { readFrom } from "../../system/files.ts";
import { TRANSCRIPT } from "../../system/home.ts";
import { findTask, taskField } from "../find.ts";
import { count, EVERYONE, flag, operation } from "../operation.ts";
import { boundedDiff, repositoriesOf } from "../repositories.ts";

const LARGEST_LOG = 1024 * 1024;

export const diff = operation({
  input: { task: taskField, stat: flag("Only the files, and how much of each changed") },
  positionals: ["task"],
  details: "From the task's parent to its last collected commit, so without the work of its needs.",
  example: "towline task diff tags/search --stat",
  roles: EVERYONE,
  effect: "reads",
  async run({ task: given, stat = false }, context) {
    const task = await findTask(context, given);
    const { id, parent, head } = task;
    if (!parent || !head) {
      const replicas = currentReplicasOf(context.store, task).flatMap((each) => (each.head ? each.id : []));
      if (replicas.length > 0) {
        const message = `${id} has no commit of its own yet. Among its replicas, ${listOf(replicas)} can be shown.`;
        throw new TowlineError("refused", message, `towline task diff ${replicas[0]}`);
      }
      const path = worktreeOf(context.store, task)?.path;
      const fix = path && existsSync(path) ? `git -C ${shellWord(path)} status` : `towline task show ${id}`;
      throw new TowlineError("refused", `${id} is ${task.status}, and has no collected commit yet.`, fix);
    }
    const { mirror } = repositoriesOf(context, task.base);
    return { id, parent, head, ...(await boundedDiff(mirror, parent, head, stat)) };
  },
});

export interface Log {
  /** The task, or one of its replicas. */
  task: string;
  attempt: number;
  /** `transcript`, or the kind of job. */
  kind: string;
  command: string | null;
  /** Null for a job that has not ended, and for a transcript. */
  result: string | null;
  path: string;
  text: string;
  /** Earlier lines were left out. They are in `path`. */
  cut: boolean;
}

/** A launch's logs in the order in which they were begun. */
function logsOf(folder: string, { task, progress }: Launch, attempt: number, tail: number): Log[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".log")) : [];
  const place = (name: string): number =>
    name === TRANSCRIPT ? 0 : name.includes("setup") ? -1 : Number.parseInt(name, 10);
  return names
    .sort((a, b) => place(a) - place(b))
    .flatMap((name) => {
      const path = join(folder, name);
      const job = progress.jobs.find(({ log }) => log === path);
      if (job?.kind === "commit" && job.problem === null) return [];
      const { bytes, start } = readFrom(path, -LARGEST_LOG);
      const lines = bytes.toString().trimEnd().split("\n");
      const kind = name.replace(/^\d+-|\.log$/g, "");
      const result = job ? (job.problem ?? "passed") : null;
      return {
        task: task ?? "",
        attempt,
        kind,
        command: job?.command ?? null,
        result,
        path,
        text: lines.slice(-tail).join("\n"),
        cut: start > 0 || lines.length > tail,
      };
    });
}

/** A task's launches, each with the number of the attempt that it belongs to. */
function numberedLaunches(store: Store, task: string): { launch: Launch; number: number }[] {
  const attempts = attemptsOf(store, task);
  let last = 0;
  return launchesOf(store, task).map((launch) => {
    const own = attempts.find((attempt) => attempt.id === launch.attempt)?.number;
    // The work that was taken from a replica is an attempt with no launch.
    const next = attempts[last];
    last = own ?? (launch.commit !== null && next?.packet === "" && next.head === launch.commit ? next.number : last);
    // A launch whose setup failed has no attempt, and counts towards the next.
    return { launch, number: launch.purpose === "attempt" && !own ? last + 1 : last };
  });
}

export const logs = operation({
  input: {
    task: taskField,
    attempt: count("Only this attempt and its checks", 1),
    tail: count("How many lines from the end of each log (default 200)", 1),
    packet: flag("Show what each attempt was told, in place of the logs"),
  },
  positionals: ["task"],
  example: "towline task logs tags/search --attempt 2",
  roles: EVERYONE,
  effect: "reads",
  async run({ task: given, attempt: wanted, tail = 200, packet }, context) {
    const { store, home } = context;
    const { id } = await findTask(context, given);
    const attempts = attemptsOf(store, id);
    if (wanted !== undefined && wanted > attempts.length) {
      throw new TowlineError(
        "not_found",
        `${id} has had ${plural(attempts.length, "attempt")}.`,
        `towline task logs ${id}`,
      );
    }
    const isWanted = (number: number): boolean => (wanted ?? number) === number;
    const sources = [...(wanted === undefined ? replicasOf(store, id).map((replica) => replica.id) : []), id];
    if (packet)
      return {
        id,
        logs: [],
        packets: sources
          .flatMap((source) => attemptsOf(store, source))
          .filter(({ number }) => isWanted(number))
          .map(({ task, number, packet }) => ({ task, attempt: number, text: packet })),
      };

    const launches = sources.flatMap((source) => numberedLaunches(store, source));
    const found = launches.flatMap(({ launch, number }) =>
      isWanted(number) ? logsOf(home.launch(launch.id), launch, number, tail) : [],
    );
    if (launches.some(({ launch }) => launch.expired))
      context.surface.warn("Logs that were older than `keepLogs` have been removed.");
    return { id, logs: found, packets: [] };
  },
});
