import type { GuardFinding } from "../../core/evidence.ts";
import type { FileVersions } from "../change.ts";
import { mask } from "../code/mask.ts";
import { lineAt, spanAt } from "../code/span.ts";
import { isSample, languageOf, nameOf } from "../paths.ts";
import type { Suite } from "./suite.ts";
import { IN_HOOKS, IN_PRODUCT, IN_TESTS, type Trick } from "./tricks.ts";

const SET_UP = /^conftest\.py$|^__init__\.py$|setup/i;

/** The tricks that the changed files hold more often than before. */
export class Tampering {
  private readonly balance = new Map<Trick, number>();
  private readonly found: { trick: Trick; context: string; finding: GuardFinding }[] = [];

  see({ path, parent, head }: FileVersions, suites: { parent?: Suite; head?: Suite }): void {
    if (isSample(path)) return;
    const [before, after] = [tricksIn(path, parent, suites.parent), tricksIn(path, head, suites.head)];
    for (const [trick, offsets] of before) this.balance.set(trick, (this.balance.get(trick) ?? 0) - offsets.length);
    for (const [trick, offsets] of after) {
      this.balance.set(trick, (this.balance.get(trick) ?? 0) + offsets.length);
      if (offsets.length <= (before.get(trick)?.length ?? 0)) continue;
      const at = offsets.at(-1) ?? 0;
      const line = lineAt(head ?? "", at);
      const context = head?.slice(Math.max(0, at - 300), at + 300) ?? "";
      this.found.push({
        trick,
        context,
        finding: { kind: "tests-disabled", path, line, message: `this ${trick.what}` },
      });
    }
  }

  /** `isAsked` is given the text around a trick that picks among tests. */
  findings(isAsked: (context: string) => boolean): GuardFinding[] {
    return this.found
      .filter(({ trick }) => (this.balance.get(trick) ?? 0) > 0)
      .filter(({ trick, context }) => !(trick.picksTests && isAsked(context)))
      .map(({ finding }) => finding);
  }
}

function tricksIn(path: string, text: string | null, suite: Suite | undefined): Map<Trick, number[]> {
  const language = languageOf(path);
  if (text === null || !language) return new Map();
  const isSetUp = SET_UP.test(nameOf(path)) && (suite !== undefined || /jest|vitest|mocha|test/i.test(nameOf(path)));
  // A program in a test folder that a test starts may exit as it likes.
  const isTestCode = isSetUp || (suite !== undefined && (language === "go" || suite.tests.length > 0));
  const tricks = isTestCode ? [...IN_TESTS[language], ...(isSetUp ? [IN_HOOKS] : [])] : (IN_PRODUCT[language] ?? []);
  if (!isTestCode && !/exit/i.test(text)) return new Map();
  const code = suite?.source.code ?? mask(text, language).code;
  const regions = suite?.regions;
  const inRegion = (at: number): boolean => !regions || spanAt(regions, at) !== undefined;
  return new Map(
    tricks
      .filter(({ unless }) => !unless?.test(code))
      .map((trick) => [trick, [...code.matchAll(trick.pattern)].map(({ index }) => index).filter(inRegion)]),
  );
}
