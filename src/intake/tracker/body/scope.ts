import { groupsIn, hasRange, type RefGroup } from "../refs.ts";
import { bare } from "./inline.ts";
import { ARROW, beforeKeyword } from "./keywords.ts";
import { roleOf } from "./roles.ts";

export type Standing = "executable" | "work" | "design" | "example" | "excluded" | "pull-request" | "mentioned";

const CUES: [Standing, string][] = [
  [
    "excluded",
    "except|excluding|but not|out of scope|deferred|future (?:work|ideas)|not (?:executable|in scope|part of|included)|non-executable|do not (?:implement|start|do|build|work on|include|execute|run|pick up)",
  ],
  ["design", "designs?|specs?|specifications?|rfcs?|adrs?|decisions?|prd|planning|research|設計|设计|仕様"],
  ["example", "examples?|e\\.g"],
  [
    "mentioned",
    "baseline|earlier|previous(?:ly)?|prior|already|merged|landed|shipped|see|related|background|context|supersedes|replaces|historical|reference",
  ],
  ["pull-request", "pull requests?|prs?"],
  ["executable", "executable|actionable"],
  [
    "work",
    "work|scope|implement\\w*|covers|tracks|consists of|comprises|tasks|children|sub-issues|tickets|build|deliver|execute|范围|任务",
  ],
];
const CUE = new RegExp(`(?<![a-z])(?:${CUES.map(([, words]) => `(${words})`).join("|")})(?![a-z])`, "gi");
const LISTS_WORK = /\b(?:covers|tracks|consists of|comprises|(?:work|scope) is)(?: issues)?:? $/i;
const ORDERS_WORK = /^(?:please )?(?:implement|do|complete|deliver|execute)(?: issues)? $/i;
const IS_THE_WORK = /^ (?:implement|deliver|make up|cover) /i;

/**
 * What a sentence makes of each of its references, as in "The work is #7-#12; #5 is the design". Only a range, or a
 * list that is announced as the work, is work: prose cites far more issues than it assigns.
 */
export function standingsIn(text: string, repo: string, amongWork: boolean): { group: RefGroup; standing: Standing }[] {
  const groups = groupsIn(text, repo);
  return groups.map((group, index) => {
    const gap = text.slice(groups[index - 1]?.end ?? 0, group.start);
    const lead = gap.split(/[.;] |\), /).at(-1) ?? "";
    const trail = text.slice(group.end, groups[index + 1]?.start).split(/[.;,] /)[0] ?? "";
    const told = toldIn(trail);
    const cues = cuesIn(lead);
    // "Spec: #5 (do not implement)" is still the design.
    const cue =
      (told === "excluded" && cues.at(-1) === "design" ? "design" : told) ??
      cues.find((found) => found === "excluded" || found === "executable") ??
      cues.at(-1);
    const isNeeded = beforeKeyword(lead) !== lead;
    if (cue === "pull-request" && isNeeded) return { group, standing: "mentioned" };
    if (cue && cue !== "work" && cue !== "executable") return { group, standing: cue };
    if (isNeeded || ARROW.test(lead + trail)) return { group, standing: "mentioned" };
    const isMany = group.spans.length > 1 || hasRange(group);
    const announced =
      LISTS_WORK.test(lead) ||
      (isMany && ORDERS_WORK.test(lead)) ||
      (hasRange(group) && IS_THE_WORK.test(trail)) ||
      (lead.endsWith(": ") && roleOf(lead) === "work");
    const alone = bare(lead + trail) === "" && groups.length === 1;
    const isWork =
      announced || (hasRange(group) && (cue !== undefined || amongWork || alone || /^[^:]{1,40}: $/.test(lead)));
    return { group, standing: isWork ? (cue ?? "work") : "mentioned" };
  });
}

/** What the words after a reference call it. "An earlier pull request" is a pull request. */
function toldIn(trail: string): Standing | undefined {
  const cues = cuesIn(trail);
  // The next cell may be a title, such as "Design system".
  if (trail.startsWith(" | ")) return cues.find((cue) => cue === "executable" || cue === "excluded");
  if (!/^ (?:is|are|was|were|holds?) |^ ?\([^()]*\)|^:|^ [—–-] /.test(trail)) return undefined;
  return cues[0] === "mentioned" && cues.includes("pull-request") ? "pull-request" : cues[0];
}

function cuesIn(text: string): Standing[] {
  return [...text.matchAll(CUE)].flatMap((match) => CUES[match.slice(1).findIndex(Boolean)]?.[0] ?? []);
}
