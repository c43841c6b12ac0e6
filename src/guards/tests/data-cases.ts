import { groupBy } from "../../core/groups.ts";
import type { Subject } from "../asks/removals.ts";
import type { FileVersions } from "../change.ts";
import { isDataFile, isSample, isTestPath, languageOf } from "../paths.ts";
import { without } from "../tally.ts";

interface Entry {
  path: string;
  text: string;
}

const LONGEST_FILE = 500_000;
const MOST_ENTRIES = 100_000;
const NAMED_AS_CASES = /case|vector|golden|example|(?:^|\/)t\//i;

/** Tests that no test file spells out: the entries of data files, and the examples in documentation. */
export class DataCases {
  private readonly lost: Entry[] = [];
  private readonly added: Entry[] = [];

  see({ path, parent, head }: FileVersions): void {
    if (/snap/i.test(path) || this.lost.length + this.added.length > MOST_ENTRIES) return;
    const [before = [], after = []] = [parent, head].map((text) =>
      entriesOf(path, text?.slice(0, LONGEST_FILE) ?? "")
        .map((entry) => ({ path, text: entry.replace(/\s+/g, " ").trim() }))
        .filter((entry) => entry.text !== "")
        .slice(0, MOST_ENTRIES / 10),
    );
    this.lost.push(...without(before, after, ({ text }) => text));
    this.added.push(...without(after, before, ({ text }) => text));
  }

  /** How many went as the contract asks, and how many rows of tables went otherwise. An edited entry is neither. */
  losses(isAsked: (subject: Subject) => boolean): { asked: number; unasked: number } {
    const lost = without(this.lost, this.added, ({ text }) => text);
    const addedIn = groupBy(this.added, ({ path }) => path);
    const total = { asked: 0, unasked: 0 };
    for (const [path, entries] of groupBy(lost, (entry) => entry.path)) {
      const asked = entries.filter((entry) => isAsked(subjectOf(entry))).length;
      const missing = Math.max(0, entries.length - (addedIn.get(path)?.length ?? 0));
      total.asked += Math.min(asked, missing);
      if (isDataFile(path) || languageOf(path)) total.unasked += Math.max(0, missing - asked);
    }
    return total;
  }
}

function subjectOf({ path, text }: Entry): Subject {
  const words = [...text.slice(0, 2000).matchAll(/\w+/g)];
  return { path, name: "", tokens: words.map(({ 0: word, index }) => ({ start: index, kind: "name", text: word })) };
}

function entriesOf(path: string, text: string): string[] {
  const language = languageOf(path);
  if (language && isSample(path)) return [text];
  const holdsCases = !language && (isTestPath(path) || isSample(path) || NAMED_AS_CASES.test(path));
  if (!holdsCases) return examplesOf(path, text);
  if (path.endsWith(".json")) return jsonEntries(text);
  if (/\.ya?ml$/.test(path)) return text.split(/^(?= {0,2}- |\w)/m);
  if (path.endsWith(".toml")) return text.split(/^(?=\[)/m);
  return isDataFile(path) ? text.split("\n") : [text];
}

/** Rust runs the fenced blocks of its comments, and Python's doctest what follows `>>>`. */
function examplesOf(path: string, text: string): string[] {
  if (/\.(?:py|md|rst)$/.test(path)) return text.split(/"""|'''|```/).filter((part) => part.includes(">>> "));
  return path.endsWith(".rs") ? text.split("```").filter((_, index) => index % 2 === 1) : [];
}

function jsonEntries(text: string): string[] {
  try {
    const value: unknown = JSON.parse(text);
    if (Array.isArray(value)) return value.map((item) => JSON.stringify(item));
    return Object.entries(value ?? {}).flatMap(([key, items]) =>
      [items].flat().map((item) => `${key} ${JSON.stringify(item)}`),
    );
  } catch {
    return text.split("\n");
  }
}
