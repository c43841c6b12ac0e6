import { clip, plural, printable } from "./text.ts";

const TELLING =
  /\b(fail(ed|ure|ing)?|\w*error|panic(ked)?|fatal|exception|traceback|assert\w*|expected|not ok)\b|[✖✗×]/i;
/** Lines about what went well can hold those words too: "ok 3 - reports an error", "0 failed". */
const REASSURING = /^\s*(ok\b|[✓✔]|PASS\b|# Subtest)|\b0 (fail|error)|(\.\.\. ok|PASSED)\b/;
const LIMITS = { whole: 60, before: 2, after: 10, telling: 50, tail: 20, line: 300 };

/** A progress bar redraws its line after each carriage return, and only the last drawing counts. */
function asShown(line: string): string {
  return clip(line.split("\r").map(printable).findLast(Boolean) ?? "", LIMITS.line);
}

/** The part of a log that says what went wrong: the first complaints with their context, and the end. */
export function excerptOf(log: string): string {
  const lines = log.trimEnd().split("\n").map(asShown);
  const kept = new Set<number>();
  const keep = (from: number, to: number): void => {
    for (let index = Math.max(0, from); index <= Math.min(to, lines.length - 1); index++) kept.add(index);
  };
  for (const [index, line] of lines.entries()) {
    if (kept.size >= LIMITS.telling) break;
    if (TELLING.test(line) && !REASSURING.test(line)) keep(index - LIMITS.before, index + LIMITS.after);
  }
  keep(lines.length - (kept.size === 0 || lines.length <= LIMITS.whole ? LIMITS.whole : LIMITS.tail), lines.length);

  return [...kept]
    .sort((a, b) => a - b)
    .flatMap((index, position, all) => {
      const gap = index - (all[position - 1] ?? -1) - 1;
      const line = lines[index] ?? "";
      return gap > 0 ? [`[… ${plural(gap, "line")} cut …]`, line] : [line];
    })
    .join("\n");
}

const MOST_COMPLAINTS = 500;

/**
 * What differs between two runs of one failure, or when other tests are added. The values that a test
 * compares do not.
 */
const UNSTEADY = [
  /\/(tmp|var\/folders)\/\S+|\b(0x)?[0-9a-f]{7,}\b|\b\d{4,}\b/g,
  /\b\d+(\.\d+)? ?(ms|s|secs?|seconds?)\b|\b\d\d:\d\d\b/g,
  /\b\d+ (passed|failed|passing|failing|skipped|ignored|tests?|total|errors?|warnings?|problems?|filtered|measured)\b/g,
  /^\s*(not ok \d+|\d+\)|[#ℹ] \w+ \d+$)|:\d+\b|\bline \d+|\(\d+,\d+\)|\b(failures|errors)=\d+|\[ *\d+%\]/g,
];
const COMPARED = /\b(actual|received|got|want)\b| [!=]== /i;

/** What a failed job complained of, in a form that can be compared with another run's. */
export function complaintsOf(log: string): string[] {
  const lines = log.split("\n").map(asShown);
  const telling = lines.filter((line) => (TELLING.test(line) || COMPARED.test(line)) && !REASSURING.test(line));
  const steady = (line: string): string => UNSTEADY.reduce((text, pattern) => text.replace(pattern, "#"), line).trim();
  const distinct = [...new Set((telling.length > 0 ? telling : lines).map(steady).filter(Boolean))];
  // What is past the limit must still tell two logs apart.
  return distinct.length > MOST_COMPLAINTS
    ? [...distinct.slice(0, MOST_COMPLAINTS), distinct.slice(MOST_COMPLAINTS).join()]
    : distinct;
}
