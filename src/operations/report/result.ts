import type { Omission } from "../../core/report/digest.ts";
import { digestOf } from "../../core/report/digest.ts";
import type { Finding } from "../../core/report/finding.ts";
import type { Fingerprint, SectionChanges } from "../../core/report/fingerprint.ts";
import { changesSince, fingerprintOf, formatFingerprint } from "../../core/report/fingerprint.ts";
import type { Instant } from "../../core/task.ts";
import { hashOf } from "../../system/hash.ts";
import type { Survey } from "./survey.ts";

export interface Report {
  fingerprint: string;
  at: Instant;
  findings: Omit<Finding, "meaning">[];
  /** Of all the findings in the scope, shown or not. */
  total: number;
  actionable: number;
  omitted: Omission[];
  plans: Survey["plans"];
  /** The seats that the reader holds. With no --project or --plan, the report is of those alone. */
  seats: string[];
  /** How the sections compare with the fingerprint that was given. Only the changed ones have their findings. */
  since: SectionChanges | null;
}

export function reportFrom(
  { at, findings: all, plans, seats }: Survey,
  before: Fingerprint | undefined,
  full: boolean | undefined,
): Report {
  const fingerprint = fingerprintOf(all, hashOf);
  const since = before ? changesSince(before, fingerprint, all) : null;
  const wanted = since ? all.filter(({ section }) => since.changed.includes(section)) : all;
  const { findings, omitted } = full ? { findings: wanted, omitted: [] } : digestOf(wanted);
  return {
    fingerprint: formatFingerprint(fingerprint),
    at,
    findings: findings.map(({ meaning: _meaning, ...finding }) => finding),
    total: all.length,
    actionable: all.filter(({ actionable }) => actionable).length,
    omitted,
    plans,
    seats,
    since,
  };
}
