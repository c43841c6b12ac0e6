import type { FileVersions } from "../change.ts";
import { stemsOf } from "../code/tokens.ts";
import { isProse, isTestPath, languageOf, nameOf } from "../paths.ts";
import { Tally } from "../tally.ts";
import type { Suite } from "../tests/suite.ts";

const DEFINED =
  /\b(?:(?:function|def|func|fn|class|struct|enum|type|const) +(?:\([^()\n]{0,80}\) *)?|exports\.(?=\w{1,80} ?=))(\w{1,80})/g;

/** What the product's own code lost. It shows whether a feature that the contract names is really gone. */
export class ProductChange {
  private readonly before = new Tally();
  private readonly after = new Tally();
  private readonly defined = new Set<string>();
  private readonly stillDefined = new Set<string>();
  /** The names that each deleted file defined, by its own name with no extension. */
  private readonly deleted = new Map<string, string[]>();

  /** Only the stems of the contract's own words are counted. */
  constructor(private readonly stems: ReadonlySet<string>) {}

  see({ path, parent, head }: FileVersions, suites: { parent?: Suite; head?: Suite }): void {
    if (isTestPath(path) || isProse(path)) return;
    const sides = [
      [parent, suites.parent, this.before, this.defined],
      [head, suites.head, this.after, this.stillDefined],
    ] as const;
    for (const [whole, suite, words, names] of sides) {
      if (whole === null) continue;
      const text = withoutTests(whole, suite);
      for (const stem of stemsOf(`${path} ${text}`)) if (this.stems.has(stem)) words.add(stem);
      if (!languageOf(path)) continue;
      const own = [...text.matchAll(DEFINED)].map(([, name = ""]) => name);
      for (const name of own) names.add(name);
      if (head === null) this.deleted.set(nameOf(path).replace(/\.\w+$/, ""), own);
    }
  }

  isRarer(stem: string): boolean {
    return this.after.of(stem) < this.before.of(stem);
  }

  isGone(stem: string): boolean {
    return this.isRarer(stem) && this.after.of(stem) === 0;
  }

  dropped(name: string): boolean {
    return this.defined.has(name) && !this.stillDefined.has(name);
  }

  /** The dropped names that these words spell, and those of the deleted files that they spell. */
  droppedAs(words: ReadonlySet<string>): string[] {
    const isSpelt = (name: string): boolean => name.length > 1 && stemsOf(name).every((stem) => words.has(stem));
    const ofFiles = [...this.deleted].flatMap(([file, names]) => (isSpelt(file) ? names : []));
    return [...[...this.defined].filter(isSpelt), ...ofFiles].filter((name) => this.dropped(name));
  }
}

function withoutTests(text: string, suite: Suite | undefined): string {
  const regions = suite?.regions ?? [];
  const starts = [...regions.map(({ start }) => start), text.length];
  return starts.map((end, index) => text.slice(regions[index - 1]?.end ?? 0, end)).join(" ");
}
