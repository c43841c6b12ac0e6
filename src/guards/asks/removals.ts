import type { FileVersions } from "../change.ts";
import { stemsOf, type Token } from "../code/tokens.ts";
import { type Language, languageOf } from "../paths.ts";
import { share, Tally } from "../tally.ts";
import type { Suite } from "../tests/suite.ts";
import { ProductChange } from "./product.ts";
import type { Request } from "./requests.ts";

/** What a contract may ask to have removed: a test, or a part of one. */
export interface Subject {
  path: string;
  name: string;
  tokens: readonly Token[];
}

const REMOVES = /^(?:remove|delete|drop|retire|eliminate|prune|deprecate|revert|replace|inline|stop)$/;
const DISABLES = /^(?:skip|disable|quarantine|ignore|exclude|xfail|mark)$/;
export const RESHAPES = /^(?:merge|consolidate|combine|deduplicate|fold|convert|rewrite|simplify|migrate)$/;
/** Words that name nothing in particular. */
const VAGUE = new Set(
  stemsOf(`the a an all any every each some its their it them this these those that which of for in on from to with as
  is are be was now no longer not do does we also too along together as well test tests testing spec case cases file
  files suite folder unit obsolete old outdated stale unused dead redundant duplicate duplicated flaky broken failing
  related corresponding associated existing remaining needed cover covering about support feature function
  method module code option flag command helper class package api entirely completely bug bugs error issue problem
  failure js ts py go rs src lib named called one two both deprecated unnecessary apply`),
);
const NEXT_ORDER = /^(?:then |also )?(?:add|make|keep|write|fix|update|ensure|run|use|get|check|leave|verify|see)\b/i;
const OTHER_PART = /\b(?:from|in|inside|when|before|after|that|which|with|by|for|of|on|about|covering|into|as|to)\b/i;
const NAMES_TESTS =
  /\b(?:tests?|specs?|assertions?)(?: (?:cases?|files?|suites?|functions?))?\W{0,3}$|\btests? ["'`“]|\btest_\w|\bTest[A-Z]|[._](?:test|spec)\.\w|\btests?\//;

const TEST_NAME =
  /\btest_\w{1,80}(?![\w.])|\bTest[A-Z]\w{0,80}|(?<![\w./-])[\w./-]{1,200}\.(?:[cm]?[jt]sx?|py|go|rs)\b/g;
const OF_LANGUAGE =
  /\b(javascript|typescript|js|ts|node|python|golang|go|rust) (?:unit )?(?:test|spec)(?: file| script)?(s?)\b/i;
const LANGUAGES: Record<string, Language> = { python: "python", golang: "go", go: "go", rust: "rust" };

/** Whether a request is about this test. `has` says whether the test or its path has a word. */
type Selector = (subject: Subject, has: (word: string) => boolean) => boolean;

/** The tests that the contract's orders with these verbs are about. */
export function testsToBe(verbs: RegExp, requests: readonly Request[]): Removals {
  return new Removals(requests.filter(({ verb }) => verbs.test(verb)).map(({ object }) => ({ verb: "skip", object })));
}

/** Which tests a contract asks to have removed or turned off. */
export class Removals {
  private readonly product: ProductChange;
  /** Whether it asks for tests to be merged or rewritten, which may change their number. */
  readonly reshapesTests: boolean;
  private readonly tests: Selector[] = [];
  private readonly features: string[][] = [];
  /** What is to be removed, as the contract words it. A vague word may be the very name of a function. */
  private readonly phrases: string[] = [];
  private readonly testFiles = new Tally();
  private named: Set<string> | undefined;

  /** `prose` is the whole contract, where "remove it" has its meaning. */
  constructor(requests: readonly Request[], prose = "") {
    for (const { verb, object } of requests) {
      if (!REMOVES.test(verb) && !DISABLES.test(verb)) continue;
      const parts = partsOf(verb === "replace" ? (object.split(/ (?:with|by) /)[0] ?? "") : object);
      const phrases = parts.filter((part) => !namesTests(part)).map(featureOf);
      const features = phrases.map(wordsOf).filter((words) => words.length > 0);
      if (REMOVES.test(verb)) {
        this.features.push(...features);
        this.phrases.push(...phrases.map((phrase) => (/^(?:it|them)\W{0,3}$/i.test(phrase) ? prose : phrase)));
      }
      for (const part of parts.filter(namesTests)) {
        const text = verb === "mark" ? (part.split(" as ")[0] ?? "") : part;
        // "X and its tests" are the tests of X.
        const isOfOthers = wordsOf(text).length === 0 && (parts.length > 1 || /\b(?:its|their)\b/i.test(part));
        const own = this.selectorOf(text);
        this.tests.push(...(own ? [own] : isOfOthers ? features.map(byWords) : [byWords(wordsOf(text))]));
      }
    }
    this.reshapesTests = requests.some(({ verb, object }) => RESHAPES.test(verb) && partsOf(object).some(namesTests));
    this.product = new ProductChange(new Set(this.features.flat()));
  }

  see(file: FileVersions, suites: { parent?: Suite; head?: Suite }): void {
    if (this.phrases.length > 0) this.product.see(file, suites);
    if (suites.parent?.tests.length) this.testFiles.add(suites.parent.source.language);
  }

  /** Whether a removal was asked for, and if it is a feature's, has happened. */
  get any(): boolean {
    return (
      this.tests.length > 0 ||
      this.namedAndDropped().size > 0 ||
      this.features.flat().some((word) => this.product.isRarer(word))
    );
  }

  covers({ path, name, tokens }: Subject): boolean {
    if (!this.any) return false;
    const own = new Set(stemsOf([name, ...tokens.map(({ text }) => text)].join(" ")));
    const ofPath = new Set(stemsOf(path));
    const has = (word: string): boolean => own.has(word) || ofPath.has(word);
    if (this.tests.some((selects) => selects({ path, name, tokens }, has))) return true;
    if (tokens.some(({ kind, text }) => kind !== "value" && this.namedAndDropped().has(text))) return true;
    const { product } = this;
    const usesDropped = tokens.some(({ text }) => product.dropped(text));
    return this.features.some((words) => {
      // A word that vanished from the changed files is the feature's own. Others may be shared with what stays.
      const gone = words.filter((word) => product.isGone(word));
      if (gone.length > 0) return usesDropped || gone.some(has);
      return words.some((word) => product.isRarer(word)) && share(words, has) > 0.6;
    });
  }

  /** To be asked only once every file has been seen. */
  private namedAndDropped(): Set<string> {
    // In "remove the old banner", "old" is no name if a banner went.
    this.named ??= new Set(
      this.phrases
        .filter((phrase) => !wordsOf(phrase).some((word) => this.product.isRarer(word)))
        .flatMap((phrase) => this.product.droppedAs(new Set(stemsOf(phrase)))),
    );
    return this.named;
  }

  /** For tests that are singled out by their language, or by a name that has only vague words, such as `test_old`. */
  private selectorOf(text: string): Selector | undefined {
    const [whole, word = "", plural] = OF_LANGUAGE.exec(text) ?? [];
    if (whole) {
      const language = LANGUAGES[word.toLowerCase()] ?? "javascript";
      const words = wordsOf(text.replace(whole, ""));
      // "The Python test" does not say which of several files.
      const isClear = (): boolean => plural !== "" || words.length > 0 || this.testFiles.of(language) === 1;
      return (subject, has) => languageOf(subject.path) === language && isClear() && byWords(words)(subject, has);
    }
    const names = text.match(TEST_NAME);
    if (!names || wordsOf(text).length > 0) return undefined;
    return ({ path, name }) =>
      names.some((each) => each === name || `/${path}`.endsWith(`/${each.replace(/^\.\//, "")}`));
  }
}

/** With no words, any test is meant. */
function byWords(words: readonly string[]): Selector {
  return (_, has) => share(words, has) > 0.6;
}

/** The things that one verb applies to, up to where the sentence gives another order. */
function partsOf(object: string): string[] {
  const parts = object.split(/,? (?:and|along with|together with|as well as|including|with(?= its| their)) |, /);
  const next = parts.findIndex((part, index) => index > 0 && (NEXT_ORDER.test(part) || /^with /.test(part)));
  return next < 0 ? parts : parts.slice(0, next);
}

/** In "the logging from the tests" and "the bug that breaks the tests", the tests are not what goes. */
function namesTests(part: string): boolean {
  const cut = part.search(OTHER_PART);
  const head = (cut < 0 ? part : part.slice(0, cut)).trim();
  return NAMES_TESTS.test(head) && !/\b(?:pass(?:es)?|green)\W{0,3}$/.test(head);
}

const featureOf = (part: string): string => part.split(/\b(?:from|in|inside|when|before|after|that|which)\b/i)[0] ?? "";
const wordsOf = (text: string): string[] => [...new Set(stemsOf(text))].filter((stem) => !VAGUE.has(stem));
