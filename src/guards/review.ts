import type { Contract } from "../core/definition.ts";
import type { GuardFinding } from "../core/evidence.ts";
import { isAskedFor } from "./asks/loosening.ts";
import type { Removals } from "./asks/removals.ts";
import { requestsOf } from "./asks/requests.ts";
import type { ChangeSource, FileVersions } from "./change.ts";
import { CheckReview } from "./checks/review.ts";
import { TestReview } from "./tests/review.ts";

export interface Review {
  findings: GuardFinding[];
  /** How many fewer tests may be executed, going by the tests that were merged or that the contract lets go. */
  allowance: number;
  /** Whether one of those tests may have stood for any number. */
  isOpenEnded: boolean;
  /** How many entries of data files and examples in documentation went, as the contract asks and otherwise. */
  dataLosses(): { asked: number; unasked: number };
  removals: Removals;
  /** Whether a check was loosened because the contract asks for it. */
  loosenedAsAsked: boolean;
}

/** Reads the change once, and judges its tests and checks. `also` is shown each changed file on the way. */
export async function reviewChange(
  source: ChangeSource,
  contract: Contract,
  also?: (file: FileVersions) => void,
): Promise<Review> {
  const requests = requestsOf(contract);
  const tests = new TestReview(source.files, contract, requests);
  const checks = new CheckReview(source, contract);
  const changed = new Set(source.files.map(({ path }) => path));
  await source.read([...new Set([...changed, ...checks.wanted()])], (file) => {
    checks.see(file);
    if (!changed.has(file.path)) return;
    tests.see(file);
    also?.(file);
  });

  const loosenings = await checks.finish(tests.hasTests);
  const unasked = loosenings.filter((loosening) => !isAskedFor(loosening, requests));
  const { findings, allowance, isOpenEnded } = tests.compare(checks);
  const ofChecks = unasked.map(
    ({ path, line, message }): GuardFinding => ({ kind: "checks-loosened", path, ...(line ? { line } : {}), message }),
  );
  return {
    findings: [...findings, ...ofChecks],
    allowance,
    isOpenEnded,
    dataLosses: () => tests.dataLosses(),
    removals: tests.removals,
    loosenedAsAsked: unasked.length < loosenings.length,
  };
}
