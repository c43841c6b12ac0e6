import { isAbsolute, relative, sep } from "node:path";
import { isFields } from "../core/answer.ts";
import { type ErrorCode, TowlineError } from "../core/errors.ts";
import { oneLine, plural, printable } from "../core/text.ts";

export interface Fault {
  file: string;
  line: number;
  column: number;
  message: string;
  suggestion: string;
}

/** A function when it is costly: only the faults that are shown have theirs worked out. */
export type Suggestion = string | (() => string);

/** Records a fault at an offset in one file's text. */
export type Report = (at: number, message: string, suggestion: Suggestion) => void;

/** The offset of a fault that is about the file as a whole. */
export const WHOLE_FILE = -1;

const MAX_SHOWN = 50;

/** A fault after which the rest of the file cannot be read. */
export class Refusal extends Error {
  constructor(
    readonly at: number,
    message: string,
    readonly suggestion: string,
  ) {
    super(message);
  }
}

/** The user's own text, fit for a message. */
export function quote(text: string): string {
  return `"${oneLine(text.slice(0, 1000), 80)}"`;
}

/** Those that an error of `Faults` has, and none for any other. */
export function faultsIn(error: unknown): Fault[] {
  const data = error instanceof TowlineError ? error.data : undefined;
  return isFields(data) && Array.isArray(data.faults) ? data.faults : [];
}

/** The faults of one file. */
export class FileFaults {
  /** What offsets refer to. */
  text = "";
  private readonly found = new Map<string, { at: number; message: string; suggestion: Suggestion }>();

  constructor(private readonly name: string) {}

  get count(): number {
    return this.found.size;
  }

  /** A value that is reached twice, through an alias or by several tasks, is still one fault. */
  readonly report: Report = (at, message, suggestion) => {
    this.found.set(`${at} ${message}`, { at, message, suggestion });
  };

  /** Runs `read`, and records a refusal instead of throwing it. */
  attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.report(error.at, error.message, error.suggestion);
      return undefined;
    }
  }

  /** The first faults by position, each with its text for a terminal. */
  first(limit: number): { fault: Fault; text: string }[] {
    const earliest = [...this.found.values()].sort((a, b) => a.at - b.at).slice(0, limit);
    let line = 1;
    let lineStart = 0;
    return earliest.map(({ at, message, suggestion }) => {
      for (let end = this.text.indexOf("\n", lineStart); end >= 0 && end < at; end = this.text.indexOf("\n", end + 1)) {
        line++;
        lineStart = end + 1;
      }
      const column = Math.max(at, 0) - lineStart + 1;
      const advice = typeof suggestion === "string" ? suggestion : suggestion();
      const place = at === WHOLE_FILE ? this.name : `${this.name}:${line}:${column}`;
      return {
        fault: { file: this.name, line, column, message, suggestion: advice },
        text: printable(`${place}: ${message}\n  ${advice}`),
      };
    });
  }
}

/** The faults of every file that one command reads, so that all are told at once. */
export class Faults {
  private readonly files = new Map<string, FileFaults>();

  constructor(private readonly cwd: string | null) {}

  in(path: string): FileFaults {
    const file = this.files.get(path) ?? new FileFaults(this.nameOf(path));
    this.files.set(path, file);
    return file;
  }

  get count(): number {
    return [...this.files.values()].reduce((sum, file) => sum + file.count, 0);
  }

  toError(code: ErrorCode): TowlineError {
    const shown: ReturnType<FileFaults["first"]> = [];
    for (const file of this.files.values()) shown.push(...file.first(MAX_SHOWN - shown.length));
    const lines = shown.map(({ text }) => text);
    const cut = this.count - shown.length;
    if (cut > 0) lines.push(`… and ${plural(cut, "more fault")}. Fix these and run again to see the rest.`);
    return new TowlineError(code, lines.join("\n"), null, { faults: shown.map(({ fault }) => fault) });
  }

  private nameOf(path: string): string {
    if (this.cwd === null || !isAbsolute(path)) return path;
    const inside = relative(this.cwd, path);
    return inside === "" || inside.split(sep)[0] === ".." ? path : inside;
  }
}
