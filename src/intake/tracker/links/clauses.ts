import { bare } from "../body/inline.ts";
import { KEYWORD, withoutClauses } from "../body/keywords.ts";
import { groupsIn } from "../refs.ts";
import { type Endpoint, endpointsOf, type Statement } from "./link.ts";
import { type Strength, targetsIn } from "./targets.ts";

export interface Speaker {
  repo: string;
  /** Whom a clause is about when it names nobody. */
  subject: Endpoint[];
  /** On a member's row or a phase's heading, every clause is about it. In prose, only one that opens its sentence. */
  place: "row" | "heading" | "prose";
}

const MAX_LOOK_BACK = 4000;
const NEGATED =
  /(?:\bnot|n['’]t|\bno longer|\bnever|\bno|\bwas|\bwere|\bpreviously|\bformerly|不|无)(?: (?:be|strictly|really|directly|hard|need to|have to))? ?$/i;
const CANNOT = /(?:can(?:not|['’]t)|(?:must|do|should) not|don['’]t) (?:start|begin|land|merge|ship|be \w+) $/i;
const AUXILIARY =
  "(?:is|are|also|both|all|each|still|currently|only|must|should|can|will|has to|have to|be|done|go(?:es)?|comes?|lands?|starts?|ships?|merged?s?|runs?|hard|cannot|can['’]t|do|not)";
const ONLY_AUXILIARIES = new RegExp(`^(?:${AUXILIARY}(?: |$)){0,5}$`, "i");
const ITSELF = new RegExp(
  `^(?:(?:note|status): )?(?:(?:this|it|everything|all)(?: (?:issue|task|ticket|work|one|phase|wave|epic|here|below|of these))?(?: |$))?(?:${AUXILIARY}(?: |$)){0,5}$`,
  "i",
);
/** "This adds the page and depends on #12". */
const ITSELF_STILL = /^(?:this|it)\b[^#]*(?:,| and| but| so)(?: it)?(?: is)? $/i;
const BELONGS = /^(?:part of|child of|follow-up to|split from|parent:?) \S*#\d+(?:,| and| [—–-])? /i;
/** The title between two entries of "#3 — schema, #4 — search". */
const TITLE_BETWEEN = /(?<=#\d{1,9}) [—–-] [^#()]{1,120}(?=, \S{0,200}#\d+ [—–-] )/g;
const GOES_FIRST =
  /(?<=^|[([]|[,.:—–] )(#\d+(?:(?:, | and )#\d+){0,20}) (?:must|has to|have to|needs? to) (?:land|merge|be (?:merged|done|completed)) first(?!,? (?:and )?then)/gi;
const THEN =
  /^(?:after|once) ([^,]{1,200}? (?:lands?|merges?|ships?|(?:is|are) (?:in|done|merged))), (?:then |start |do )?(?=\S*#)/i;

/** The dependencies that a line states in words, such as "#4 depends on #3 and blocks #5". */
export function clausesIn(text: string, speaker: Speaker): Statement[] {
  // Said of a whole tracker, "#3 must land first" does not say before what.
  const isAboutOne = speaker.place !== "prose" || speaker.subject.length === 1;
  const said = isAboutOne ? text.replace(GOES_FIRST, "depends on $1") : text;
  const sentences = said.replace(TITLE_BETWEEN, "").split(/[.!;] |\|| · /);
  return sentences.flatMap((sentence) => inSentence(sentence.replace(BELONGS, ""), speaker));
}

function inSentence(sentence: string, { repo, subject, place }: Speaker): Statement[] {
  const inverted = THEN.exec(sentence);
  if (inverted && place === "prose") {
    const from = targetsIn(sentence.slice(inverted[0].length), repo, "loose");
    return [{ from, on: targetsIn(inverted[1] ?? "", repo, "loose") }];
  }
  const keywords = [...sentence.matchAll(KEYWORD)];
  const statements: Statement[] = [];
  let about = place === "prose" ? [] : subject;
  let read = 0;
  for (const [index, { 0: word, 1: firm, 3: reverses, 4: foreign, index: start }] of keywords.entries()) {
    const lead = sentence.slice(read, start);
    const end = start + word.length;
    const next = keywords[index + 1];
    let object = objectOf(sentence.slice(end, next?.index));
    // In "#4 needs #3, #6 needs #5", #6 opens the next clause.
    const handsOver = next && place === "prose" && /(?:,| and| while) \S*#\d+ (?:is )?$/.exec(object.slice(-240));
    if (handsOver) object = object.slice(0, -handsOver[0].length);
    read = end + object.length;

    const named = place === "prose" ? subjectIn(lead, repo) : undefined;
    const opens = index === 0 && (ITSELF.test(bare(lead)) || (object.includes("#") && ITSELF_STILL.test(lead)));
    if (named) about = named;
    else if (opens) about = subject;
    const tail = lead.slice(-40);
    const cannot = CANNOT.test(tail);
    if (NEGATED.test(tail) || (/^until$/i.test(word) && !cannot)) continue;
    // On a row of several members, a bracket is about those right before it.
    if (place === "row" && subject.length > 1 && tail.endsWith("(")) {
      const nearest = groupsIn(withoutClauses(sentence.slice(Math.max(0, start - MAX_LOOK_BACK), start)), repo).slice(
        -1,
      );
      about = nearest.length > 0 ? endpointsOf(nearest, sentence) : subject;
    }

    const isFirm = firm !== undefined || foreign !== undefined;
    const isClause = named !== undefined || opens || /(?:[([,:—–]| -|#\d+) ?(?:is )?$/.test(tail);
    let strength: Strength = "loose";
    if (reverses) strength = "loose";
    else if (isClause && /^ ?:/.test(object)) strength = "field";
    else if (isFirm && (isClause || object.includes("#")))
      strength = strengthOf(word, place === "prose" && !named ? bare(lead) : undefined);
    else if (cannot ? named || opens : place === "heading" && isClause) strength = "firm";
    else if (place === "row" && tail.endsWith("(")) strength = "likely";
    if (bare(object) === "" && !/[-–—]/.test(object)) continue;
    const targets = targetsIn(object, repo, strength);
    statements.push(reverses && !cannot ? { from: targets, on: about } : { from: about, on: targets });
  }
  return statements;
}

/** In prose, "it depends on the size" and "waits for the reply" more often describe the product than the work. */
function strengthOf(word: string, proseLead: string | undefined): Strength {
  if (proseLead !== undefined && (/^waits? for/i.test(word) || (/^depend/i.test(word) && /^it\b/i.test(proseLead)))) {
    return "likely";
  }
  return /^(?:blocked|wait)/i.test(word) ? "field" : "firm";
}

/** Up to the bracket that closes the clause, or the dash that starts a remark. */
function objectOf(text: string): string {
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/[()[\]]|(?<=[^ :]) [—–-] (?!#)/g)) {
    if (mark === "(" || mark === "[") depth++;
    else if (mark.length === 1 ? --depth < 0 : depth === 0) return text.slice(0, index);
  }
  return text;
}

/** The references right before the keyword, or at the start with their title after them. */
function subjectIn(lead: string, repo: string): Endpoint[] | undefined {
  const groups = groupsIn(lead, repo);
  const last = groups.at(-1);
  if (!last) return undefined;
  const between = bare(lead.slice(last.end).replace(/\([^()]*\)/g, ""));
  const leads = bare(lead.slice(0, groups[0]?.start)) === "";
  if (!ONLY_AUXILIARIES.test(between) && !(leads && groups.length === 1)) return undefined;
  const isList = /^(?:[ ,]|and)*$/.test(lead.slice(0, last.start).replace(/\([^()]*\)|(?<![\w./-])[\w./-]*#\d+/g, ""));
  return endpointsOf(isList ? groups : [last], lead);
}
