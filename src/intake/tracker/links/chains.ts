import { ALIAS, bare } from "../body/inline.ts";
import { ARROW } from "../body/keywords.ts";
import { groupsIn } from "../refs.ts";
import { type Endpoint, endpointsOf, type Statement } from "./link.ts";

const NAME = new RegExp(`^${ALIAS}$`);
/** Words that a step may have beside its reference, as in "#3 schema → #4 search". */
const MAX_TITLE = 40;
const TITLE_IN_FAN = new RegExp(`(?<=#\\d{1,9}) [^#+&]{1,${MAX_TITLE}}(?= [+&] #)`, "g");

/** `#3 → #4 → {#5, #6}`: each step needs the one before. On a member's row, a title may have an arrow of its own. */
export function chainsIn(text: string, repo: string, onRow: boolean): Statement[] {
  return text.split(/[.;] /).flatMap((sentence) => {
    // Steps are at even indexes, with the arrows between them.
    const parts = sentence.split(ARROW);
    const statements: Statement[] = [];
    for (let index = 1; index < parts.length; index += 2) {
      const left = stepOf(parts[index - 1] ?? "", "last", repo, onRow);
      const right = stepOf(parts[index + 1] ?? "", "first", repo, onRow);
      if (![...left, ...right].some(({ kind }) => kind === "issue")) continue;
      statements.push(/[←<]/.test(parts[index] ?? "") ? { from: left, on: right } : { from: right, on: left });
    }
    return statements;
  });
}

function stepOf(part: string, side: "first" | "last", repo: string, onRow: boolean): Endpoint[] {
  const text = part.replace(/\([^()#]*\)/g, "").replace(TITLE_IN_FAN, "");
  const braces = (side === "first" ? /^\{[^{}]*\}/ : /\{[^{}]*\} ?$/).exec(text)?.[0];
  if (braces) return endpointsOf(groupsIn(braces, repo), braces);
  const group = groupsIn(text, repo).at(side === "first" ? 0 : -1);
  if (!group) return NAME.test(bare(text)) ? [{ kind: "unknown", name: bare(text) }] : [];
  const gap = bare(side === "first" ? text.slice(0, group.start) : text.slice(group.end));
  return gap.length > (onRow ? 0 : MAX_TITLE) ? [] : endpointsOf([group], text);
}
