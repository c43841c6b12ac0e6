import { TowlineError } from "../../core/errors.ts";
import type { IssueRef } from "../../core/issue.ts";
import { quote } from "../faults.ts";
import { MAX_MEMBERS, tooManyMembers } from "./limits.ts";
import { distinct, isRepoName, type Repository, refOf, refOfUrl } from "./refs.ts";

const FORMS = "Write 120, '#120', owner/repo#120 or the issue's URL, with commas between several.";
const SHORT = /^(?:([\w.-]{1,100}\/[\w.-]{1,100})#|#)?([1-9]\d{0,8})$/;
/** A comma in a URL's query belongs to it, unless another issue follows. */
const WORD = /https?:\/\/[^\s,?]*\?(?:[^\s,]|,(?![#\d\s]|https?:|[\w.-]{1,100}\/|$))*|[^\s,]+/gi;

/** The issues that the value of `--issue` or `--issues` names, sorted and each once. */
export function parseIssueArguments(text: string, repository: Repository): IssueRef[] {
  const words = text.match(WORD) ?? [];
  if (words.length === 0) throw usage(`No issue was named. A shell drops an unquoted #120 as a comment. ${FORMS}`);
  if (words.length > MAX_MEMBERS) throw tooManyMembers();
  return distinct(words.map((word) => parseWord(word, repository)));
}

function parseWord(word: string, repository: Repository): IssueRef {
  const [, repo = repository.repo, number] = SHORT.exec(word) ?? [];
  if (number && isRepoName(repo)) return refOf({ repo, number: Number(number) });
  if (!/^https?:\/\//i.test(word)) throw usage(`${quote(word)} does not name an issue. ${FORMS}`);
  const ref = refOfUrl(word, repository);
  if (ref) return ref;
  if (/\/projects\/\d/.test(word)) throw usage(`${quote(word)} is a board. Name it with --board.`);
  throw usage(
    `${quote(word)} is not an issue on this project's forge, where they look like ${repository.htmlUrl}/issues/120.`,
  );
}

function usage(message: string): TowlineError {
  return new TowlineError("usage", message, "towline run --help");
}
