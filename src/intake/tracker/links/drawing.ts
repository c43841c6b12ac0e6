import type { Line } from "../body/lines.ts";
import { sectionOf } from "../body/roles.ts";
import { groupsIn } from "../refs.ts";
import { type Endpoint, endpointsOf, type Links } from "./link.ts";
import type { Resolve } from "./names.ts";

const BRANCH = /^([\s│|]*)[├└╰+`\\][─-]{1,8}([→>▶►])?/;
const DOWN = /^[↓▼v]$/;

/**
 * Reads what a code block draws across its lines: branches, and arrows that point down. A tree with no arrowheads may
 * only show what contains what, so it counts under a heading about dependencies alone.
 */
export function readDrawing(lines: readonly Line[], repo: string, resolve: Resolve, links: Links): void {
  let stems: { column: number; ends: Endpoint[] }[] = [];
  let pointsDown = false;
  for (const line of lines) {
    const text = resolve(line.text);
    const groups = groupsIn(text, repo);
    pointsDown ||= DOWN.test(text);
    if (groups.length === 0) continue;
    const [branch, indent = "", head] = BRANCH.exec(line.code[0] ?? "") ?? [];
    const column = branch ? indent.length : -1;
    const stem = branch ? stems.findLast((other) => other.column < column) : stems.at(-1);
    if (stem && (branch ? head || sectionOf(line) === "dependencies" : pointsDown)) {
      links.add([{ from: endpointsOf(groups.slice(0, 1), text), on: stem.ends }], "diagram", line.evidence);
    }
    // A line that is a chain itself could branch at any of its steps, so nothing hangs from it.
    const ends = groups.length === 1 ? endpointsOf(groups, text) : [];
    stems = [...stems.filter((other) => other.column < column), { column, ends }];
    pointsDown = false;
  }
}
