import { distance } from "fastest-levenshtein";
import { quote } from "./faults.ts";

/** Comparing costs the product of two lengths, and a slip shows in the first words. */
const COMPARED = 100;

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.slice(0, COMPARED).toLowerCase();
  let best: string | undefined;
  // Two swapped letters are two edits, so even a short word is allowed two.
  let bound = typed.length < 4 ? 2 : Math.max(3, Math.floor(typed.length / 3) + 1);
  for (const candidate of candidates) {
    if (Math.abs(Math.min(candidate.length, COMPARED) - typed.length) >= bound) continue;
    const edits = distance(typed, candidate.slice(0, COMPARED).toLowerCase());
    if (edits >= bound) continue;
    best = candidate;
    bound = edits;
    if (edits === 0) break;
  }
  return best;
}

export function didYouMean(meant: string | undefined, otherwise: string): string {
  return meant === undefined ? otherwise : `Did you mean ${quote(meant)}?`;
}

/** Names the nearest of a few choices, or else all of them. */
export function suggestChoice(word: string, choices: readonly string[]): string {
  const shown = choices.length > 30 ? [...choices.slice(0, 30), "…"] : choices;
  return didYouMean(nearest(word, choices), `Use one of: ${shown.join(", ")}.`);
}
