import type { LogChunk } from "../../../src/system/log-chunk.ts";

/** A browser cannot scroll through an element of any height. */
const MOST_LINES = 500_000;

/** The lines of a log so far. They are appended to in place, since a copy for each chunk would grow with the log. */
export class LogLines {
  /** The last may be a part of one. */
  lines: string[] = [];
  /** How many lines come before these. Null when that is not known. */
  dropped: number | null;
  private stamp: string | null = null;
  private isLineOpen = false;

  constructor(
    public offset = 0,
    private readonly most = MOST_LINES,
  ) {
    this.dropped = offset > 0 ? null : 0;
  }

  /** False when the log has been cut since the last chunk, so that it must be read anew. */
  append({ text, offset, nextOffset, stamp }: LogChunk): boolean {
    if (offset !== this.offset || (this.stamp !== null && stamp !== this.stamp)) return false;
    this.offset = nextOffset;
    this.stamp = stamp;
    if (text === "") return true;
    const added = ((this.isLineOpen ? this.lines.pop() : "") + text).split("\n");
    this.isLineOpen = added.at(-1) !== "";
    if (!this.isLineOpen) added.pop();
    for (const line of added) this.lines.push(line);
    if (this.lines.length > this.most) {
      const surplus = this.lines.length - Math.floor(this.most * 0.8);
      this.lines = this.lines.slice(surplus);
      if (this.dropped !== null) this.dropped += surplus;
    }
    return true;
  }
}
