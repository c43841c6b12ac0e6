import type { IssueRef } from "../../../core/issue.ts";
import { nameOf } from "../../../core/issue.ts";
import { ALIAS } from "../body/inline.ts";
import type { Line } from "../body/lines.ts";
import { PHASE } from "../body/roles.ts";
import { phaseOf, rowOf } from "../body/rows.ts";
import { MAX_BODY_LENGTH } from "../limits.ts";
import { distinct } from "../refs.ts";

/** Puts references in the place of a tracker's own names: aliases such as `A1`, and phases. */
export type Resolve = (text: string) => string;

const NAME = new RegExp(`(?<![\\w#/-])(?:${ALIAS}(?![\\w/#])|${PHASE.source})`, "gi");
/** An alias of one letter is also a word, so it counts only where a list, a chain or a clause has it. */
const LETTER = /(?<![\w#/'’.-])[A-Z](?= ?(?:$|[,;.)&+}→]|-+>)| (?:and|depends|blocks|needs|requires) )/g;
const PHASES = /\b(phase|wave|stage|milestone)s? (\d(?:(?:, | and | ?[&+–-] ?)\d){1,9})(?!\w)/gi;

export function namesIn(rows: ReadonlyMap<Line, IssueRef[]>, repo: string): Resolve {
  const aliases = new Map<string, IssueRef[]>();
  const phases = new Map<string, IssueRef[]>();
  const add = (names: Map<string, IssueRef[]>, name: string | undefined, refs: IssueRef[]): void => {
    if (name) names.set(name, [...(names.get(name) ?? []), ...refs]);
  };
  for (const [line, refs] of rows) {
    add(aliases, rowOf(line, repo)?.alias?.toLowerCase(), refs);
    for (const label of [line, ...line.under]) add(phases, phaseOf(label), refs);
  }
  // What several rows share, such as `P1`, is a priority and no alias.
  const unique = [...aliases].filter(([, refs]) => distinct(refs).length === 1);
  const spelled = new Map(
    [...unique, ...phases].map(([name, refs]) => [
      name,
      distinct(refs)
        .map((ref) => nameOf(ref, repo))
        .join(", "),
    ]),
  );
  let added = 0;
  const spell = (name: string): string => {
    const refs = spelled.get(name.toLowerCase()) ?? name;
    added += refs.length - name.length;
    // Past this, a name stays as it is, and is asked about if it stands for a prerequisite.
    return added > 4 * MAX_BODY_LENGTH ? name : refs;
  };
  return (text) => text.replace(PHASES, eachPhase).replace(NAME, spell).replace(LETTER, spell);
}

/** "Waves 1-3" as "Wave 1, Wave 2, Wave 3". */
function eachPhase(_: string, word: string, list: string): string {
  const digits = list.replace(/(\d) ?[–-] ?(\d)/g, (_range, from, to) =>
    "0123456789".slice(Number(from), Number(to) + 1),
  );
  return (digits.match(/\d/g) ?? []).map((digit) => `${word} ${digit}`).join(", ");
}
