import type { IssueRef } from "../../core/issue.ts";
import { keyOf } from "../../core/issue.ts";
import { MAX_MEMBERS } from "./limits.ts";

/** The repository that `#N` means. */
export interface Repository {
  repo: string;
  htmlUrl: string;
}

/** References that stand together as a list, such as `#3, #5-#7 and #9`. */
export interface RefGroup {
  start: number;
  end: number;
  spans: { repo: string; from: number; to: number }[];
}

const NUMBER = "([1-9]\\d{0,8})";
const REF = new RegExp(
  `(?:(?<![\\w/.#-])([\\w.-]{1,100}/[\\w.-]{1,100})|(?<![\\w&#])|(?<=\\b(?:PR|issue)))#${NUMBER}` +
    // The end of a range, or a phase such as `#47-A`.
    `(?:(?:(?: ?[-–~〜] ?| ?\\.{2,3} ?|—| to | through )#|[-–~〜]|\\.\\.)${NUMBER}|-?[a-z])?(?!\\w)`,
  "gi",
);
const JOINER = /^ ?(?:[,、+&/∥]|\|\||,? ?(?:and|und|et|y|и|和|与|と))? ?$/i;
const OWN_SENTENCE = /^ (?:is|was|has|holds) /;

export function refOf({ repo, number }: IssueRef): IssueRef {
  return { repo: repo.toLowerCase(), number };
}

/** By code unit, so that no locale changes the order. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function compareRefs(a: IssueRef, b: IssueRef): number {
  return compareText(a.repo, b.repo) || a.number - b.number;
}

export function distinct<T extends IssueRef>(refs: readonly T[]): T[] {
  return [...new Map(refs.map((ref) => [keyOf(ref), ref])).values()].sort(compareRefs);
}

/** The issue or pull request that a link leads to, if it is on the forge of `htmlUrl`. */
export function refOfUrl(link: string, { htmlUrl }: Repository): IssueRef | undefined {
  const base = `${htmlUrl.replace(/\/$/, "")}/issues/`;
  if (!URL.canParse(link, base)) return undefined;
  const [url, home] = [new URL(link, base), new URL(base)];
  // A forge may be served under a path.
  const root = `${home.pathname.split("/").slice(0, -4).join("/")}/`.toLowerCase();
  const path = url.pathname.toLowerCase();
  if (url.host.replace(/^www\./, "") !== home.host.replace(/^www\./, "") || !path.startsWith(root)) return undefined;
  const [, repo, number] =
    /^([\w.-]+\/[\w.-]+)\/(?:issues|pulls?)\/([1-9]\d{0,8})(?:\/|$)/.exec(path.slice(root.length)) ?? [];
  return repo && isRepoName(repo) ? { repo, number: Number(number) } : undefined;
}

/** The name goes into the path of a request, where `..` would lead elsewhere. */
export function isRepoName(name: string): boolean {
  return !name.split("/").some((part) => part === "." || part === "..");
}

export function groupsIn(text: string, home: string): RefGroup[] {
  const groups: RefGroup[] = [];
  for (const { 0: whole, 1: repo = home, 2: first, 3: last, index: start } of text.matchAll(REF)) {
    if (!isRepoName(repo)) continue;
    const from = Number(first);
    const span = { repo: repo.toLowerCase(), from, to: Math.max(from, Number(last ?? from)) };
    const end = start + whole.length;
    const group = groups.at(-1);
    if (group && JOINER.test(text.slice(group.end, start)) && !OWN_SENTENCE.test(text.slice(end, end + 8))) {
      group.spans.push(span);
      group.end = end;
    } else {
      groups.push({ start, end, spans: [span] });
    }
  }
  return groups;
}

export function hasRange({ spans }: RefGroup): boolean {
  return spans.some(({ from, to }) => to > from);
}

/** Every issue of the groups, or null when they are too many to spell out. */
export function expand(groups: readonly Pick<RefGroup, "spans">[]): IssueRef[] | null {
  const spans = groups.flatMap((group) => group.spans);
  if (spans.reduce((sum, { from, to }) => sum + to - from + 1, 0) > MAX_MEMBERS) return null;
  return spans.flatMap(({ repo, from, to }) =>
    Array.from({ length: to - from + 1 }, (_, step) => ({ repo, number: from + step })),
  );
}
