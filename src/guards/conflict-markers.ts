import type { GuardFinding } from "../core/evidence.ts";
import type { FileVersions } from "./change.ts";
import { mask } from "./code/mask.ts";
import { isProse, isSample, isTestPath, languageOf } from "./paths.ts";
import { Tally } from "./tally.ts";

/** `=======` alone underlines headings, so it proves nothing. */
const ANY_MARKER = /^(?:<{7}|>{7}|\|{7})(?: |$)/m;
const MARKER = /^(?:(?:<{7}|>{7}|\|{7}) +[^\s<>|]|(?:<{7}|>{7}) ?$)/;
const FENCE = /^ {0,3}(?:`{3}|~{3}|-{4}$)/;
const QUOTES_TEXT = /\.(?:patch|diff|snap|golden)$/;
const ON_THE_SUBJECT = /conflict|merg(?:e|ing)|rebas|marker|SEARCH$/im;

/** Markers that the parent had, in whichever changed file, are not this change's. */
export class ConflictMarkers {
  private readonly old = new Tally();
  private readonly found: { path: string; line: number; text: string }[] = [];

  see({ path, parent, head }: FileVersions): void {
    for (const { text } of markersIn(path, parent ?? "")) this.old.add(text);
    for (const marker of markersIn(path, head ?? "")) this.found.push({ path, ...marker });
  }

  findings(): GuardFinding[] {
    const paths = new Set<string>();
    return this.found
      .filter(({ path, text }) => !this.old.take(text) && !paths.has(path) && paths.add(path))
      .map(({ path, line }) => ({ kind: "conflict-markers", path, line, message: "a conflict marker is left here" }));
  }
}

function markersIn(path: string, text: string): { line: number; text: string }[] {
  if (!ANY_MARKER.test(text) || isSample(path) || QUOTES_TEXT.test(path)) return [];
  const language = languageOf(path);
  const mayQuote = ON_THE_SUBJECT.test(path) || ON_THE_SUBJECT.test(text.replace(/^(?:<{7}|>{7}) (?!SEARCH).*/gm, ""));
  if (!language && isTestPath(path) && /conflict/i.test(path)) return [];
  // A file that is about conflicts may show one in a string, a comment or a code block.
  const code = language && mayQuote ? mask(text, language).code : text;
  const markers: { line: number; text: string }[] = [];
  let inFence = false;
  let offset = 0;
  for (const [index, line] of text.split("\n").entries()) {
    if (mayQuote && isProse(path) && FENCE.test(line)) inFence = !inFence;
    if (!inFence && MARKER.test(line) && code[offset] === line[0]) {
      if (markers.push({ line: index + 1, text: line.slice(0, 80) }) >= 100) break;
    }
    offset += line.length + 1;
  }
  return markers;
}
