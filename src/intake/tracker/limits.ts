import { TowlineError } from "../../core/errors.ts";

export const MAX_MEMBERS = 500;
/** Prerequisites outside the set, each of which costs a read. */
export const MAX_OUTSIDE = 500;
export const MAX_LINKS = 50_000;
/** Twice what GitHub allows. */
export const MAX_BODY_LENGTH = 131_072;
export const MAX_BODY_LINES = 4000;
/** All the issues that one body names, with its ranges spelled out. */
export const MAX_REFERENCES = 20_000;
export const MAX_COMMENTS = 200;
export const MAX_MENTIONS = 1000;
export const MAX_EVIDENCE_LENGTH = 300;
export const MAX_CONCURRENT_READS = 6;

export function tooMuch(what: string): TowlineError {
  return new TowlineError("bad_plan", `${what}. Split the work, or name a part of it with --issues.`);
}

export function tooManyMembers(): TowlineError {
  return tooMuch(`This names more than ${MAX_MEMBERS} issues`);
}
