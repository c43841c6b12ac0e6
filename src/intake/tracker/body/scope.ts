import { groupsIn, hasRange, type RefGroup } from "../refs.ts";
import { bare } from "./inline.ts";
import { ARROW, beforeKeyword } from "./keywords.ts";
import { roleOf } from "./roles.ts";

export type Standing = "executable" | "work" | "design" | "example" | "excluded" | "mentioned";

const CUES: [Standing, string][] = [
  [
    "excluded",
    "except|excluding|but not|out of scope|deferred|not (?:executable|in scope|part of|included)|non-executable|do not \\w+",
  ],
  ["design", "designs?|specs?|specifications?|rfcs?|adrs?|decisions?|prd|planning|research"],
  ["example", "examples?|e\\.g"],
  [
    "mentioned",
    "baseline|earlier|previous(?:ly)?|prior|already|merged|landed|shipped|see|related|background|context|supersedes|replaces|historical|reference|pull requests?|prs?",
  ],
  ["executable", "executable|actionable"],
  [
    "work",
    "work|scope|implement\\w*|covers|tracks|consists of|comprises|tasks|children|sub-issues|tickets|build|deliver|execute|范围|任务",
  ],
];
const CUE = new RegExp(`(?<![a-z])(?:${CUES.map(([, words]) => `(${words})`).join("|")})(?![a-z])`, "gi");
const LISTS_WORK = /\b(?:covers|tracks|consists of|comprises|(?:work|scope) is)(?: issues)?:? $/i;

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
    const told = /^ (?:is|are|was|were|holds?) |^ ?\([^()]*\)|^:|^ [—–-] /.test(trail) ? cuesIn(trail)[0] : undefined;
    const cues = cuesIn(lead);
    const cue = told ?? cues.find((found) => found === "excluded" || found === "executable") ?? cues.at(-1);
    if (cue && cue !== "work" && cue !== "executable") return { group, standing: cue };
    if (beforeKeyword(lead) !== lead || ARROW.test(lead + trail)) return { group, standing: "mentioned" };
    const announced = LISTS_WORK.test(lead) || (lead.endsWith(": ") && roleOf(lead) === "work");
    const alone = bare(lead + trail) === "" && groups.length === 1;
    const isWork =
      announced || (hasRange(group) && (cue !== undefined || amongWork || alone || /^[^:]{1,40}: $/.test(lead)));
    return { group, standing: isWork ? (cue ?? "work") : "mentioned" };
  });
}

function cuesIn(text: string): Standing[] {
  return [...text.matchAll(CUE)].flatMap((match) => CUES[match.slice(1).findIndex(Boolean)]?.[0] ?? []);
}
