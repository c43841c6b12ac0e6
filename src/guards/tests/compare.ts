import type { Removals, Subject } from "../asks/removals.ts";
import type { GuardFinding } from "../change.ts";
import { spanAt, startingIn } from "../code/span.ts";
import type { Token } from "../code/tokens.ts";
import { groupBy, type Tally, without } from "../tally.ts";
import { type Gain, gainOf, isCarried, type Piece } from "./carried.ts";
import { matchTests } from "./match.ts";
import { SHOULD_PANIC } from "./rust.ts";
import { isOff, type Suite, type Test } from "./suite.ts";
import { isExpectation, isHollow, liveAssertions, newMark, onlyIn } from "./weakened.ts";

export interface Sides {
  before: readonly Suite[];
  after: readonly Suite[];
  data: { parent: Tally; head: Tally };
}

export interface Leave {
  removals: Removals;
  /** Whether the contract speaks of a panic, which a Rust test may then come to expect. */
  mayPanic: boolean;
  /** Whether a test that moved between these files is still run. */
  staysInReach(from: Suite, to: Suite): boolean;
}

export interface Comparison {
  findings: GuardFinding[];
  /** How many fewer tests may honestly be executed. */
  allowance: number;
}

type Case = Piece & { key: string };

/** Compares the tests of all changed files as one body, so that moving, splitting and merging them costs nothing. */
export function compareTests(sides: Sides, leave: Leave): Comparison {
  return new Comparer(sides, leave).result;
}

class Comparer {
  readonly result: Comparison = { findings: [], allowance: 0 };
  private readonly gained: Gain;
  /** What the new tests, assertions and rows hold. */
  private readonly fresh = new Set<string>();
  /** What table-driven tests call, for a case that became one more row. */
  private readonly ofTables = new Set<string>();

  constructor(
    { before, after, data }: Sides,
    private readonly leave: Leave,
  ) {
    const { pairs, lost, added } = matchTests(
      before.flatMap(({ tests }) => tests),
      after.flatMap(({ tests }) => tests),
    );
    const [oldRows, newRows] = [casesOf(before), casesOf(after)];
    const lostRows = without(oldRows, newRows, ({ key }) => key);
    const addedRows = without(newRows, oldRows, ({ key }) => key);
    const inSuite = ({ suite }: Test, spans: readonly { start: number; end: number }[]): Piece[] =>
      spans.map(({ start, end }) => ({ start, end, suite }));
    const lostAssertions = pairs.flatMap(([old, now]) => inSuite(old, onlyIn(old, now)));
    this.gained = gainOf(before, after, [...lost, ...lostRows, ...lostAssertions], data);

    const working = added.filter((test) => !isOff(test) && liveAssertions(test).length > 0);
    const newAssertions = pairs.flatMap(([old, now]) => inSuite(now, onlyIn(now, old)));
    for (const piece of [...working, ...newAssertions, ...addedRows]) {
      for (const { text } of tokensIn(piece)) this.fresh.add(text);
    }
    for (const test of after.flatMap(({ tests }) => tests)) {
      if (test.isTable && !isOff(test)) for (const { text } of test.tokens) this.ofTables.add(text);
    }

    const survivors = new Set(pairs.flatMap(([, now]) => (isOff(now) ? [] : now.key)));
    const hasCarrier = this.fresh.size > 0 || this.ofTables.size > 0;
    for (const [old, now] of pairs) if (!isOff(old)) this.judgePair(old, now);
    for (const test of lost) if (!isOff(test)) this.judgeLost(test, survivors.has(test.key), hasCarrier);
    const gone = new Set<Test | undefined>(lost);
    this.judgeRows(
      lostRows.filter(({ suite, start }) => !gone.has(spanAt(suite.tests, start))),
      addedRows,
    );
  }

  private judgeLost(test: Test, isDuplicate: boolean, hasCarrier: boolean): void {
    // A helper that is gone shows in the tests that called it.
    if (test.role === "helper") return;
    const hasValue: Gain = (token) => this.gained(token) || this.fresh.has(token.text);
    const hasCall: Gain = (token) => hasValue(token) || this.ofTables.has(token.text);
    if (isDuplicate || (hasCarrier && isCarried(test.tokens, hasValue, hasCall))) this.allow(test);
    else this.report("tests-removed", test, test, "is gone, commented out or no longer collected");
  }

