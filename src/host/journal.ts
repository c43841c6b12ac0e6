import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { HostEvent } from "../core/launch.ts";
import { readFrom } from "../system/files.ts";
import { LAUNCH_FILES } from "./protocol.ts";

const NEWLINE = 0x0a;

/** The whole lines from `offset` on, and where the next read starts. A line that a crash tore is skipped. */
export function readJournal(folder: string, offset: number): { events: HostEvent[]; offset: number } {
  const { bytes } = readFrom(join(folder, LAUNCH_FILES.journal), offset);
  const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
  const events = whole
    .toString()
    .split("\n")
    .flatMap((line): HostEvent[] => {
      try {
        const event = JSON.parse(line);
        return typeof event.type === "string" ? [event] : [];
      } catch {
        return [];
      }
    });
  return { events, offset: offset + whole.length };
}

/** Appends numbered events. It has one writer: the host, or recovery once the host is proved gone. */
export class Journal {
  private readonly file: string;

  constructor(
    folder: string,
    private count = 0,
  ) {
    this.file = join(folder, LAUNCH_FILES.journal);
  }

  /** A power cut can leave the file shorter than `offset`, which was read. What is added must come after that. */
  static takeOver(folder: string, offset = 0): { journal: Journal; events: HostEvent[] } {
    const file = join(folder, LAUNCH_FILES.journal);
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    appendFileSync(file, "\n".repeat(Math.max(1, offset - size)));
    const { events } = readJournal(folder, 0);
    return { journal: new Journal(folder, events.length), events };
  }

  append(event: HostEvent): void {
    appendFileSync(this.file, `${JSON.stringify({ number: ++this.count, at: Date.now(), ...event })}\n`);
  }
}
