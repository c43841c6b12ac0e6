import type { Contract } from "../../core/definition.ts";

/** One thing that a contract tells the worker to do: "remove" and "the XML export and its tests". */
export interface Request {
  verb: string;
  object: string;
}

const VERBS = `remove delete drop retire eliminate prune deprecate revert replace inline skip disable quarantine ignore
  exclude xfail mark merge consolidate combine deduplicate fold convert rewrite lower relax loosen reduce allow set
  switch migrate move stop limit restrict narrow change update edit modify simplify raise increase split invert`.split(
  /\s+/,
);
const PHRASES: [RegExp, string][] = [
  [/\b(?:get rid of|rip out|take out|strip out|clean out|(?:the )?removal of|stop supporting)\b/gi, "remove"],
  [/\b(?:take|rip|strip) (.{1,80}?) out\b/gi, "remove $1"],
  [/^(?:we )?no longer (?:need|want|support|use) /i, "remove "],
  [/\b(?:turn|switch) off\b/gi, "disable"],
  [
    /^no (?:tests?|specs?)(?: files?)? (?:still )?(?:mentions?|references?|refers? to) (.{1,200})/i,
    "remove $1 and its tests",
  ],
  // "No test calls sleep" lets a test go only if the product lost that too.
  [
    /^(?:no (?:tests?|code|files?)|nothing) (?:still )?(?:mentions?|references?|refers? to|uses?|calls?|imports?) /i,
    "remove ",
  ],
];
/** In an acceptance list this is a wish. In a goal, or after "if", it describes how things are. */
const ABSENT =
  /^((?:(?!\b(?:if|when|unless|that|which|where)\b).){1,200}?) (?:(?:do|does)(?: not|n['’]t) exist|(?:is|are) (?:absent|not present))\b(?! yet)/i;
const TO_BE_ABSENT = /\b(?:should|must)(?: not|n['’]t| no longer) exist\b/gi;
/** A verb counts where an order can start. In "add a delete command", it is a name. */
const ORDER = new RegExp(
  `(?:^[\\s*\\d.)-]{0,8}|[,:(] ?|\\b(?:and|then|also|to|should|must|may|can|please|just|now|or) )(${VERBS.join("|")}) `,
  "gi",
);
const PASSIVE =
  /^(.{1,200}?) (?:(?:is|are|be|been|gets?) (?:\w+ly |also |all )?(removed|deleted|dropped|gone|skipped|disabled|excluded|ignored|lowered|relaxed|replaced|merged)|(?:(?:is|are) )?no longer (?:exists?|supported|needed|exported|available))\b/i;
const AS_VERB: Record<string, string> = {
  skipped: "skip",
  disabled: "disable",
  merged: "merge",
  lowered: "lower",
  relaxed: "relax",
  excluded: "exclude",
  ignored: "ignore",
};
const CLAUSE_END =
  /[.;!?](?:\s|$)|\n\s{0,8}(?=[\n*-]|\d+\.)|, and (?!its|their|the)|\b(?:but|so that|so|because|until|in order to|to make)\b|(?=\b(?:without|instead of|rather than|if you|do not|don't|never)\b)/i;
const FORBIDS =
  /\b(?:not|never|no(?! longer)|none|nothing|without|avoid|instead of|rather than|if you|forbidden|cannot)\b|n['’]t\b/i;
const LONGEST_TEXT = 50_000;

/** Reads orders out of English prose. What is forbidden, or only mentioned, is no order. */
export function requestsOf({ title, goal, acceptance }: Contract): Request[] {
  return [title, goal, ...acceptance.map((text) => text.replace(ABSENT, "$1 is gone"))]
    .map((text) => text.replace(TO_BE_ABSENT, "is gone"))
    .flatMap((text) => text.slice(0, LONGEST_TEXT).split(CLAUSE_END))
    .map((clause) => PHRASES.reduce((text, [from, to]) => text.replace(from, to), clause.replace(/\s+/g, " ").trim()))
    .flatMap((clause) => requestsIn(clause.slice(0, 600)));
}

function requestsIn(clause: string): Request[] {
  const orders = [...clause.matchAll(ORDER)]
    .filter(({ index }) => !FORBIDS.test(clause.slice(0, index + 1)))
    .map(({ 0: lead, 1: verb = "", index }) => ({
      verb: verb.toLowerCase(),
      object: clause.slice(index + lead.length),
    }));
  const [whole, subject, participle = ""] = PASSIVE.exec(clause) ?? [];
  if (!whole || !subject || FORBIDS.test(whole)) return orders;
  const rest = clause.slice(whole.length);
  return [...orders, { verb: AS_VERB[participle.toLowerCase()] ?? "remove", object: `${subject} ${rest}` }];
}
