import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { HostEvent } from "../core/launch.ts";
import { readFrom, sizeOf } from "../system/files.ts";
import { LAUNCH_FILES } from "./protocol.ts";

const NEWLINE = 0x0a;

/** Ends whatever a failed write has left of its line, so that it is read as torn and spoils no other. */
const TEAR = "torn\n";

function eventIn(line: string): HostEvent {
  try {
    const event = JSON.parse(line);
    if (typeof event.type === "string") return event;
  } catch {}
  return { type: "torn" };
}

/** The whole lines from `offset` on, and where the next read starts. A line that holds no event is given as `torn`. */
export function readJournal(folder: string, offset: number): { events: HostEvent[]; offset: number } {
  const { bytes } = readFrom(join(folder, LAUNCH_FILES.journal), offset);
  const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
  const events = whole.toString().split("\n").filter(Boolean).map(eventIn);
  return { events, offset: offset + whole.length };
}

/** Appends numbered events. It has one writer: the host, or recovery once the host is proved gone. */
export class Journal {
  private readonly file: string;
  private hasFailed = false;

  constructor(
    folder: string,
    private count = 0,
  ) {
    this.file = join(folder, LAUNCH_FILES.journal);
  }

  /** A power cut can leave the file shorter than `offset`, which was read. What is added must come after that. */
  static takeOver(folder: string, offset = 0): { journal: Journal; events: HostEvent[] } {
    const file = join(folder, LAUNCH_FILES.journal);
    appendFileSync(file, "\n".repeat(Math.max(1, offset - sizeOf(file))));
    const events = readJournal(folder, 0).events.filter(({ type }) => type !== "torn");
    return { journal: new Journal(folder, events.length), events };
  }

  append(event: HostEvent): void {
    const line = `${this.hasFailed ? TEAR : ""}${JSON.stringify({ number: ++this.count, at: Date.now(), ...event })}\n`;
    this.hasFailed = true;
    appendFileSync(this.file, line);
    this.hasFailed = false;
  }
}
