import { TowlineError } from "../../core/errors.ts";
import { type Fingerprint, parseFingerprint } from "../../core/report/fingerprint.ts";
import { oneLine } from "../../core/text.ts";
import type { Context } from "../context.ts";
import { findPlan } from "../find.ts";
import { findGivenProject, projectField } from "../find-project.ts";
import { flag, type Input, operation, STEERING, text } from "../operation.ts";
import type { Report } from "./result.ts";
import { reportFrom } from "./result.ts";
import { survey } from "./survey.ts";

function readFingerprint(given: string | undefined): Fingerprint | undefined {
  const fingerprint = given === undefined ? undefined : parseFingerprint(given.trim());
  if (given === undefined || fingerprint) return fingerprint;
  throw new TowlineError(
    "usage",
    `--since must be the fingerprint at the end of an earlier report, not "${oneLine(given, 60)}".`,
    "towline report",
  );
}

const FIELDS = {
  full: flag("Show every row, each account's limits and the slow paths"),
  project: projectField,
  plan: text("Only this plan"),
  since: text("Only the sections that have changed since the report with this fingerprint"),
  watch: flag("Go on, and print the sections that change; with --json, return at the first change"),
  session: text("Only what this session has not been told by a hook or a watch (default for those: your agent's)"),
  hook: { ...flag("As a Claude Code hook: print what has changed for its session, or nothing"), isLocal: true },
};

async function reportFor(
  { full, project, plan, since, watch, session, hook }: Input<typeof FIELDS>,
  context: Context,
): Promise<Report> {
  if ((hook && (watch || since)) || (session && since))
    throw new TowlineError(
      "usage",
      "--hook takes no --watch or --since, and --session no --since.",
      "towline report --help",
    );
  const before = readFingerprint(since);
  const scope = {
    plan: plan && (await findPlan(context, plan)).id,
    project: project === undefined ? undefined : (await findGivenProject(context, project)).id,
  };
  if (watch) return (await import("./watch.ts")).watchReport(context, scope, { before, session }, full);
  if (hook || session) return (await import("./session.ts")).reportToSession(context, scope, session, full);
  return reportFrom(await survey(context, scope, { full }), before, full);
}

/** Bad input exits with 2, and for that Claude Code would throw the user's prompt away. */
function withoutBlocking(error: unknown): never {
  throw error instanceof TowlineError && error.isBadInput
    ? new TowlineError("refused", error.message, error.fix)
    : error;
}

export const report = operation({
  input: FIELDS,
  details:
    "Each row has a command that fixes it, or says why waiting is right. The report changes nothing, and exits with 0 whatever it finds.",
  example: "towline report --plan tags",
  roles: STEERING,
  effect: "reads",
  run: (input, context) => (input.hook ? reportFor(input, context).catch(withoutBlocking) : reportFor(input, context)),
});
