const REF = "(?:[\\w.-]{1,100}/[\\w.-]{1,100})?#\\d{1,9}";
const REFS = `((?<![\\w./-])${REF}(?: ?(?:[,、と和]|und) ?${REF}){0,20})`;
const AROUND = new RegExp(
  `${REFS} ?(?:に依存|の(?:完了)?後|完了後|完成后|之后|이후|에 의존)|被 ?${REFS} ?阻塞|hängt von ${REFS} ab`,
  "g",
);

/** Some languages put the word for a dependency after its issues or around them. The readers expect it before. */
export function keywordFirst(text: string): string {
  return text.replace(AROUND, (_, a?: string, b?: string, c?: string) => ` depends on ${a ?? b ?? c} `);
}
