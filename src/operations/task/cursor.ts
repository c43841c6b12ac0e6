import { TowlineError } from "../../core/errors.ts";
import type { Place } from "../../store/catalog.ts";

const CURSOR = /^(\d+) (\d+) (\S+) ([0-9a-f]{8})$/;

/**
 * Stands for the filters and scope of a walk. A cursor is only compared with it and cannot widen a request, so this
 * need only catch mistakes, and FNV-1a will do.
 */
export function markOfWalk(terms: unknown): string {
  const hash = Buffer.from(JSON.stringify(terms)).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, "0");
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
