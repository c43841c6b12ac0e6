import { existsSync } from "node:fs";
import type { SettingFlags } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import { isBoardUrl } from "../../intake/tracker/selection.ts";
import type { Input } from "../operation.ts";
import { flag, list, text } from "../operation.ts";
import type { Naming } from "./issues.ts";

export const NAMING_FIELDS = {
  issue: list("A tracker or a single issue, by number or URL"),
  issues: text("Several issues, with commas between them"),
  board: text("The URL of a Projects v2 board, whose issues are the work"),
};

export const PUBLISHING_FIELDS = {
  pr: flag("Push each task, and open a draft pull request for it (the default for issues)"),
  noPr: flag("Keep the work on local branches"),
  boardStatus: text("The status that each delivered issue gets on the board"),
};

type Given = Input<typeof NAMING_FIELDS & typeof PUBLISHING_FIELDS> & { file: string | undefined };

function misuse(message: string): TowlineError {
  return new TowlineError("usage", message, "towline run --help");
}

/** What `run` is to work on, and the flags that say how it is published. */
export function readNaming({ file, issue, issues, board, pr, noPr, boardStatus }: Given): {
  work: Naming | { file: string };
  flags: SettingFlags;
} {
  if (file && /^#?\d+$/.test(file) && !existsSync(file))
    throw new TowlineError(
      "usage",
      `There is no file "${file}". An issue is named with --issue.`,
      `towline run --issue ${file.replace("#", "")}`,
    );
  const isUrl = file !== undefined && /^https?:\/\//i.test(file);
  const pasted: Naming | undefined = isUrl ? (isBoardUrl(file) ? { board: file } : { issues: file }) : undefined;
  const named = [file && (pasted ?? { file }), issue && { issues: issue.join() }, issues && { issues }].flatMap(
    (each) => each || [],
  );
  // Beside other issues, a board is only where their status goes.
  const [work, ...others] = board && !(boardStatus && named.length > 0) ? [...named, { board }] : named;
  if (!work) throw misuse("`towline run` needs a plan's file, a sentence in quotes, --issue, --issues or --board.");
  if (others.length > 0) throw misuse("Give one of a plan's file, a sentence, --issue, --issues and --board.");
  if (pr && noPr) throw misuse("Give --pr or --no-pr, not both.");
  if (boardStatus && (noPr || "file" in work)) throw misuse("--board-status is for issues that get pull requests.");
  if (boardStatus && !board && !("board" in work)) throw misuse("--board-status needs the board's URL, as --board.");
  return {
    work,
    flags: { ...((pr || noPr) && { pr: !noPr }), ...(boardStatus && { boardStatus, ...(board && { board }) }) },
  };
}
