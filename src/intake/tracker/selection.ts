import { TowlineError } from "../../core/errors.ts";
import type { Board, BoardItem, Unavailable } from "../../core/forge.ts";
import { isUnavailable } from "../../core/forge-error.ts";
import type { IssueReader } from "../../core/issue.ts";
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

export async function readSelection(reader: WorkReader, selection: Selection): Promise<IssueWork> {
  if (selection.kind !== "board") return readWork(reader, selection);
  const items = await reader.boardItems(selection.board);
  if (!isUnavailable(items)) return readWork(reader, { kind: "board", items });
  const message = `Cannot read the board: ${items.unavailable.replace(/\.$/, "")}. On GitHub the token needs the scope read:project.`;
  throw new TowlineError("not_found", message, "towline doctor");
}
