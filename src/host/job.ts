import { closeSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "../core/attempt.ts";
import { excerptOf } from "../core/excerpt.ts";
import { formatDuration, oneLine } from "../core/text.ts";
import { awakeTimeout } from "../system/awake.ts";
import type { Host, Step } from "./host.ts";
import { boundLog, readLog } from "./log.ts";

export const SHELL = "/bin/sh";
const LOG_WATCH = 1000;

/** Starts a program that reads and writes files rather than pipes, so that it does not notice the host's death. */
export async function startLogged(host: Host, argv: string[], log: string, stdin = ""): Promise<Step> {
  const inputFile = join(host.folder, "stdin");
  writeFileSync(inputFile, stdin, { mode: 0o600 });
  const [input, output] = [openSync(inputFile, "r"), openSync(log, "a")];
  rmSync(inputFile);
  try {
    const step = await host.start(argv[0] ?? "", argv.slice(1), [input, output, output]);
    const watch = setInterval(() => boundLog(log), LOG_WATCH);
    void step.exited.then(() => clearInterval(watch));
    return step;
  } finally {
    closeSync(input);
    closeSync(output);
  }
}

export interface JobRequest {
  kind: Job["kind"];
  command: string;
  /** Run in place of the shell, with `command` only as its name. */
  argv?: string[];
  stdin?: string;
}

/** Runs one command to its end or its timeout, and records it. Whatever it left running is ended. */
export async function runJob(host: Host, { kind, command, argv, stdin }: JobRequest): Promise<Job> {
  const number = readdirSync(host.folder).filter((name) => /^\d/.test(name)).length + 1;
  const log = join(host.folder, `${number}-${kind}.log`);
  const { checkTimeout } = host.spec.settings;
  const startedAt = performance.now();
  host.activity(kind === "commit" ? "committing" : `${kind}: ${oneLine(command, 200)}`);
  const step = await startLogged(host, argv ?? [SHELL, "-c", command], log, stdin);
  const exitCode = await new Promise<number | null>((resolve) => {
    const timer = awakeTimeout(checkTimeout, () => resolve(null));
    void step.exited.then((exit) => resolve(exit.exitCode)).then(timer.cancel);
  });
  const duration = Math.round(performance.now() - startedAt);
  await step.end();
  host.throwIfStopped();
  boundLog(log);

  const problem =
    exitCode === null ? `timed out after ${formatDuration(checkTimeout)}` : exitCode ? `exited with ${exitCode}` : null;
  const excerpt = problem ? excerptOf(host.redact(readLog(log))) : "";
  const job: Job = { kind, command, exitCode, problem, excerpt, duration, log };
  host.record({ type: "job", job });
  return job;
}
