/** What would not show, or would change how its neighbours show. A tab and a line break are what they seem. */
const HIDDEN = /((?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

export function markOf(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return character === "\r" ? "‹CR›" : `‹U+${code}›`;
}

/** Plain text at even places, and one hidden character at each odd one. */
export function splitAtHidden(text: string): string[] {
  return text.split(HIDDEN);
}

export function withMarks(text: string): string {
  return splitAtHidden(text)
    .map((part, index) => (index % 2 ? markOf(part) : part))
    .join("");
}
