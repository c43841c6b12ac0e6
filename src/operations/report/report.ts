import { TowlineError } from "../../core/errors.ts";
import { type Fingerprint, parseFingerprint } from "../../core/report/fingerprint.ts";
import { oneLine } from "../../core/text.ts";
import { findPlan } from "../find.ts";
import { findGivenProject, projectField } from "../find-project.ts";
import { flag, operation, STEERING, text } from "../operation.ts";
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

export const report = operation({
  input: {
    full: flag("Show every row, each account's limits and the slow paths"),
    project: projectField,
    plan: text("Only this plan"),
    since: text("Only the sections that have changed since the report with this fingerprint"),
    watch: flag("Go on, and print the sections that change; with --json, return at the first change"),
  },
  details:
    "Each row has a command that fixes it, or says why waiting is right. The report changes nothing, and exits with 0 whatever it finds.",
  example: "towline report --plan tags",
  roles: STEERING,
  effect: "reads",
  async run({ full, project, plan, since, watch }, context): Promise<Report> {
    const before = readFingerprint(since);
    const scope = {
      plan: plan && (await findPlan(context, plan)).id,
      project: project === undefined ? undefined : (await findGivenProject(context, project)).id,
    };
    if (watch) return (await import("./watch.ts")).watchReport(context, scope, before, full);
    return reportFrom(await survey(context, scope, { full }), before, full);
  },
});
