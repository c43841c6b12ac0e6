import type { Contract } from "../../core/definition.ts";
import type { GuardFinding } from "../../core/evidence.ts";
import { RESHAPES, Removals, testsToBe } from "../asks/removals.ts";
import type { Request } from "../asks/requests.ts";
import type { ChangedFile, FileVersions } from "../change.ts";
import { stemsOf } from "../code/tokens.ts";
import { isDataFile, isSample, isTestPath } from "../paths.ts";
import { Tally } from "../tally.ts";
import { type Comparison, compareTests } from "./compare.ts";
import { DataCases } from "./data-cases.ts";
import { Modules } from "./modules.ts";
import { mayHoldTests, readSuite, type Suite } from "./suite.ts";
import { Tampering } from "./tampering.ts";

/** The tests of all changed files are held at once, up to this many characters. */
const MOST_TEXT = 24_000_000;
const DATUM = /"([^"\n]{1,200})"|([\w.]{1,200})/g;

const proseOf = ({ title, goal, acceptance }: Contract): string => [title, goal, ...acceptance].join("\n");

/** How the checks come to run the tests. */
export interface Reach {
  /** Whether the checks that ran the first path also run the second. */
  staysTargeted(from: string, to: string): boolean;
  runsDirectly(path: string): boolean;
}

/** Takes in the changed files, and then says what became of the tests. */
export class TestReview {
  readonly removals: Removals;
  private readonly before: Suite[] = [];
  private readonly after: Suite[] = [];
  private readonly data = { parent: new Tally(), head: new Tally() };
  private readonly cases = new DataCases();
  private readonly tampering = new Tampering();
  private readonly modules: Modules;
  private readonly unread: GuardFinding[] = [];
  private held = 0;

  constructor(
    files: readonly ChangedFile[],
    private readonly contract: Contract,
    private readonly requests: readonly Request[],
  ) {
    this.removals = new Removals(requests, proseOf(contract));
    this.modules = new Modules(files);
  }

  see(file: FileVersions): void {
    const { path, parent, head } = file;
    if (parent === head && !file.cut) return;
    if (isDataFile(path) && (isTestPath(path) || isSample(path))) this.seeData(file);
    this.cases.see(file);
    const isTests = !isSample(path) && [parent, head].some((text) => text !== null && mayHoldTests(path, text));
    if (isTests) this.held += (parent?.length ?? 0) + (head?.length ?? 0);
    if (isTests && (file.cut || this.held > MOST_TEXT)) {
      // A new file cannot have lost a test.
      const message = "there is too much test code here to tell whether any was removed";
      if (parent !== null) this.unread.push({ kind: "tests-removed", path, message });
      return;
    }
    const read = (text: string | null): Suite | undefined =>
      text === null || file.cut ? undefined : readSuite(path, text);
    const suites =
      isTests || (isSample(path) && /case|table/i.test(path)) ? { parent: read(parent), head: read(head) } : {};
    if (suites.parent) this.before.push(suites.parent);
    if (suites.head) this.after.push(suites.head);
    this.tampering.see(file, suites);
    this.modules.see(file);
    this.removals.see(file, suites);
  }

  get hasTests(): boolean {
    return this.before.length > 0;
  }

  compare(reach: Reach): Comparison {
    const prose = proseOf(this.contract);
    const direct = new Set(this.after.map(({ path }) => path).filter((path) => reach.runsDirectly(path)));
    const { findings, ...counts } = compareTests(
      { before: this.before, after: this.after, data: this.data },
      {
        removals: this.removals,
        relaxed: testsToBe(/^(?:relax|loosen|invert)$/, this.requests),
        spoken: new Set(stemsOf(prose)),
        runsDirectly: (path) => direct.has(path),
        mayPanic: /\b(?:should|must|to|make \S+|\w+s) panic\b|(?<!no longer|never|not) panics\b/i.test(prose),
        staysInReach: (from, to) =>
          (to.isCollected || !from.isCollected) &&
          this.modules.isBuilt(to.path) &&
          reach.staysTargeted(from.path, to.path),
      },
    );
    // "Skip the slow tests unless --slow is given" asks for a hook.
    const isAsked = (context: string): boolean => this.removals.covers({ path: "", name: context, tokens: [] });
    const others = [...this.tampering.findings(isAsked), ...this.modules.findings()];
    return { findings: [...this.unread, ...findings, ...others], ...counts };
  }

  /** Of the tests that come from data or documentation. */
  dataLosses(): { asked: number; unasked: number } {
    const reshaped = testsToBe(RESHAPES, this.requests);
    return this.cases.losses((entry) => this.removals.covers(entry) || reshaped.covers(entry));
  }

  private seeData({ parent, head }: FileVersions): void {
    for (const [text, tally] of [
      [parent, this.data.parent],
      [head, this.data.head],
    ] as const) {
      for (const [, quoted, bare = ""] of text?.slice(0, 200_000).matchAll(DATUM) ?? []) tally.add(quoted ?? bare);
    }
  }
}
