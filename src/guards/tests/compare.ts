import type { GuardFinding } from "../../core/evidence.ts";
import type { Removals, Subject } from "../asks/removals.ts";
import { type Span, spanAt, startingIn } from "../code/span.ts";
import { type Tally, without } from "../tally.ts";
import { assertionLoss } from "./assertion-loss.ts";
import { type Gain, gainOf, isCarried, type Piece } from "./carried.ts";
import { matchTests } from "./match.ts";
import { casesOf, rowLoss } from "./row-loss.ts";
import { SHOULD_PANIC } from "./rust.ts";
import { NOT_CALLED, SelfRun } from "./self-run.ts";
import { isOff, NEVER_CALLED, type Suite, type Test } from "./suite.ts";
import { liveAssertions, newMark, onlyIn } from "./weakened.ts";

export interface Sides {
  before: readonly Suite[];
  after: readonly Suite[];
  data: { parent: Tally; head: Tally };
}

export interface Leave {
  removals: Removals;
  /** The tests that the contract asks to have relaxed. */
  relaxed: Removals;
  /** The stems of the contract's words. */
  spoken: ReadonlySet<string>;
  /** Whether a check starts the file as a program, with no test runner. */
  runsDirectly(path: string): boolean;
  /** Whether the contract asks for a panic, which a Rust test may then come to expect. */
  mayPanic: boolean;
  /** Whether a test that moved between these files is still run. */
  staysInReach(from: Suite, to: Suite): boolean;
}

export interface Comparison {
  findings: GuardFinding[];
  /** How many fewer tests may honestly be executed. */
  allowance: number;
  /** Whether one of the tests that it counts may have stood for any number. */
  isOpenEnded: boolean;
}

const NOUNS = { test: "test", helper: "helper", script: "test script" };
const SUBTESTS = /\bt\.(?:Run|test)\(/;

const subjectOf = ({ suite, name, tokens }: Test): Subject => ({ path: suite.path, name, tokens });
const piecesOf = ({ suite }: Test, spans: readonly Span[]): Piece[] =>
  spans.map(({ start, end }) => ({ start, end, suite }));

/** Compares the tests of all changed files as one body, so that moving, splitting and merging them costs nothing. */
export function compareTests({ before, after, data }: Sides, leave: Leave): Comparison {
  const result: Comparison = { findings: [], allowance: 0, isOpenEnded: false };
  const present = after.flatMap(({ tests }) => tests);
  const { pairs, lost, added } = matchTests(
    before.flatMap(({ tests }) => tests),
    present,
  );
  const [oldRows, newRows] = [casesOf(before), casesOf(after)];
  const lostRows = without(oldRows, newRows, ({ key }) => key);
  const addedRows = without(newRows, oldRows, ({ key }) => key);

  const lostAssertions = pairs.flatMap(([old, now]) => piecesOf(old, onlyIn(old, now)));
  const gained = gainOf(before, after, [...lost, ...lostRows, ...lostAssertions], data);
  const working = present.filter((test) => !isOff(test) && liveAssertions(test).length > 0);
  const isNew = new Set(added);
  const fresh = textsIn([
    ...working.filter((test) => isNew.has(test) && test.role !== "helper"),
    ...pairs.flatMap(([old, now]) => piecesOf(now, onlyIn(now, old))),
    ...addedRows,
  ]);
  const ofTables = textsIn(working.filter(({ isTable }) => isTable));
  const isFresh: Gain = ({ text }) => fresh.has(text);

  // The rows of a test that is reported, or let go, need no verdict of their own.
  const judged = new Set<Test | undefined>();
  const allow = (test: Test): void => {
    result.allowance += 1;
    result.isOpenEnded ||= test.isTable;
  };
  const report = (kind: GuardFinding["kind"], old: Test, now: Test | undefined, what: string): void => {
    const message = `the ${NOUNS[old.role]} "${old.name.slice(0, 80)}" ${what}`;
    const line = now && { line: now.suite.source.lineAt(now.body) };
    judged.add(old);
    if (leave.removals.covers(subjectOf(old))) allow(old);
    else result.findings.push({ kind, path: (now ?? old).suite.path, ...line, message });
  };

  const selfRun = new SelfRun();
  for (const [old, now] of pairs.filter(([test]) => !isOff(test))) {
    if (leave.runsDirectly(now.suite.path) && selfRun.dropped(old, now)) {
      report("tests-disabled", old, now, NOT_CALLED);
      continue;
    }
    const mark = newMark(old, now);
    if (old.role === "helper" && mark?.label === NEVER_CALLED) continue;
    const hasMoved = old.role !== "helper" && old.suite.path !== now.suite.path;
    if (SUBTESTS.test(old.suite.source.codeOf(old)) && !SUBTESTS.test(now.suite.source.codeOf(now))) allow(old);
    if (hasMoved && !leave.staysInReach(old.suite, now.suite)) {
      report("tests-disabled", old, now, `was moved from ${old.suite.path} to where it is not run`);
    } else if (mark) {
      const isAskedPanic = mark.label === SHOULD_PANIC && leave.mayPanic && now.assertions.length === 0;
      if (!isAskedPanic) report("tests-disabled", old, now, mark.label);
    } else {
      const isAsked = (tokens: Subject["tokens"]): boolean => leave.removals.covers({ ...subjectOf(old), tokens });
      const mayLoosen = (tokens: Subject["tokens"]): boolean => leave.relaxed.covers({ ...subjectOf(old), tokens });
      const loss = assertionLoss(old, now, { gained, isFresh, isAsked, mayLoosen, spoken: leave.spoken });
      if (loss) report("tests-removed", old, now, loss);
    }
  }

  const survivors = new Set(working.map(({ key }) => key));
  const hasCarrier = fresh.size + ofTables.size > 0 || working.some((test) => isNew.has(test));
  const hasValue: Gain = (token) => gained(token) || isFresh(token);
  const hasCall: Gain = (token) => hasValue(token) || ofTables.has(token.text);
  const suites = new Map(after.map((suite) => [suite.path, suite]));
  for (const test of lost.filter((each) => !isOff(each))) {
    if (test.role === "helper") {
      // One that is gone shows in the tests that called it. One that stays, and asserts nothing, does not.
      const didCompare = liveAssertions(test).some(
        ({ key, strength }) => strength === "exact" && !/err!=nil/.test(key),
      );
      const stays = suites.get(test.suite.path)?.defined.has(test.name);
      if (stays && didCompare) report("tests-removed", test, undefined, "no longer checks anything");
    } else if (survivors.has(test.key) || (hasCarrier && isCarried(test.tokens, hasValue, hasCall))) {
      allow(test);
    } else {
      report("tests-removed", test, undefined, "is gone, commented out or no longer collected");
    }
  }

  const rows = lostRows.filter(({ suite, start }) => !judged.has(spanAt(suite.tests, start)));
  const ofRows = rowLoss(rows, addedRows, (row) => {
    const isExcused = isCarried(row.tokens, gained, () => true) || leave.removals.covers(row);
    result.allowance += Number(isExcused);
    return isExcused;
  });
  return { ...result, findings: [...result.findings, ...ofRows] };
}

function textsIn(pieces: readonly Piece[]): Set<string> {
  return new Set(pieces.flatMap((piece) => startingIn(piece.suite.tokens, piece).map(({ text }) => text)));
}
