import { ALIAS, bare } from "../body/inline.ts";
import { NOTHING } from "../body/keywords.ts";
import { PHASE } from "../body/roles.ts";
import { groupsIn } from "../refs.ts";
import { type Endpoint, endpointsOf } from "./link.ts";
import { isAwaited, isRemark, withoutStatus } from "./prose.ts";

/**
 * `field`: all of it is prerequisites. `firm`: its first part is. `likely`: as `firm`, if it has a reference or sounds
 * like something to wait for. `loose`: only references that come first are.
 */
export type Strength = "field" | "firm" | "likely" | "loose";

const NAME = new RegExp(`^(?:${ALIAS}|${PHASE.source})$`);
const FILLER =
  /^(?:(?:both|all of|the|issues?|prs?|pull request|only|merging|merge of|completion of|landing) ?){0,3}$/i;
const ASIDE =
  /\b(?:see|via|per|related|spec|cf|not|unlike|parallel|independent|but|which|so|because|part of|fixed|closes)\b/i;
const STATE = /^(?:(?:is|are|being) )?(?:merged|landed|done|closed|shipped|first|)$/i;
/** What an issue form writes for a field that was left empty. */
const UNANSWERED = "No response";
const SEPARATOR = /[,、;+&]| and /gi;

/** The prerequisites in what follows "blocked by", or in a cell or an item that lists them. */
export function targetsIn(written: string, repo: string, strength: Strength): Endpoint[] {
  const text = withoutStatus(written);
  if (bare(text) === UNANSWERED) return [];
  if (NOTHING.test(bare(text))) return strength === "loose" || /\?/.test(text) ? [] : [{ kind: "none" }];
  const found: Endpoint[][] = [];
  let explaining = false;
  for (const [index, part] of partsOf(text).entries()) {
    const name = bare(part);
    const [group] = groupsIn(part, repo);
    const before = bare(part.slice(0, group?.start));
    if (name === "") continue;
    if (group && FILLER.test(before)) {
      found.push(endpointsOf([group], part));
      // After "#3 schema", further words are more of that title.
      explaining = !STATE.test(bare(part.slice(group.end).replace(/\([^()]*\)/g, "")));
    } else if (NAME.test(name) && strength !== "loose") found.push([{ kind: "unknown", name }]);
    else if (strength === "loose" || (index > 0 && ASIDE.test(before))) break;
    else if (group && !ASIDE.test(before)) found.push(endpointsOf([group], part));
    else if (index === 0 && !text.includes("#")) {
      found.push([{ kind: "prose", text: proseOf(text) }]);
      break;
    } else if (index === 0 || (strength === "field" && !explaining))
      found.push([{ kind: "prose", text: proseOf(part) }]);
  }
  const isGate = (words: string): boolean => !isRemark(bare(words)) && (strength !== "likely" || isAwaited(words));
  return found.flat().filter((end) => end.kind !== "prose" || isGate(end.text));
}

function proseOf(text: string): string {
  return text
    .replace(/^[ :]+/, "")
    .replace(/[ .:,(\p{Extended_Pictographic}]{1,8}\ufe0f?$/u, "")
    .trim();
}

/** Splits a list, but not inside round brackets, which explain the entry before them. */
function partsOf(text: string): string[] {
  const masked = text.replace(/(?<=[\p{L}\p{N}] ?)\([^()]*\)/gu, (aside) => "_".repeat(aside.length));
  const parts: string[] = [];
  let start = 0;
  for (const { 0: separator, index } of masked.matchAll(SEPARATOR)) {
    parts.push(text.slice(start, index));
    start = index + separator.length;
  }
  return [...parts, text.slice(start)];
}
