import { TowlineError } from "../../core/errors.ts";
import type { Board, BoardItem, Unavailable } from "../../core/forge.ts";
import { isUnavailable } from "../../core/forge-error.ts";
import type { IssueReader, TaskIssue } from "../../core/issue.ts";
import { keyOf } from "../../core/issue.ts";
import { withoutStop } from "../../core/text.ts";
import type { IssueWork, Selection } from "../../core/work.ts";
import { quote } from "../faults.ts";
import { readWork } from "./read-work.ts";

export interface WorkReader extends IssueReader {
  boardItems(board: Board): Promise<BoardItem[] | Unavailable>;
}

const BOARD = /^\/(?:orgs|users)\/([\w.-]+)\/projects\/([1-9]\d{0,8})(?:\/|$)/;

export function isBoardUrl(text: string): boolean {
  return URL.canParse(text) && BOARD.test(new URL(text).pathname);
}

export function parseBoard(text: string): Board {
  const [, owner, number] = (URL.canParse(text) && BOARD.exec(new URL(text).pathname)) || [];
  if (owner) return { owner: owner.toLowerCase(), number: Number(number) };
  const message = `${quote(text)} is not a board. Give its URL, such as https://github.com/orgs/acme/projects/3.`;
  throw new TowlineError("usage", message, "towline run --help");
}

async function readSelection(reader: WorkReader, selection: Selection): Promise<IssueWork> {
  if (selection.kind !== "board") return readWork(reader, selection);
  const items = await reader.boardItems(selection.board);
  if (!isUnavailable(items)) return readWork(reader, { kind: "board", items });
  const message = `Cannot read the board: ${withoutStop(items.unavailable)}. On GitHub the token needs the scope read:project.`;
  throw new TowlineError("not_found", message, "towline doctor");
}

/** Like `readSelection`, but one of `dispensable` that cannot be read is `unreadable`, and stands in the work as closed. */
export async function readWithout(
  reader: WorkReader,
  selection: Selection,
  dispensable: readonly TaskIssue[],
): Promise<{ work: IssueWork; unreadable: Map<string, string> }> {
  const unreadable = new Map<string, string>();
  const lenient: WorkReader = {
    repository: () => reader.repository(),
    subIssues: (ref) => reader.subIssues(ref),
    blockedBy: (ref) => reader.blockedBy(ref),
    comments: (ref) => reader.comments(ref),
    boardItems: (board) => reader.boardItems(board),
    async issue(ref) {
      const found = await reader.issue(ref);
      const known = dispensable.find((each) => keyOf(each) === keyOf(ref));
      if (!known || !("unreadable" in found)) return found;
      unreadable.set(keyOf(ref), found.unreadable);
      return {
        ...ref,
        url: known.url,
        title: "",
        body: "",
        isPullRequest: false,
        state: "closed",
        closedAs: null,
        labels: [],
      };
    },
  };
  return { work: await readSelection(lenient, selection), unreadable };
}
