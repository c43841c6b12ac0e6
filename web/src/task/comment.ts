import { clip, shortCommit } from "../../../src/core/text.ts";
import { withMarks } from "./marks.ts";

/** A line of a diff. */
export interface Place {
  path: string;
  line: number;
  side: "old" | "new";
  commit: string;
  /** The line is numbered as in that commit after a restack. */
  isRestacked: boolean;
  text: string;
}

export function describePlace({ path, line, side, commit, isRestacked }: Place): string {
  return `${path}, line ${line} (${side} side, commit ${shortCommit(commit)}${isRestacked ? " as restacked" : ""})`;
}

export const quoteOf = ({ text }: Place): string => clip(withMarks(text), 1000);

/** The message for a comment. Its fence is longer than any in the line, which so cannot pass for the user's words. */
export function commentOn(place: Place, comment: string): string {
  const quote = quoteOf(place);
  const fence = "`".repeat(Math.max(2, ...(quote.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `A comment on ${describePlace(place)}:\n\n${fence}\n${quote}\n${fence}\n\n${comment}`;
}
