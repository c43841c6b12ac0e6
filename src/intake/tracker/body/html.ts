/** One piece of an HTML block, with its tags gone. `at` counts lines from the block's first. */
export interface HtmlPiece {
  kind: "heading" | "item" | "text" | "end";
  words: string;
  at: number;
}

const HIDDEN = /<!--[\s\S]*?(?:-->|$)|<(pre|script|style|blockquote|del|s)\b[\s\S]*?(?:<\/\1>|$)/gi;
const BOUNDARY = /(?=<(?:li|tr|summary|h[1-6]|\/details)\b)|(?<=<\/(?:summary|h[1-6]|details)>)/i;
const ITEM = /^\s*(?:<(?:li|tr)\b[^<>]*>|(?:[-*+]|\d{1,9}[.)]) )/i;
const LINK = /<a [^<>]{0,200}?href="([^"<>]{1,500})"[^<>]{0,200}>[^<>]*/gi;

/** Markdown that follows a tag with no blank line is part of the HTML, and its readers still see a list. */
export function piecesOf(html: string): HtmlPiece[] {
  const shown = html.replace(HIDDEN, (hidden) => hidden.replace(/[^\n]+/g, ""));
  return shown.split("\n").flatMap((line, at) =>
    line.split(BOUNDARY).flatMap((piece): HtmlPiece[] => {
      if (/^<\/details/i.test(piece)) return [{ kind: "end", words: "", at }];
      const words = piece
        .replace(ITEM, "")
        .replace(LINK, " $1 ")
        .replace(/<[^<>]*>|\*\*/g, " ")
        .trim();
      if (words === "") return [];
      if (/^<(?:summary|h[1-6])\b/i.test(piece)) return [{ kind: "heading", words, at }];
      return [{ kind: ITEM.test(piece) ? "item" : "text", words, at }];
    }),
  );
}
