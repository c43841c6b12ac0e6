/** Words that declare a dependency, even on something that has no issue. */
const FIRM =
  "blocked[ -](?:by|on)|depend(?:s|ent)?[ -](?:up)?on|wait(?:s|ing)? (?:on|for)|gated (?:on|by)|" +
  "depende de|bloquead[oa] por|dépend de|bloquée? par|hängt ab von|abhängig von|blockiert durch|" +
  "(?:deps?|dependenc(?:y|ies)|pre-?requisites?|prereqs?|blockers?|gate)(?= ?:)|pre-?requisites?(?= #)";
/** Words that are common in titles too, and count only right before a reference or in brackets. */
const LOOSE =
  "requires?|needs?|after|once|builds on|stacked on|not before|(?:blocked )?until|" +
  "requiere|después de|depois de|après|nécessite|nach|benötigt|после";
const REVERSED = "blocks|unblocks|before|(?:is a )?prerequisite (?:for|of)";

export const KEYWORD = new RegExp(
  `(?<![a-z-])(?:(${FIRM})|(${LOOSE})|(${REVERSED}))(?![a-z])|(依赖于?|依存|阻塞于|前置|前提|선행|зависит от)`,
  "gi",
);

export const ARROW = / ?(-{1,3}>|={1,2}>|─{0,3}[→⟶⇒➜➔➡▶►]\ufe0f?|←|<-{1,2}) ?/;

export const NOTHING =
  /^(?:$|(?:none|nothing|n\/a|nil|no (?:blockers?|dependenc|deps|other|one)\w*|not blocked|unblocked|independent(?:$| of)|(?:can|ready to) start (?:immediately|now|right away)|ninguno|keine|aucune?|нет)(?![a-z])|no$|无|なし)/i;

/** Blanks the brackets that hold a dependency clause, and keeps every offset. */
export function withoutClauses(text: string): string {
  return text.replace(/\([^()]*\)/g, (aside) =>
    aside.search(KEYWORD) < 0 ? aside : `(${"_".repeat(aside.length - 2)})`,
  );
}

/** The text before a row's first dependency clause. */
export function beforeKeyword(text: string): string {
  const at = text.search(KEYWORD);
  return at < 0 ? text : text.slice(0, at);
}

/** Like `beforeKeyword`, but a keyword that leads to no reference is part of a title. */
export function beforeNeeds(text: string): string {
  const clause = [...text.matchAll(KEYWORD)].find(({ index }) => /^[^,#]*#/.test(text.slice(index, index + 200)));
  return text.slice(0, clause?.index);
}

// A title may end in a small word, as "Sign in (#11)" does, so those cite only what follows them directly.
const CITING =
  /\b(?:(?:see|via|per|cf|fixes|closes|pr|ref|related)[ :.(]{0,3}|(?:spec|design)[ :]{0,2}|(?:in|of|from|like|by|to|with|as|for|than|on):? )$/i;

/** Whether the reference that follows `before` is pointed to rather than listed. */
export function isCited(before: string): boolean {
  return CITING.test(before.slice(-12));
}

/** A name for a design, and nothing more: "Design system" is work. */
export const DESIGN =
  "(?:the |key |full |technical )?(?:designs?|specs?|specifications?|rfcs?|adrs?|prd|decisions?)(?: docs?| documents?| issues?| log| made| so far)?|設計|设计|仕様";
