import { printable } from "../core/text.ts";

/** No summary is longer, and the limit keeps every pattern below cheap. */
const LONGEST_LINE = 400;

/** Reads one line of a runner's summary. Undefined for any other line. */
type Reader = (line: string) => number | undefined;

const sumOf = (line: string, counts: RegExp): number =>
  [...line.matchAll(counts)].reduce((sum, [, count]) => sum + Number(count), 0);

const when =
  (summary: RegExp, counts: RegExp): Reader =>
  (line) =>
    summary.test(line) ? sumOf(line, counts) : undefined;

const PASSED_OR_FAILED = /\b(\d+) (?:passed|failed)\b/g;

const READERS: Reader[] = [
  // node:test, and tape
  when(/^[#ℹ] (?:pass|fail) +\d+$/, /(\d+)$/g),
  // Jest and Vitest
  when(/^Tests:? +(?:\d+ (?:passed|failed|skipped|todo|total)|no tests)/, PASSED_OR_FAILED),
  when(/^No test(?:s| files) found\b/, PASSED_OR_FAILED),
  // Mocha, AVA and Bun
  when(/^\d+ (?:passing(?: \(\w+\))?|failing|tests? (?:passed|failed)|pass|fail)$/, /^(\d+)/g),
  // pytest
  when(/^(?:=+ )?(?:no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+)*) in [\d.]+ ?s/, /\b(\d+) (?:passed|failed|xpassed)\b/g),
  // unittest counts what it skipped among what it ran.
  when(/^Ran \d+ tests? in [\d.]+s$/, /^Ran (\d+)/g),
  (line) =>
    /^(?:OK|FAILED) \([a-z ]+=\d/.test(line) ? -sumOf(line, /(?:skipped|expected failures)=(\d+)/g) : undefined,
  // cargo test and nextest
  when(/^test result: (?:ok|FAILED)\. \d+ passed/, PASSED_OR_FAILED),
  when(/^Summary \[ *[\d.]+s\] +[\d/]+ tests? run:/, PASSED_OR_FAILED),
];

/** What pnpm, Turborepo and Compose put before each line of a package's output. */
const PREFIX = /^(?:[\w@./-]+ [\w:-]+: |[\w@./-]+:[\w:-]+: |[\w.-]+ +\| )/;
const GO_TEST = /^--- (PASS|FAIL|SKIP): \S+ \([\d.]+s\)$/;
const GO_EVENT = /^\{.*"Action":"(pass|fail|skip)".*"Test":"/;
const GO_PACKAGE = /^(?:ok|FAIL|\?) *\t\S+[\t ]+(?:[\d.]+s|\(cached\)|\[no test files\])/;

/**
 * The tests that a check's output says were executed: passed or failed, and not skipped. Null if it does not say.
 * Without `-v` or `-json`, Go names no tests, and each package that ran some counts as one.
 */
export function countTests(log: string): number | null {
  let total: number | undefined;
  let goTests: number | undefined;
  let goPackages: number | undefined;
  let isVerbose = false;
  let inNextest = false;
  for (const raw of log.split(/[\r\n]/)) {
    const line = printable(raw.slice(0, LONGEST_LINE)).trim();
    const outcome = (GO_TEST.exec(line) ?? GO_EVENT.exec(line))?.[1]?.toLowerCase();
    if (outcome) {
      goTests = (goTests ?? 0) + Number(outcome !== "skip");
      // Failures are named even without -v.
      isVerbose ||= outcome !== "fail" || line.startsWith("{");
    } else if (GO_PACKAGE.test(line)) {
      goPackages = (goPackages ?? 0) + Number(!line.includes("[no test"));
    } else if (/^Starting \d+ tests? across/.test(line)) {
      inNextest = true;
    } else if (!inNextest || line.startsWith("Summary [")) {
      // Until its summary, nextest repeats the output of single tests.
      inNextest = false;
      const count = readLine(line) ?? readLine(line.replace(PREFIX, "").trim());
      if (count !== undefined) total = (total ?? 0) + count;
    }
  }
  const go = isVerbose ? goTests : (goPackages ?? goTests);
  return total === undefined && go === undefined ? null : Math.max(0, (total ?? 0) + (go ?? 0));
}

function readLine(line: string): number | undefined {
  for (const read of READERS) {
    const count = read(line);
    if (count !== undefined) return count;
  }
  return undefined;
}