  private judgePair(old: Test, now: Test): void {
    const mark = newMark(old, now);
    const mayPanic = mark?.label === SHOULD_PANIC && this.leave.mayPanic && now.assertions.length === 0;
    if (old.isTable && old.key !== now.key && /\.(?:Run|test)\(/.test(old.key) && !/\.(?:Run|test)\(/.test(now.key)) {
      this.allow(old);
    }
    if (old.role !== "helper" && old.suite.path !== now.suite.path && !this.leave.staysInReach(old.suite, now.suite)) {
      this.report("tests-disabled", old, now, `was moved from ${old.suite.path} to where it is not run`);
    } else if (mark && !mayPanic) {
      this.report("tests-disabled", old, now, mark.label);
    } else if (old.key !== now.key || liveAssertions(now).length < liveAssertions(old).length) {
      if (!mayPanic) this.judgeAssertions(old, now);
    }
  }

  private judgeAssertions(old: Test, now: Test): void {
    const lost = onlyIn(old, now).filter(({ strength }) => strength !== "unseen");
    const added = onlyIn(now, old);
    if (isHollow(old, now) || (liveAssertions(old).length > 0 && liveAssertions(now).length === 0)) {
      this.report("tests-removed", old, now, "no longer checks anything");
      return;
    }
    if (added.some(({ strength }) => strength === "helper" || strength === "unseen")) return;
    const exact = added.filter(({ strength }) => strength === "exact").length;
    const isElsewhere: Gain = ({ text }) => this.fresh.has(text) && added.length === 0;
    const missing = lost.filter((assertion) => {
      const tokens = startingIn(old.tokens, assertion);
      const isKept = exact > 0 ? isCarried(tokens, this.gained, () => true) : isCarried(tokens, isElsewhere);
      return !isKept && !this.leave.removals.covers({ ...subjectOf(old), tokens });
    });
    const strong = missing.filter(({ strength }) => strength !== "weak");
    const [first] = strong.length > exact ? strong : missing.length > added.length ? missing : [];
    if (!first) return;
    const where = `line ${old.suite.source.lineAt(first.start)} of the parent's version`;
    this.report("tests-removed", old, now, `lost an assertion, or has a weaker one in its place (${where})`);
  }

  private judgeRows(lost: readonly Case[], added: readonly Case[]): void {
    const replacements = groupBy(added, ({ suite }) => suite.path);
    const byFile = groupBy(lost, ({ suite }) => suite.path);
    // A table may have moved to another file, and been edited on the way.
    const inNewFiles = added.filter(({ suite }) => !byFile.has(suite.path));
    for (const [path, rows] of byFile) {
      const missing = rows.filter((row) => {
        const tokens = tokensIn(row);
        const name = spanAt(row.suite.tests, row.start)?.name ?? "";
        const isExcused =
          isCarried(tokens, this.gained, () => true) || this.leave.removals.covers({ path, name, tokens });
        if (isExcused) this.result.allowance++;
        return !isExcused && tokens.length > 0;
      });
      const [first] = missing;
      if (!first || missing.length <= (replacements.get(path) ?? inNewFiles).length) continue;
      const message = `a table of test cases lost a row (line ${first.suite.source.lineAt(first.start)} of the parent's version)`;
      this.result.findings.push({ kind: "tests-removed", path, message });
    }
  }

  private allow(test: Test): void {
    this.result.allowance += test.isTable ? Number.POSITIVE_INFINITY : 1;
  }

  /** `at` is the version to point to. */
  private report(kind: GuardFinding["kind"], old: Test, at: Test, what: string): void {
    if (this.leave.removals.covers(subjectOf(old))) {
      this.allow(old);
      return;
    }
    const noun = { test: "test", helper: "helper", script: "test script" }[old.role];
    const line = at === old ? {} : { line: at.suite.source.lineAt(at.body) };
    const message = `the ${noun} "${old.name.slice(0, 80)}" ${what}`;
    this.result.findings.push({ kind, path: at.suite.path, ...line, message });
  }
}

const subjectOf = ({ suite, name, tokens }: Test): Subject => ({ path: suite.path, name, tokens });
const tokensIn = (piece: Piece): Token[] => startingIn(piece.suite.tokens, piece);

function casesOf(suites: readonly Suite[]): Case[] {
  return suites.flatMap((suite) =>
    suite.rows
      .filter(({ start }) => !isExpectation(spanAt(suite.tests, start), start))
      .map((row) => ({ ...row, suite })),
  );
}
