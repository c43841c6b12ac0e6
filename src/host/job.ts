import { closeSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Job, JobRun } from "../core/evidence.ts";
import { complaintsOf, excerptOf } from "../core/excerpt.ts";
import type { Environment } from "../core/plan.ts";
import { formatDuration, oneLine } from "../core/text.ts";
import { countTests } from "../guards/test-count.ts";
import { awakeTimeout } from "../system/awake.ts";
import { effect } from "../system/effect.ts";
import { hashOf } from "../system/hash.ts";
import type { Host, Step } from "./host.ts";
import { boundLog, keepBounded, readLog } from "./log.ts";

export const SHELL = "/bin/sh";
const TRIALS = { again: ", again", parent: ", on the parent" };

/** Starts a program that reads and writes files rather than pipes, so that it does not notice the host's death. */
export async function startLogged(
  host: Host,
  argv: string[],
  log: string,
  stdin = "",
  env: Environment = {},
): Promise<Step> {
  const inputFile = join(host.folder, "stdin");
  writeFileSync(inputFile, stdin, { mode: 0o600 });
  const [input, output] = [openSync(inputFile, "r"), openSync(log, "a")];
  rmSync(inputFile);
  try {
    const step = await host.start(argv[0] ?? "", argv.slice(1), [input, output, output], env);
    void step.exited.then(keepBounded(log));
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
  env?: Environment;
  trial?: JobRun["trial"];
}

/** Null when it has not exited in time. */
function exitCodeOf(step: Step, timeout: number): Promise<number | null> {
  return new Promise((resolve) => {
    const timer = awakeTimeout(timeout, () => resolve(null));
    void step.exited.then((exit) => resolve(exit.exitCode)).then(timer.cancel);
  });
}

/** Runs one command to its end or its timeout, and records it. Whatever it left running is ended. */
export async function runJob(host: Host, { kind, command, argv, stdin, env, trial }: JobRequest): Promise<JobRun> {
  const number = readdirSync(host.folder).filter((name) => /^\d/.test(name)).length + 1;
  const log = join(host.folder, `${number}-${kind}.log`);
  const { checkTimeout } = host.spec.settings;
  const startedAt = performance.now();
  host.activity(kind === "commit" ? "committing" : `${kind}${trial ? TRIALS[trial] : ""}: ${oneLine(command, 200)}`);
  const { step, exitCode } = await effect(`job.${kind}`, async () => {
    const step = await startLogged(host, argv ?? [SHELL, "-c", command], log, stdin, env);
    return { step, exitCode: await exitCodeOf(step, checkTimeout) };
  });
  const duration = Math.round(performance.now() - startedAt);
  await step.end();
  host.throwIfStopped();
  boundLog(log);

  const problem =
    exitCode === null ? `timed out after ${formatDuration(checkTimeout)}` : exitCode ? `exited with ${exitCode}` : null;
  const isCheck = kind === "check" || kind === "smoke";
  const output = problem || isCheck ? readLog(log) : "";
  const shown = problem ? host.redact(output) : "";
  const tests = (isCheck && output ? countTests(output) : null) ?? undefined;
  const complaints = problem && isCheck ? complaintsOf(shown).map((line) => hashOf(line).slice(0, 12)) : undefined;
  const job = {
    kind,
    command,
    exitCode,
    problem,
    excerpt: problem ? excerptOf(shown) : "",
    duration,
    log,
    tests,
    trial,
    complaints,
  };
  host.record({ type: "job", job });
  return job;
}
