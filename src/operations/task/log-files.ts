import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Attempt } from "../../core/attempt.ts";
import type { JobRun } from "../../core/evidence.ts";
import { type Launch, logIdOf } from "../../core/launch.ts";
import { attemptsOf } from "../../store/attempts.ts";
import { launchesOf } from "../../store/launches.ts";
import type { Store } from "../../store/store.ts";
import { sizeOf } from "../../system/files.ts";
import { type Home, TRANSCRIPT } from "../../system/home.ts";

export interface LogFile {
  /** It is only ever compared with the ids of a task's logs, and never made into a path. */
  id: string;
  /** The task, or one of its replicas. */
  task: string;
  attempt: number;
  /** Where it was written. `path` is a copy on this machine. */
  machine: string;
  /** `transcript`, or the kind of job. */
  kind: string;
  command: string | null;
  /** Null for a job that has not ended, and for a transcript. */
  result: string | null;
  trial: JobRun["trial"] | null;
  /** A transcript of prose and tool calls. Any other log is a program's raw output. */
  narrated: boolean;
  /** It may still grow. */
  open: boolean;
  /** In bytes. */
  size: number;
  path: string;
}

export interface NumberedLaunch {
  launch: Launch;
  /** Of the attempt that it belongs to. */
  number: number;
  /** The attempt whose turn it ran. */
  own: Attempt | undefined;
}

export function numberedLaunches(store: Store, task: string): NumberedLaunch[] {
  const attempts = attemptsOf(store, task);
  let last = 0;
  return launchesOf(store, task).map((launch) => {
    const own = attempts.find((attempt) => attempt.id === launch.attempt);
    // The work that was taken from a replica is an attempt with no launch.
    const next = attempts[last];
    const isTaken = launch.commit !== null && next?.packet === "" && next.head === launch.commit;
    last = own?.number ?? (isTaken ? next.number : last);
    // A launch whose setup failed has no attempt, and counts towards the next.
    return { launch, own, number: launch.purpose === "attempt" && !own ? last + 1 : last };
  });
}

/** A launch's logs in the order in which they were begun. */
export function logFilesOf(home: Home, { launch, number, own }: NumberedLaunch): LogFile[] {
  const folder = home.launch(launch.id);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".log")) : [];
  const place = (name: string): number =>
    name === TRANSCRIPT ? 0 : name.includes("setup") ? -1 : Number.parseInt(name, 10);
  return names
    .sort((a, b) => place(a) - place(b))
    .flatMap((name) => {
      const path = join(folder, name);
      const job = launch.progress.jobs.find(({ log }) => log === path);
      if (job?.kind === "commit" && job.problem === null) return [];
      return {
        id: logIdOf(path),
        task: launch.task ?? "",
        attempt: number,
        machine: launch.machine,
        kind: name.replace(/^\d+-|\.log$/g, ""),
        command: job?.command ?? null,
        result: job ? (job.problem ?? "passed") : null,
        trial: job?.trial ?? null,
        narrated: name === TRANSCRIPT && own !== undefined && own.agent.kind !== "command",
        open: launch.open && !job,
        size: sizeOf(path),
        path,
      };
    });
}
