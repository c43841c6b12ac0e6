import { TowlineError } from "../../core/errors.ts";
import type { Place } from "../../store/catalog.ts";
import { hashOf } from "../../system/hash.ts";

const MARK_LENGTH = 10;
const CURSOR = new RegExp(`^(\\d+) (\\d+) (\\S+) ([0-9a-f]{${MARK_LENGTH}})$`);

/** Stands for the filters and scope of a walk. A cursor is only compared with it, so none can widen a request. */
export function markOfWalk(terms: unknown): string {
  return hashOf(terms).slice(0, MARK_LENGTH);
}

export function cursorAt({ createdAt, newest, id }: Place, mark: string): string {
  return Buffer.from(`${createdAt} ${newest} ${id} ${mark}`).toString("base64url");
}

/** `firstPage` is the command that starts the walk again. */
export function placeOf(cursor: string, mark: string, firstPage: string): Place {
  const [, createdAt, newest, id, found] = CURSOR.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (id && found === mark) return { createdAt: Number(createdAt), newest: Number(newest), id };
  const message = id
    ? "This cursor belongs to other filters or another scope. Repeat those of the page that gave it, or start again."
    : "--cursor must be the whole `nextCursor` of an earlier page.";
  throw new TowlineError("usage", message, firstPage);
}
